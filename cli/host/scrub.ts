// Cleaned copies of files, kept in the temporary folder.
import { Readable } from 'node:stream';
import { blob } from 'node:stream/consumers';
import { createGzip } from 'node:zlib';
import type { LoadProgress } from '../../client/commands.ts';
import type { Packable } from '../../client/packing.ts';
import type { Summary } from '../../pkg/tideroot.js';
import { openTrace } from '../api.ts';
import { DiskFile } from './files.ts';

const PIECE_BYTES = 1 << 20;

export interface CleanCopy {
  name: string;
  modifiedMs?: number;
  /** Can be called once. */
  read(how: { gzip: boolean }): AsyncIterable<Uint8Array>;
}

interface Control {
  onProgress?: (progress: LoadProgress) => void;
}

function* piecesOf(file: DiskFile) {
  for (let offset = 0; offset < file.size(); ) {
    const piece = new Uint8Array(PIECE_BYTES);
    const count = file.read(offset, piece);
    offset += count;
    yield piece.subarray(0, count);
  }
  file.close();
}

/** One copy for each recording, in order; a folder or an archive gives those in it. The summary has the warnings. */
export async function cleanCopies(paths: string[], control: Control = {}): Promise<[CleanCopy[], Summary]> {
  const copies: CleanCopy[] = [];
  const newCopy = (name: string, modifiedMs?: number) => {
    const file = DiskFile.temporary();
    const pieces = () => Readable.from(piecesOf(file));
    copies.push({ name, modifiedMs, read: ({ gzip }) => (gzip ? pieces().compose(createGzip()) : pieces()) });
    return file;
  };
  const trace = await openTrace(paths, { ...control, newCopy });
  return [copies, await trace.query('summary').finally(trace.close)];
}

export async function scrubFiles(paths: string[], control: Control = {}): Promise<Packable[]> {
  const files: Packable[] = [];
  for (const { name, modifiedMs, read } of (await cleanCopies(paths, control))[0]) {
    files.push({ name, modifiedMs, bytes: (await blob(read({ gzip: true }))) as Blob });
  }
  return files;
}
