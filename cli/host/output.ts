// Writing a file that is either whole or not there.
import { createWriteStream, renameSync, rmSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { TiderootError, unreadable } from '../../client/commands.ts';
import { formatBytes } from '../../client/format.ts';
import { usageError } from '../terminal/flags.ts';
import { printJson, printLines } from '../terminal/print.ts';
import { reasonOf } from './files.ts';

export function assertNotAnInput(output: string, inputs: string[]): void {
  if (inputs.some((path) => resolve(path) === resolve(output))) throw usageError(`${output} is one of the inputs`);
}

/** Says what it has written, in words or as JSON. */
export async function writeWhole(output: string, pieces: AsyncIterable<string>, json?: boolean): Promise<void> {
  const unfinished = `${output}.${process.pid}.tmp`;
  try {
    await pipeline(pieces, createWriteStream(unfinished));
    renameSync(unfinished, output);
  } catch (thrown) {
    rmSync(unfinished, { force: true });
    throw thrown instanceof TiderootError ? thrown : unreadable(`${output}: ${reasonOf(thrown)}`);
  }
  const bytes = statSync(output).size;
  if (json) printJson({ file: output, bytes });
  else printLines([`Wrote ${output} (${formatBytes(bytes)})`]);
}
