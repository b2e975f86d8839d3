// The thread that holds one trace. Opening another starts a new worker, which gives all memory back.
import { expose, transfer } from 'comlink';
import { type Command, type Failure, type LoadProgress, type Options, TiderootError } from '../../client/commands.ts';
import { Engine, type Source } from '../../client/engine.ts';
import init, { type LoadSettings } from '../../pkg/tideroot.js';
import { BlobSpool } from './blob-spool.ts';
import { Download } from './download.ts';
import { FileSource } from './file-source.ts';
import { type Input, isInFolder } from './input.ts';

export type Outcome<T> = { value: T } | { failure: Failure };
export type Report = { load: LoadProgress } | { query: number; done: number };
export type WorkerApi = typeof api;

// A timer would be delayed by 4 ms, and `scheduler.yield` would go before waiting messages.
const wakeUp = new MessageChannel();
const paused: (() => void)[] = [];
wakeUp.port1.onmessage = () => paused.shift()?.();
const pause = () =>
  new Promise<void>((resume) => {
    paused.push(resume);
    wakeUp.port2.postMessage(null);
  });

const running = new Map<number, AbortController>();
let engine: Engine | undefined;
let report: (report: Report) => void = () => undefined;

function buffersIn(value: unknown): ArrayBuffer[] {
  if (ArrayBuffer.isView(value)) return [value.buffer as ArrayBuffer];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(buffersIn) : [];
}

async function outcomeOf<T>(work: () => Promise<T>): Promise<Outcome<T>> {
  try {
    const value = await work();
    return transfer({ value }, buffersIn(value));
  } catch (thrown) {
    return { failure: TiderootError.from(thrown).toJSON() };
  }
}

function sourceOf(input: Input): Source {
  const source: Source = 'url' in input ? new Download(input.name, input.url) : new FileSource(input);
  return Object.assign(source, { modifiedMs: input.lastModified, inFolder: isInFolder(input) || undefined });
}

const api = {
  /** Holds the lock `lifeLock` for as long as it lives: the page hears of its end in no other way. */
  start: (wasm: ArrayBuffer, reports: MessagePort, lifeLock: string) =>
    outcomeOf(async () => {
      report = (message) => reports.postMessage(message);
      await init({ module_or_path: wasm });
      return new Promise<boolean>((locked) => {
        const hold = () => new Promise(() => locked(true));
        (navigator.locks?.request(lifeLock, hold) ?? Promise.reject()).catch(() => locked(false));
      });
    }),

  load: (inputs: Input[], settings: LoadSettings) =>
    outcomeOf(() => {
      engine = new Engine({ pause, newSpool: () => new BlobSpool() }, settings);
      return engine.load(inputs.map(sourceOf), (load) => report({ load }));
    }),

  ask: (id: number, how: 'query' | 'preview', command: Command, options: Options<Command>) =>
    outcomeOf(async () => {
      const control = new AbortController();
      running.set(id, control);
      const onProgress = (done: number) => report({ query: id, done });
      return engine?.[how](command, options, { signal: control.signal, onProgress }).finally(() => running.delete(id));
    }),

  cancel(id: number): void {
    running.get(id)?.abort();
  },
};

expose(api);
