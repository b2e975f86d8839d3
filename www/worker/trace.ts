// The page's handle on a worker and the trace in it.
import { type Remote, transfer, wrap } from 'comlink';
import {
  type Answer,
  type Command,
  cancelled,
  type Exact,
  type LoadProgress,
  type Options,
  type QueryControl,
  TiderootError,
} from '../../client/commands.ts';
import type { LoadSettings } from '../../pkg/tideroot.js';
import type { Input } from './input.ts';
import type { Outcome, Report, WorkerApi } from './worker.ts';
import TraceWorker from './worker.ts?worker&inline';

export type { Input };

export class Trace {
  /** Resolves when the core has been compiled. */
  readonly started: Promise<void>;
  readonly closed: Promise<void>;
  /** Called once if the worker dies. Every call fails from then on. */
  onCrash: (error: TiderootError) => void = () => undefined;
  readonly #worker = new TraceWorker();
  readonly #remote: Remote<WorkerApi> = wrap(this.#worker);
  readonly #reports = new MessageChannel();
  readonly #waiting = new Set<(error: TiderootError) => void>();
  readonly #listeners = new Map<number, QueryControl['onProgress']>();
  #onLoadProgress: (progress: LoadProgress) => void = () => undefined;
  #onClose: () => void = () => undefined;
  #nextId = 0;
  #ended: TiderootError | undefined;

  constructor(wasm: Promise<ArrayBuffer>) {
    this.#worker.onerror = (event) => this.#crash(TiderootError.from(event.message ?? 'its worker did not start'));
    this.#reports.port1.onmessage = ({ data }: MessageEvent<Report>) =>
      'load' in data ? this.#onLoadProgress(data.load) : this.#listeners.get(data.query)?.(data.done);
    this.closed = new Promise((resolve) => {
      this.#onClose = resolve;
    });
    const { port2 } = this.#reports;
    const lock = `tideroot-worker-${Math.random()}`;
    const start = (bytes: ArrayBuffer) => this.#call(() => this.#remote.start(bytes, transfer(port2, [port2]), lock));
    this.started = wasm.then(start).then((locked) => {
      if (locked) navigator.locks.request(lock, () => this.#crash(TiderootError.from('its worker was ended')));
    });
  }

  get isOpen(): boolean {
    return !this.#ended;
  }

  get isBusy(): boolean {
    return this.#waiting.size > 0;
  }

  assertOpen(): void {
    if (this.#ended) throw this.#ended;
  }

  /** Questions may be asked as soon as this has been called. */
  load(inputs: Input[], settings: LoadSettings, onProgress: (progress: LoadProgress) => void): Promise<void> {
    this.#onLoadProgress = onProgress;
    return this.started.then(() => this.#call(() => this.#remote.load(inputs, settings)));
  }

  /** Answers once the whole trace is loaded. Rejects with a `cancelled` error when aborted or closed. */
  query<C extends Command, O>(command: C, options: Exact<C, O>, control?: QueryControl): Promise<Answer<C>> {
    return this.#ask('query', command, options, control);
  }

  /** Like `query`, but while files are being read it answers from what has come so far. For what the timeline draws only. */
  preview<C extends Command, O>(command: C, options: Exact<C, O>, control?: QueryControl): Promise<Answer<C>> {
    return this.#ask('preview', command, options, control);
  }

  close(reason = cancelled()): void {
    this.#ended ??= reason;
    this.#worker.terminate();
    this.#reports.port1.close();
    // Comlink holds the worker until its proxy is collected, and these handlers would hold the proxy.
    this.#worker.onerror = null;
    this.#reports.port1.onmessage = null;
    for (const reject of this.#waiting) reject(this.#ended);
    this.#waiting.clear();
    this.#onClose();
  }

  async #ask<C extends Command>(
    how: 'query' | 'preview',
    command: C,
    options: Options<C>,
    { signal, onProgress }: QueryControl = {},
  ): Promise<Answer<C>> {
    await this.started;
    if (signal?.aborted) throw cancelled();
    const id = this.#nextId++;
    const cancel = () => this.#remote.cancel(id);
    signal?.addEventListener('abort', cancel);
    this.#listeners.set(id, onProgress);
    try {
      const answer = await this.#call(() => this.#remote.ask(id, how, command, options as Options<Command>));
      if (signal?.aborted) throw cancelled();
      return answer as Answer<C>;
    } finally {
      signal?.removeEventListener('abort', cancel);
      this.#listeners.delete(id);
    }
  }

  #call<T>(send: () => Promise<Outcome<T>>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#ended) return reject(this.#ended);
      const sent = send();
      this.#waiting.add(reject);
      sent
        .then((outcome) => {
          if ('value' in outcome) return resolve(outcome.value);
          const error = new TiderootError(outcome.failure);
          if (error.kind === 'crashed') this.#crash(error);
          reject(error);
        }, reject)
        .finally(() => this.#waiting.delete(reject));
    });
  }

  #crash(error: TiderootError): void {
    if (this.#ended) return;
    this.close(error);
    this.onCrash(error);
  }
}
