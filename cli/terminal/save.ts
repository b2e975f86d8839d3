import { formatBytes } from '../../client/format.ts';
import { type Pieces, writeOutput } from '../host/output.ts';
import { printJson, printLines } from './print.ts';

/** Writes an output, and says so in words or as JSON. A stream's reader may share our standard output. */
export async function save(file: string, pieces: Pieces, json?: boolean): Promise<void> {
  const { bytes, to } = await writeOutput(file, pieces);
  if (json && to !== 'standard output') printJson({ file, bytes });
  else if (to === 'file') printLines([`Wrote ${file} (${formatBytes(bytes)})`]);
}
