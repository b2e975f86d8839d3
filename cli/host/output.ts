// Writing a file that is either whole or not there.
import { createWriteStream, renameSync, rmSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { TiderootError, unreadable, usageError } from '../../client/commands.ts';
import { reasonOf } from './files.ts';

export function assertNotAnInput(output: string, inputs: string[]): void {
  if (inputs.some((path) => resolve(path) === resolve(output))) throw usageError(`${output} is one of the inputs`);
}

/** Answers the file's size. */
export async function writeWhole(output: string, pieces: AsyncIterable<string>): Promise<number> {
  const unfinished = `${output}.${process.pid}.tmp`;
  try {
    await pipeline(pieces, createWriteStream(unfinished));
    renameSync(unfinished, output);
  } catch (thrown) {
    rmSync(unfinished, { force: true });
    throw thrown instanceof TiderootError ? thrown : unreadable(`${output}: ${reasonOf(thrown)}`);
  }
  return statSync(output).size;
}
