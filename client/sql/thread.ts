// The handle on the thread of the SQL engine.
import { type Endpoint, type Remote, wrap } from 'comlink';
import { cancelled, TiderootError } from '../commands.ts';
import type { Database, Outcome } from './database.ts';

/** A query that has not stopped so long after it was cancelled is ended with its thread. */
const CANCEL_GRACE_MS = 1000;

/** A worker that exposes `database`. */
export interface SqlWorker {
  endpoint: Endpoint;
  terminate(): void;
  /** For a host that would otherwise wait for an idle worker, or not wait for a busy one. */
  setBusy?(isBusy: boolean): void;
}

export interface SqlHost {
  newWorker(onError: (reason: unknown) => void): SqlWorker;
  /** What `ENGINE_FILE` holds. */
  wasm(): Promise<WebAssembly.Module>;
}

export class SqlThread {
  /** It never counts as unhandled. */
  readonly started: Promise<void>;
  readonly #worker: SqlWorker;
  readonly #remote: Remote<Database>;
  readonly #waiting = new Set<(error: TiderootError) => void>();
  #ended: TiderootError | undefined;

  constructor(host: SqlHost, memoryBytes?: number) {
    this.#worker = host.newWorker((reason) =>
      this.end(new TiderootError({ kind: 'crashed', message: `the SQL engine stopped (${reason})` })),
    );
    this.#remote = wrap(this.#worker.endpoint);
    this.#worker.setBusy?.(false);
    this.started = host.wasm().then((wasm) => this.call((database) => database.start(wasm, memoryBytes)));
    this.started.catch((thrown) => this.end(TiderootError.from(thrown)));
  }

  get isEnded(): boolean {
    return !!this.#ended;
  }

  /** A lack of memory ends the thread too, since wasm gives none back in any other way. */
  call<T>(send: (database: Remote<Database>) => Promise<Outcome<T>>, signal?: AbortSignal): Promise<T> {
    if (signal?.aborted) return Promise.reject(cancelled());
    if (this.#ended) return Promise.reject(this.#ended);
    let grace: ReturnType<typeof setTimeout> | undefined;
    let waiter: (error: TiderootError) => void;
    const cancel = () => {
      this.#remote.cancel();
      grace = setTimeout(() => this.end(cancelled()), CANCEL_GRACE_MS);
    };
    signal?.addEventListener('abort', cancel);
    this.#worker.setBusy?.(true);
    return new Promise<T>((resolve, reject) => {
      waiter = reject;
      this.#waiting.add(reject);
      send(this.#remote).then((outcome) => {
        if ('value' in outcome) return resolve(outcome.value);
        const error = new TiderootError(outcome.failure);
        if (error.kind === 'crashed' || error.kind === 'limit') this.end(error);
        reject(error);
      }, reject);
    }).finally(() => {
      clearTimeout(grace);
      signal?.removeEventListener('abort', cancel);
      this.#waiting.delete(waiter);
      if (!this.#ended) this.#worker.setBusy?.(this.#waiting.size > 0);
    });
  }

  end(reason = cancelled()): void {
    this.#ended ??= reason;
    this.#worker.terminate();
    for (const reject of this.#waiting) reject(this.#ended);
  }
}
