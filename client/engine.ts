// Runs the core in steps. The page's worker and the command line both use it.
import {
  type HostBytes,
  type HostSpool,
  type HostSpools,
  type Job,
  type LoadSettings,
  Session,
  type WantedBytes,
} from '../pkg/tideroot.js';
import {
  type Answer,
  type Command,
  cancelled,
  type LoadProgress,
  type Options,
  type QueryControl,
  TiderootError,
} from './commands.ts';

/** How long a view may have to wait. Several questions can be under way, and each takes its turn. */
const STEP_MS = { loading: 8, question: 2 };
const PROGRESS_EVERY_MS = 80;
/** Refreshing the preview looks at every track, and may take this much of the time. */
const PREVIEW_SHARE = 0.05;

/** A histogram is a detail of a table, and reads the whole range as the table does: it goes after other questions. */
const AFTER_OTHERS: Command = 'histogram';

export interface Source extends HostBytes {
  readonly name: string;
  /** False while `size` is only what has arrived. */
  readonly sized: boolean;
  /** It came with a folder, and is passed over if it is no recording. */
  readonly inFolder?: boolean;
  /** When it was last written, since 1970. */
  readonly modifiedMs?: number;
  /** Resolves once `read` can give these bytes without waiting. */
  prepare?(wanted: WantedBytes): Promise<void>;
}

export interface Host {
  /** Lets waiting messages in. */
  pause(): Promise<void>;
  newSpool(): HostSpool;
  /** With it, files are not read but scrubbed, each into what this gives. */
  newCopy?: HostSpools['createCopy'];
  /** It lists a heap's types while the heap is still being indexed. */
  showsTypesEarly?: boolean;
}

export class Engine {
  readonly #session: Session;
  readonly #host: Host;
  #isLoading = true;
  readonly #awaitingStep: (() => void)[] = [];
  readonly #running = new Set<Promise<unknown>>();
  /** Settles, never rejecting, when loading ends. */
  #loaded: Promise<unknown> = Promise.resolve();

  constructor(host: Host, settings: LoadSettings) {
    this.#host = host;
    try {
      this.#session = new Session(settings, { create: () => host.newSpool(), createCopy: host.newCopy });
    } catch (thrown) {
      throw TiderootError.from(thrown);
    }
  }

  /** Nothing is read before `begins`, but questions may be asked at once. */
  load(sources: Source[], onProgress?: (progress: LoadProgress) => void, begins = Promise.resolve()): Promise<void> {
    const loading = begins
      .then(() => this.#load(sources, onProgress))
      .catch((thrown) => Promise.reject(TiderootError.from(thrown)));
    const end = () => {
      this.#isLoading = false;
      this.#resumePreviews();
    };
    this.#loaded = loading.then(end, end);
    return loading;
  }

  async #load(sources: Source[], onProgress?: (progress: LoadProgress) => void): Promise<void> {
    const session = this.#session;
    for (const source of sources) session.add(source.name, source, source.inFolder, source.modifiedMs);
    if (this.#host.showsTypesEarly) session.countTypesEarly();
    const reached = sources.map(() => 0);
    let [pauseAt, reportAt] = [0, 0];
    const report = () => {
      if (!onProgress) return;
      const now = performance.now();
      const hasTimeline = session.refreshPreview();
      const readBytes = reached.reduce((sum, bytes) => sum + bytes, 0);
      const done = session.indexing || sources.every((source) => source.sized) ? session.progress : null;
      const { indexing, typesOf } = session;
      onProgress({
        stage: indexing ? 'indexing' : 'reading',
        done,
        readBytes,
        hasTimeline,
        ...(typesOf && { typesOf }),
      });
      // Until something has been read there is nothing to draw, so the next report comes at once.
      reportAt = readBytes > 0 ? now + Math.max(PROGRESS_EVERY_MS, (performance.now() - now) / PREVIEW_SHARE) : 0;
    };
    do {
      this.#resumePreviews();
      const wanted = session.wanted();
      if (wanted) {
        reached[wanted.source] = Math.max(reached[wanted.source] ?? 0, wanted.from);
        // A download can stall, and what came before must be shown meanwhile.
        const stalled = setTimeout(report, Math.max(PROGRESS_EVERY_MS, reportAt - performance.now()));
        await Promise.resolve(sources[wanted.source]?.prepare?.(wanted)).finally(() => clearTimeout(stalled));
      }
      if (performance.now() < pauseAt) continue;
      if (performance.now() >= reportAt) report();
      await this.#host.pause();
      pauseAt = performance.now() + STEP_MS.loading;
    } while (!session.step());
  }

  #resumePreviews(): void {
    for (const resume of this.#awaitingStep.splice(0)) resume();
  }

  /** While files are being read, answers from what has come so far, as soon as no importer is busy. */
  async preview<C extends Command>(command: C, options: Options<C>, control?: QueryControl): Promise<Answer<C>> {
    try {
      while (this.#isLoading) {
        const answer: Answer<C> | undefined = this.#session.preview(command, options);
        if (answer !== undefined) return answer;
        await new Promise<void>((resume) => this.#awaitingStep.push(resume));
      }
      return await this.query(command, options, control);
    } catch (thrown) {
      throw TiderootError.from(thrown);
    }
  }

  /** Waits for the whole trace. */
  async query<C extends Command>(command: C, options: Options<C>, control: QueryControl = {}): Promise<Answer<C>> {
    await this.#loaded;
    const answer = this.#answer(command, options, control);
    if (command !== AFTER_OTHERS) this.#running.add(answer);
    return answer.finally(() => this.#running.delete(answer));
  }

  async #answer<C extends Command>(command: C, options: Options<C>, control: QueryControl): Promise<Answer<C>> {
    let job: Job | undefined;
    try {
      job = this.#session.start(command, options);
      let reportAt = performance.now() + PROGRESS_EVERY_MS;
      while (!control.signal?.aborted) {
        const answer: Answer<C> | undefined = job.run(STEP_MS.question);
        if (answer !== undefined) return answer;
        if (performance.now() >= reportAt) {
          control.onProgress?.(job.progress);
          reportAt = performance.now() + PROGRESS_EVERY_MS;
        }
        await this.#host.pause();
        if (command === AFTER_OTHERS) await Promise.allSettled(this.#running);
      }
      throw cancelled();
    } catch (thrown) {
      throw TiderootError.from(thrown);
    } finally {
      if (job) freeUnlessTrapped(job);
    }
  }

  free(): void {
    freeUnlessTrapped(this.#session);
  }
}

/** After a trap the value is still borrowed, and that second error would hide the first. */
function freeUnlessTrapped(value: { free(): void }): void {
  try {
    value.free();
  } catch {}
}
