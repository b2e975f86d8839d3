// The recordings that are kept open between questions.
import { statSync } from 'node:fs';
import { totalmem } from 'node:os';
import { resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import { TiderootError, unreadable } from '../../client/commands.ts';
import type { LoadSettings, Summary } from '../api.ts';
import { filesAt, reasonOf } from '../host/files.ts';
import type { Opening, Reply, Request } from './recording-worker.ts';

/** Idle recordings are closed before the next one opens, while the process holds more of the machine's memory. */
const MEMORY_SHARE = 0.25;

/** Tells one state of the files from any other. A pipe or a device is refused: standard input is the protocol's. */
function stampOf(paths: string[]): string {
  const stamps = paths.flatMap(filesAt).map((path) => {
    try {
      const stats = statSync(path, { bigint: true });
      if (!stats.isFile()) throw new Error('only files and folders can be kept open');
      return [path, stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].join(' ');
    } catch (thrown) {
      throw unreadable(`${path}: ${reasonOf(thrown)}`);
    }
  });
  return stamps.join('\n');
}

export class Recording {
  readonly summary: Promise<Summary>;
  /** The calls that are under way on it. */
  users = 0;
  readonly #worker: Worker;
  readonly #awaited = new Map<number, (reply: Reply) => void>();
  #nextId = 0;
  #failure?: TiderootError;

  constructor(
    readonly stamp: string,
    workerData: Opening,
  ) {
    // Whatever a library prints there must not get between the messages.
    this.#worker = new Worker(new URL('recording-worker.js', import.meta.url), { workerData, stdout: true });
    this.#worker.stdout.on('data', (text) => process.stderr.write(text));
    this.#worker.on('message', (reply: Reply) => this.#awaited.get(reply.id)?.(reply));
    this.#worker.on('error', (error) => this.#fail(error));
    this.#worker.on('exit', () => this.#fail('the recording was closed'));
    this.summary = this.query('summary', {}) as Promise<Summary>;
    this.summary.catch((thrown) => this.#fail(thrown));
  }

  /** It could not be read, or its thread has crashed. */
  get hasFailed(): boolean {
    return this.#failure !== undefined;
  }

  #fail(thrown: unknown): void {
    this.#failure ??= TiderootError.from(thrown);
    for (const [id, settle] of this.#awaited) settle({ id, failure: this.#failure.toJSON() });
  }

  async query(command: string, options: object, signal?: AbortSignal): Promise<unknown> {
    if (this.#failure) throw this.#failure;
    signal?.throwIfAborted();
    const id = this.#nextId++;
    const send = (request: Request) => this.#worker.postMessage(request);
    const cancel = () => send({ id });
    signal?.addEventListener('abort', cancel);
    send({ id, question: { command, options } });
    const reply = await new Promise<Reply>((settle) => this.#awaited.set(id, settle));
    this.#awaited.delete(id);
    signal?.removeEventListener('abort', cancel);
    if (!reply.failure) return reply.answer;
    const error = new TiderootError(reply.failure);
    if (error.kind === 'crashed') this.#fail(error);
    throw error;
  }

  async close(): Promise<void> {
    await this.#worker.terminate();
  }
}

export class Recordings {
  /** By their paths, the least recently used first. */
  readonly #kept = new Map<string, Recording>();
  /** Calls take their recordings one at a time, so that two never open the same, or count on the same room. */
  #taking: Promise<unknown> = Promise.resolve();
  #onIdle?: () => void;

  constructor(
    private readonly settings: LoadSettings,
    private readonly mostOpen: number,
  ) {}

  /** A recording goes on loading when its call is cancelled, so that a client which timed out can ask again. */
  async use<T>(paths: string[], work: (recording: Recording) => Promise<T>): Promise<T> {
    const taken = this.#taking.then(() => this.#take(paths.map((path) => resolve(path))));
    this.#taking = taken.catch(() => undefined);
    const recording = await taken;
    try {
      return await work(recording);
    } finally {
      recording.users--;
      this.#onIdle?.();
    }
  }

  async #take(paths: string[]): Promise<Recording> {
    const [key, stamp] = [JSON.stringify(paths), stampOf(paths)];
    for (;;) {
      const known = this.#kept.get(key);
      const isCurrent = known?.stamp === stamp && !known.hasFailed;
      const idle = [...this.#kept].filter(([, recording]) => recording.users === 0);
      const isFull = this.#kept.size >= this.mostOpen;
      const isCrowded = isFull || process.memoryUsage.rss() > totalmem() * MEMORY_SHARE;
      const [spare] = idle.filter(([, other]) => other === known || other.hasFailed).concat(isCrowded ? idle : []);
      if (!isCurrent && spare) {
        this.#kept.delete(spare[0]);
        await spare[1].close();
      } else if (!isCurrent && (known || isFull)) {
        await new Promise<void>((wake) => {
          this.#onIdle = wake;
        });
      } else {
        const recording = known ?? new Recording(stamp, { paths, settings: this.settings });
        this.#kept.delete(key);
        this.#kept.set(key, recording);
        recording.users++;
        return recording;
      }
    }
  }
}
