// Pipes, for commands that read their inputs more than once and by path.
import { createReadStream, createWriteStream, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { unreadable } from '../../client/commands.ts';
import { inTemporaryFolder, reasonOf } from './files.ts';
import { ENDING_SIGNALS } from './output.ts';

function isPipe(path: string): boolean {
  try {
    return path === '-' || statSync(path).isFIFO() || statSync(path).isSocket();
  } catch {
    return false; // Opening it will say why.
  }
}

/** Only this user can read it, and it goes when the program ends. */
function temporaryFolder(): string {
  const folder = inTemporaryFolder(() => mkdtempSync(join(tmpdir(), 'tideroot-')));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  process.once('exit', remove);
  for (const signal of ENDING_SIGNALS) {
    process.once(signal, () => {
      remove();
      process.kill(process.pid, signal);
    });
  }
  return folder;
}

/** With the path of a copy in place of `-`, which is standard input, and of any other pipe. */
export async function withPipesCopied(paths: string[]): Promise<string[]> {
  const copied = [...paths];
  let folder: string | undefined;
  for (const [index, path] of paths.entries()) {
    if (!isPipe(path)) continue;
    folder ??= temporaryFolder();
    const copy = join(mkdtempSync(join(folder, 'pipe-')), path === '-' ? 'standard input' : basename(path));
    await pipeline(path === '-' ? process.stdin : createReadStream(path), createWriteStream(copy)).catch((thrown) => {
      throw unreadable(`${path}: ${reasonOf(thrown)}`);
    });
    copied[index] = copy;
  }
  return copied;
}
