// Files on disk, lent to the core.
import { randomUUID } from 'node:crypto';
import {
  closeSync,
  createReadStream,
  fstatSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, relative, resolve } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { messageOf, TiderootError, unreadable } from '../../client/commands.ts';
import type { Source } from '../../client/engine.ts';
import type { HostSpool } from '../../pkg/tideroot.js';

/** `no such file or directory`, without the code and the path. */
export const reasonOf = (thrown: unknown) =>
  getSystemErrorMap().get((thrown as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? messageOf(thrown);

/** As many as in an archive. */
const MAX_FOLDER_FILES = 10_000;

const byNumbersToo = new Intl.Collator('en', { numeric: true }).compare;

function isFolder(path: string): boolean {
  try {
    return path !== '-' && statSync(path).isDirectory();
  } catch {
    return false; // Opening it will say why.
  }
}

/** The path itself, or the files in and below a folder, by name. Hidden ones, pipes and devices are left out. */
export function filesAt(path: string): string[] {
  if (!isFolder(path)) return [path];
  const [files, seen] = [[] as string[], new Set<string>()];
  const visit = (entry: string) => {
    const stats = statSync(entry, { throwIfNoEntry: false });
    if (!stats) throw unreadable(`${entry}: the link leads nowhere`);
    // A link such as `latest` must not make a run count twice, nor lead in a circle.
    const real = realpathSync(entry);
    if (seen.has(real)) return;
    seen.add(real);
    if (stats.isFile() && files.push(entry) > MAX_FOLDER_FILES) {
      throw unreadable(`${path}: the folder holds more than ${MAX_FOLDER_FILES} files`);
    }
    const inside = stats.isDirectory() ? readdirSync(entry, { withFileTypes: true }) : [];
    inside.sort((a, b) => Number(a.isSymbolicLink()) - Number(b.isSymbolicLink()) || byNumbersToo(a.name, b.name));
    for (const { name } of inside) if (!name.startsWith('.')) visit(join(entry, name));
  };
  try {
    visit(path);
  } catch (thrown) {
    throw thrown instanceof TiderootError
      ? thrown
      : unreadable(`${(thrown as NodeJS.ErrnoException).path ?? path}: ${reasonOf(thrown)}`);
  }
  if (files.length === 0) throw unreadable(`${path}: the folder holds no files`);
  return files;
}

export function inTemporaryFolder<T>(work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    throw unreadable(`cannot write to the temporary folder ${tmpdir()} (${reasonOf(thrown)}); set TMPDIR to another`);
  }
}

export class DiskFile implements Source, HostSpool {
  readonly sized = true;
  readonly #descriptor: number;
  #size: number;

  private constructor(
    readonly name: string,
    descriptor: number,
    readonly inFolder = false,
    readonly modifiedMs?: number,
  ) {
    this.#descriptor = descriptor;
    this.#size = fstatSync(descriptor).size;
  }

  /** It has no name on disk, so it cannot be left behind. */
  static temporary(name = ''): DiskFile {
    return inTemporaryFolder(() => {
      // In no folder of its own: Windows cannot remove one while a file in it is open.
      const path = join(tmpdir(), `tideroot-${randomUUID()}`);
      const file = new DiskFile(name, openSync(path, 'wx+', 0o600));
      rmSync(path);
      return file;
    });
  }

  /**
   * `-` is standard input. It, and any other pipe, is copied first, since the core may read anywhere. A file that came
   * with a `folder` is named by its path from there.
   */
  static async open(path: string, folder?: string): Promise<DiskFile> {
    try {
      const descriptor = path === '-' ? undefined : openSync(path, 'r');
      if (descriptor !== undefined && fstatSync(descriptor).isFile()) {
        const name = folder ? relative(resolve(folder, '..'), path) : basename(path);
        return new DiskFile(name, descriptor, !!folder, fstatSync(descriptor).mtimeMs);
      }
      const copy = DiskFile.temporary(path === '-' ? 'standard input' : basename(path));
      const pipe = descriptor === undefined ? process.stdin : createReadStream(path, { fd: descriptor });
      for await (const chunk of pipe) copy.append(chunk);
      return copy;
    } catch (thrown) {
      throw unreadable(`${path}: ${reasonOf(thrown)}`);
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
    inTemporaryFolder(() => writeFileSync(this.#descriptor, bytes));
    this.#size += bytes.length;
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
