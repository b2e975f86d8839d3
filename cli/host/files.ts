// Files on disk, lent to the core.
import {
  closeSync,
  createReadStream,
  fstatSync,
  mkdtempSync,
  openSync,
  readSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { messageOf, unreadable } from '../../client/commands.ts';
import type { Source } from '../../client/engine.ts';
import type { HostSpool } from '../../pkg/tideroot.js';

/** `no such file or directory`, without the code and the path. */
export const reasonOf = (thrown: unknown) =>
  getSystemErrorMap().get((thrown as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? messageOf(thrown);

export class DiskFile implements Source, HostSpool {
  readonly sized = true;
  readonly #descriptor: number;
  #size: number;

  private constructor(
    readonly name: string,
    descriptor: number,
  ) {
    this.#descriptor = descriptor;
    this.#size = fstatSync(descriptor).size;
  }

  /** It has no name on disk, so it cannot be left behind. */
  static temporary(name = ''): DiskFile {
    const folder = mkdtempSync(join(tmpdir(), 'tideroot-'));
    const file = new DiskFile(name, openSync(join(folder, 'spool'), 'w+', 0o600));
    rmSync(folder, { recursive: true });
    return file;
  }

  /** `-` is standard input. It, and any other pipe, is copied first, since the core may read anywhere. */
  static async open(path: string): Promise<DiskFile> {
    try {
      const descriptor = path === '-' ? undefined : openSync(path, 'r');
      if (descriptor !== undefined && fstatSync(descriptor).isFile()) return new DiskFile(basename(path), descriptor);
      const copy = DiskFile.temporary(path === '-' ? 'standard input' : basename(path));
      const pipe = descriptor === undefined ? process.stdin : createReadStream(path, { fd: descriptor });
      for await (const chunk of pipe) copy.append(chunk);
      return copy;
    } catch (thrown) {
      const isFolder = (thrown as NodeJS.ErrnoException).code === 'EISDIR';
      throw unreadable(`${path}: ${isFolder ? 'this is a folder; name the files in it' : reasonOf(thrown)}`);
    }
  }

  size(): number {
    return this.#size;
  }

  read(offset: number, into: Uint8Array): number {
    return offset < this.#size
      ? readSync(this.#descriptor, into, 0, Math.min(into.length, this.#size - offset), offset)
      : 0;
  }

  append(bytes: Uint8Array): void {
    writeFileSync(this.#descriptor, bytes);
    this.#size += bytes.length;
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
