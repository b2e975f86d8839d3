// Writing an output. A file is written in place, as a shell's `>` does, so its links, mode and owner stay.
import {
  type BigIntStats,
  closeSync,
  constants,
  createWriteStream,
  fstatSync,
  ftruncateSync,
  openSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import { TiderootError, unreadable, usageError } from '../../client/commands.ts';
import { DiskFile, filesAt, reasonOf } from './files.ts';

const [STANDARD_INPUT, STANDARD_OUTPUT] = [0, 1];
export const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const COPY_BYTES = 1 << 20;

export type Pieces = AsyncIterable<string | Uint8Array>;

export interface Written {
  bytes: number;
  to: 'file' | 'stream' | 'standard output';
}

export const isReaderGone = (thrown: unknown) =>
  /^(EPIPE|ECONNRESET)$/.test(`${(thrown as NodeJS.ErrnoException).code}`);

/** `-` is the `standard` stream. What is wrong with a path is said by whoever opens it. */
function statOf(path: string, standard: number): BigIntStats | undefined {
  try {
    return path === '-' ? fstatSync(standard, { bigint: true }) : statSync(path, { bigint: true });
  } catch {
    return undefined;
  }
}

const isSame = (one: BigIntStats, other?: BigIntStats) => one.dev === other?.dev && one.ino === other.ino;

/** Compares the files themselves, since one can have many paths. */
export function assertNotAnInput(output: string, inputs: string[]): void {
  const target = statOf(output, STANDARD_OUTPUT);
  const input =
    target?.isFile() && inputs.flatMap(filesAt).find((path) => isSame(target, statOf(path, STANDARD_INPUT)));
  if (!input) return;
  const alias = input === output || input === '-' ? '' : ` (${input})`;
  throw usageError(`${output === '-' ? 'standard output' : output} is one of the inputs${alias}`);
}

/** `-` is standard output. After a failure or a signal, a file is as it was before. */
export async function writeOutput(output: string, pieces: Pieces): Promise<Written> {
  let bytes = 0;
  async function* counted() {
    for await (const piece of pieces) {
      const encoded = Buffer.from(piece);
      bytes += encoded.length;
      yield encoded;
    }
  }
  const target = statOf(output, STANDARD_OUTPUT);
  const isStandard = output === '-' || (target && isSame(target, statOf('-', STANDARD_OUTPUT)));
  try {
    if (isStandard) await pour(counted(), process.stdout);
    else if (!target) await create(counted(), output);
    else if (target.isFile()) await overwrite(counted(), output);
    else await pour(counted(), createWriteStream(output));
  } catch (thrown) {
    throw thrown instanceof TiderootError ? thrown : unreadable(`${output}: ${reasonOf(thrown)}`);
  }
  return { bytes, to: isStandard ? 'standard output' : !target || target.isFile() ? 'file' : 'stream' };
}

async function pour(chunks: AsyncIterable<Buffer>, stream: Writable): Promise<void> {
  let failure: unknown;
  // A failure of the source stays out of the pipeline, which would pass it to the stream as that one's own.
  async function* untilFailure() {
    try {
      for await (const chunk of chunks) yield chunk;
    } catch (thrown) {
      failure = thrown;
    }
  }
  await pipeline(untilFailure, stream, { end: stream !== process.stdout }).catch((thrown) => {
    failure = isReaderGone(thrown) ? undefined : thrown;
  });
  if (failure) throw failure;
}

/** Runs `undo` if `work` fails or a signal ends the program meanwhile. A signal never cuts synchronous work short. */
async function orUndone(work: () => Promise<void>, undo?: () => void): Promise<void> {
  const onSignal = (signal: NodeJS.Signals) => {
    undo?.();
    process.kill(process.pid, signal);
  };
  for (const signal of ENDING_SIGNALS) process.once(signal, onSignal);
  try {
    await work();
  } catch (thrown) {
    undo?.();
    throw thrown;
  } finally {
    for (const signal of ENDING_SIGNALS) process.off(signal, onSignal);
  }
}

function create(chunks: AsyncIterable<Buffer>, output: string): Promise<void> {
  let made: string | undefined;
  const write = async () => {
    const descriptor = openSync(output, 'w');
    // The output may be a link to where there was no file yet.
    made = realpathSync(output);
    for await (const chunk of chunks) {
      writeFileSync(descriptor, chunk);
      // Lets a signal in.
      await setImmediate();
    }
    closeSync(descriptor);
  };
  return orUndone(write, () => made && rmSync(made, { force: true }));
}

/** The old content stays until the new is whole. */
async function overwrite(chunks: AsyncIterable<Buffer>, output: string): Promise<void> {
  const descriptor = openSync(output, constants.O_WRONLY);
  const staged = DiskFile.temporary();
  for await (const chunk of chunks) staged.append(chunk);
  await orUndone(async () => {
    const buffer = new Uint8Array(COPY_BYTES);
    ftruncateSync(descriptor);
    for (let offset = 0; offset < staged.size(); ) {
      const length = staged.read(offset, buffer);
      writeFileSync(descriptor, buffer.subarray(0, length));
      offset += length;
    }
  });
  closeSync(descriptor);
  staged.close();
}
