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
  unreadable,
} from '../../client/commands.ts';
import { formatBytes } from '../../client/format.ts';
import type { Packable } from '../../client/packing.ts';
import type { LoadSettings } from '../../pkg/tideroot.js';
import { type DownloadProgress, MOST_KEPT_BYTES } from './downloads.ts';
import { type HeldFile, type Input, NOT_READABLE } from './input.ts';
import { isScript, type Role, TELLING_BYTES } from './roles.ts';
import type { Outcome, Report, WorkerApi } from './worker.ts';
import TraceWorker from './worker.ts?worker&inline';

export type { Input };

/** The core's later parts that any worker has downloaded, for the next. */
const fetchedParts = new Map<string, ArrayBuffer>();

async function held(file: File, length = file.size): Promise<HeldFile> {
  const buffer = await file
    .slice(0, length)
    .arrayBuffer()
    .catch(() => Promise.reject(unreadable(`${file.name}: ${NOT_READABLE}`)));
  return { name: file.name, buffer, lastModified: file.lastModified };
}

export class Trace {
  /** Resolves when the core has been compiled. */
  readonly started: Promise<void>;
  readonly closed: Promise<void>;
  /** Called once if the worker dies. Every call fails from then on. */
  onCrash: (error: TiderootError) => void = () => undefined;
  /** Called while recordings are being downloaded, and with null when they are all here. */
  onDownload: (progress: DownloadProgress | null) => void = () => undefined;
  readonly #worker = new TraceWorker();
  readonly #remote: Remote<WorkerApi> = wrap(this.#worker);
  readonly #reports = new MessageChannel();
  readonly #waiting = new Set<(error: TiderootError) => void>();
  readonly #listeners = new Map<number, QueryControl['onProgress']>();
  #onLoadProgress: (progress: LoadProgress) => void = () => undefined;
  #onClose: () => void = () => undefined;
  #nextId = 0;
  #readsBlobs = true;
  #inputs: Input[] = [];
  /** Settles, never rejecting, once the worker has been told what to load. */
  #handedOver: Promise<unknown> = Promise.resolve();
  #ended: TiderootError | undefined;

  constructor(wasm: Promise<ArrayBuffer>) {
    this.#worker.onerror = (event) => this.#crash(TiderootError.from(event.message ?? 'its worker did not start'));
    this.#reports.port1.onmessage = ({ data }: MessageEvent<Report>) => {
      if ('load' in data) this.#onLoadProgress(data.load);
      else if ('download' in data) this.onDownload(data.download);
      else if ('part' in data) fetchedParts.set(data.part, data.bytes);
      else if ('halted' in data) this.#crash(new TiderootError(data.halted));
      else this.#listeners.get(data.query)?.(data.done);
    };
    this.closed = new Promise((resolve) => {
      this.#onClose = resolve;
    });
    const { port2 } = this.#reports;
    const lock = `tideroot-worker-${Math.random()}`;
    const start = (first: ArrayBuffer) =>
      this.#call(() =>
        this.#remote.start({ first, fetchedParts, site: document.baseURI }, transfer(port2, [port2]), lock),
      );
    this.started = wasm.then(start).then(({ isLocked, readsBlobs }) => {
      this.#readsBlobs = readsBlobs;
      if (isLocked) navigator.locks.request(lock, () => this.#crash(TiderootError.from('its worker was ended')));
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
    this.#inputs = inputs;
    const prepared = this.#sendable(inputs);
    const loading = prepared.then((sent) => this.#call(() => this.#remote.load(sent, settings)));
    this.#handedOver = prepared.catch(() => undefined);
    return loading;
  }

  /** In place of `load`: gives the files again without the program's data, and closes the trace. */
  async scrub(files: File[], { signal, onProgress }: QueryControl = {}): Promise<Packable[]> {
    this.#onLoadProgress = ({ stage, done }) => stage === 'reading' && onProgress?.(done ?? 0);
    const close = () => this.close();
    signal?.addEventListener('abort', close);
    try {
      const sent = await this.#sendable(files);
      if (signal?.aborted) throw cancelled();
      return await this.#call(() => this.#remote.scrub(sent));
    } finally {
      signal?.removeEventListener('abort', close);
      close();
    }
  }

  async #sendable(inputs: Input[]): Promise<(Input | HeldFile)[]> {
    await this.started;
    const sent = await Promise.all(inputs.map((input) => (this.#readsBlobs || 'url' in input ? input : held(input))));
    return transfer(
      sent,
      sent.flatMap((input) => ('buffer' in input ? input.buffer : [])),
    );
  }

  /** Each input as it was read. Nothing is downloaded again: the server may have other bytes by now. */
  async inputBytes(): Promise<File[]> {
    await this.#handedOver;
    const bytesOf = async (input: Input, index: number) => {
      if (!('url' in input)) return input;
      const bytes = await this.#call(() => this.#remote.downloaded(index));
      if (bytes) return new File([bytes], input.name, { lastModified: input.lastModified ?? 0 });
      const message = `downloads of more than ${formatBytes(MOST_KEPT_BYTES)} are not kept once they have been read. Save ${input.name}, and open that file`;
      throw new TiderootError({ kind: 'limit', message });
    };
    return Promise.all(this.#inputs.map(bytesOf));
  }

  /** Of a file that is not open, by the core's look at its start. */
  async roleOf(file: File): Promise<Role> {
    const isWhole = file.size <= TELLING_BYTES;
    const [start] = await Promise.all([held(file, TELLING_BYTES), this.started]);
    const role = await this.#call(() => this.#remote.roleOf(start, isWhole));
    return role === 'none' && isScript(file.name) ? 'names' : role;
  }

  /** Answers once the whole trace is loaded. Rejects with a `cancelled` error when aborted or closed. */
  query<C extends Command, O>(command: C, options: Exact<C, O>, control?: QueryControl): Promise<Answer<C>> {
    return this.#ask('query', command, options, control);
  }

  /** Like `query`, but while files are being read it answers from what has come so far. Only for `types`, and what the timeline draws. */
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
    await Promise.all([this.started, this.#handedOver]);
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
