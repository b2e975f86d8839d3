// The thread that holds one trace. Opening another starts a new worker, which gives all memory back.
import { expose, transfer } from 'comlink';
import { type Command, type Failure, type LoadProgress, type Options, TiderootError } from '../../client/commands.ts';
import { Engine, type Source } from '../../client/engine.ts';
import type { LoadSettings, Summary } from '../../pkg/tideroot.js';
import { canReadBlobs } from './blob-reader.ts';
import { BlobSpool } from './blob-spool.ts';
import { Core, type CoreFiles, type CoreReport } from './core.ts';
import { Download } from './download.ts';
import { type DownloadProgress, Downloads } from './downloads.ts';
import { FileSource } from './file-source.ts';
import { type HeldFile, type Input, isInFolder } from './input.ts';
import { memorySource } from './memory-source.ts';
import { isNaming, isNamingFormat, type Role } from './roles.ts';

export type Outcome<T> = { value: T } | { failure: Failure };
export type Report =
  CoreReport | { load: LoadProgress } | { download: DownloadProgress | null } | { query: number; done: number };
export type WorkerApi = typeof api;

const DOWNLOAD_REPORT_MS = 80;
/** By then the first tab has asked its questions, and they go first. */
const PREPARE_TABS_AFTER_MS = 2000;
/** For telling what a file is, beside the trace that is open. */
const GLANCE_MEMORY_BYTES = 64 << 20;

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
const host = { pause, newSpool: () => new BlobSpool() };
const downloads = new Downloads();
let sources: Source[] = [];
let core: Core | undefined;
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

function sourceOf(input: Input | HeldFile): Source {
  const source: Source =
    'url' in input
      ? downloads.add(input.name, input.url)
      : 'buffer' in input
        ? memorySource(input.name, input.buffer)
        : new FileSource(input);
  return Object.assign(source, { modifiedMs: input.lastModified, inFolder: isInFolder(input) || undefined });
}

/** Until they are over, whatever the core is waiting for. */
function reportDownloads(): void {
  const download = downloads.progress;
  report({ download });
  if (download) setTimeout(reportDownloads, DOWNLOAD_REPORT_MS);
}

/** Fetches what the open trace's other tabs need, so that they open at once, and without a network too. */
function prepareTabsSoon(summary: Summary): void {
  const prepare = async () => {
    if (running.size > 0) return prepareTabsSoon(summary);
    if (summary.timeline || summary.profile) await core?.prepare('flame');
    if (summary.hasHeapData) await core?.prepare('types');
  };
  // A tab that then finds its part missing tries again, and says why it failed.
  setTimeout(() => prepare().catch(() => undefined), PREPARE_TABS_AFTER_MS);
}

/** A file that is cut short still has its format, in the summary or in the error. */
async function roleOf(start: HeldFile, isWhole: boolean): Promise<Role> {
  const glance = new Engine(host, { memoryBytes: GLANCE_MEMORY_BYTES });
  try {
    await glance.load([sourceOf(start)]);
    const summary = await glance.query('summary', {});
    const onlyNames = summary.files.every(({ format }, file) =>
      isWhole ? isNaming(summary, file) : isNamingFormat(format),
    );
    return onlyNames ? 'names' : 'recording';
  } catch (thrown) {
    const { kind, format } = TiderootError.from(thrown);
    if (kind === 'unknown-format' || kind === 'empty') return 'none';
    return isNamingFormat(format) ? 'names' : 'recording';
  } finally {
    glance.free();
  }
}

const api = {
  /** Holds the lock `lifeLock` for as long as it lives: the page hears of its end in no other way. */
  start: (files: CoreFiles, reports: MessagePort, lifeLock: string) =>
    outcomeOf(async () => {
      report = (message) => reports.postMessage(message);
      core = await Core.start(files, report);
      const isLocked = await new Promise<boolean>((locked) => {
        const hold = () => new Promise(() => locked(true));
        (navigator.locks?.request(lifeLock, hold) ?? Promise.reject()).catch(() => locked(false));
      });
      return { isLocked, readsBlobs: canReadBlobs() };
    }),

  load: (inputs: (Input | HeldFile)[], settings: LoadSettings) =>
    outcomeOf(() => {
      engine = new Engine({ ...host, showsTypesEarly: true }, { ...settings, skipsWrongFiles: true });
      sources = inputs.map(sourceOf);
      reportDownloads();
      return engine.load(sources, (load) => report({ load }), downloads.start());
    }),

  /** In place of `load`. */
  scrub: (inputs: (Input | HeldFile)[]) =>
    outcomeOf(async () => {
      const copies: { name: string; modifiedMs?: number; spool: BlobSpool }[] = [];
      const newCopy = (name: string, modifiedMs?: number) => {
        const spool = new BlobSpool();
        copies.push({ name, modifiedMs, spool });
        return spool;
      };
      await new Engine({ ...host, newCopy }, { skipsWrongFiles: true }).load(inputs.map(sourceOf), (load) =>
        report({ load }),
      );
      return copies.map(({ spool, ...file }) => ({ ...file, bytes: spool.whole() as Blob }));
    }),

  /** The bytes of the input at this place, if it is a download that is still whole. */
  downloaded: (index: number) =>
    outcomeOf(async () => {
      const source = sources[index];
      return source instanceof Download ? source.whole() : undefined;
    }),

  roleOf: (start: HeldFile, isWhole: boolean) => outcomeOf(() => roleOf(start, isWhole)),

  ask: (id: number, how: 'query' | 'preview', command: Command, options: Options<Command>) =>
    outcomeOf(async () => {
      const control = new AbortController();
      running.set(id, control);
      const onProgress = (done: number) => report({ query: id, done });
      try {
        await core?.prepare(command);
        const answer = await engine?.[how](command, options, { signal: control.signal, onProgress });
        if (command === 'summary') prepareTabsSoon(answer as Summary);
        return answer;
      } finally {
        running.delete(id);
      }
    }),

  cancel(id: number): void {
    running.get(id)?.abort();
  },
};

expose(api);
