// Everything that the timeline has asked the core, and asks again as the view moves or the file loads.
import { type Answer, isCancelled, messageOf, type Options } from '../../client/commands.ts';
import type { Frames, Overview, Pattern, SliceDetails, SliceRef } from '../../pkg/tideroot.js';
import type { Trace } from '../worker/trace.ts';
import { fetchPicture, Latest, type Picture, type ViewRequest } from './feed.ts';
import { Film } from './film.ts';
import { Tracks } from './tracks.ts';

const OVERVIEW_PIXELS = 600;
/** Indexing so many and laying them out would together be a long task. */
const MANY_TRACKS = 100_000;
const FRAME_PIXELS = 800;
const PREVIEWED_OVERVIEW_TRACKS = 24;
/** While a file loads the picture is renewed this often at most, and takes at most this share of the worker's time. */
const RENEWAL = { everyMs: 250, untilDrawnMs: 25, share: 0.08 };

export type FrameSource = Omit<Options<'frames'>, 'pixels'>;

export class Sources {
  tracks: Tracks | undefined;
  /** Whether `tracks` is of the whole trace. */
  complete = false;
  overview: Overview | undefined;
  /** Of the collapsed groups on screen, by id. */
  outlines = new Map<number, Overview>();
  picture: Picture | undefined;
  allocations: Answer<'allocations'> | undefined;
  selected: SliceDetails | undefined;
  frames: Frames | undefined;
  /** Of each file that has screenshots. */
  films: Film[] = [];
  /** The search whose hits the core has ready. */
  search: Pattern | undefined;
  hitsOverview: Overview | undefined;
  failure: string | undefined;

  readonly trace: Trace;
  readonly #onChange: () => void;
  readonly #closed = new AbortController();
  #framesControl = new AbortController();
  #wantedFrames: string | undefined;
  #renewals = 0;
  #renewal: ReturnType<typeof setTimeout> | undefined;
  /** Counts the changes of the trace behind the picture. */
  #edition = 0;
  #pictureEdition = 0;
  #pictureMs = 0;

  constructor(trace: Trace, onChange: () => void) {
    this.trace = trace;
    this.#onChange = onChange;
  }

  #answered = (failure?: unknown) => {
    if (this.#closed.signal.aborted) return;
    if (failure && !isCancelled(failure)) this.failure = messageOf(failure);
    this.#onChange();
  };

  readonly #tracks = new Latest<{ filter: string; loaded: boolean }>(async ({ filter, loaded }) => {
    const startMs = performance.now();
    const tracks = new Tracks(await this.trace.preview('tracks', { filter }), filter);
    // Their strip moves the tracks, so it comes with them.
    if (loaded && !this.complete) {
      const { strips } = await this.trace.query('filmstrip', {});
      this.films = strips.map((strip) => new Film(strip, this.#answered));
    }
    if (tracks.count > MANY_TRACKS) await new Promise((resume) => setTimeout(resume));
    this.tracks = tracks;
    if (!this.complete) this.#edition++;
    if (!loaded) {
      // The picture is asked for first.
      this.#answered();
      const sketch = { pixels: OVERVIEW_PIXELS / 2, maxTracks: PREVIEWED_OVERVIEW_TRACKS };
      this.overview = await this.trace.preview('overview', { ...this.tracks.whole, ...sketch });
      return this.#renewSoon(performance.now() - startMs + this.#pictureMs);
    }
    if (!this.complete) this.#askOnceLoaded(this.tracks);
    this.complete = true;
  }, this.#answered);

  readonly #picture = new Latest<ViewRequest>(async (request) => {
    // Until the file has loaded, a label may still get another name.
    const [edition, startMs] = [this.#edition, performance.now()];
    const known = edition === this.#pictureEdition ? this.picture?.labels : undefined;
    this.picture = await fetchPicture(this.trace, request, known ?? new Map());
    [this.#pictureEdition, this.#pictureMs, this.failure] = [edition, performance.now() - startMs, undefined];
  }, this.#answered);

  readonly #outlines = new Latest<Options<'overview'>[]>(async (questions) => {
    const ask = async (options: Options<'overview'>) =>
      [options.group ?? 0, await this.trace.query('overview', options, this.#closed)] as const;
    this.outlines = new Map(await Promise.all(questions.map(ask)));
  }, this.#answered);

  readonly #allocations = new Latest<Options<'allocations'>>(async (options) => {
    this.allocations = await this.trace.query('allocations', options);
  }, this.#answered);

  readonly #selected = new Latest<SliceRef | null>(async (slice) => {
    this.selected = slice ? await this.trace.query('slice', { slice }) : undefined;
  }, this.#answered);

  /** Finding the hits may take long, or fail, and the picture should not wait for that. */
  readonly #search = new Latest<Pattern | undefined>(async (search) => {
    const options = search && this.tracks && { ...this.tracks.whole, pixels: OVERVIEW_PIXELS, search };
    this.hitsOverview = options && (await this.trace.query('overview', options, this.#closed).catch(() => undefined));
    this.search = this.hitsOverview && search;
  }, this.#answered);

  #wantedTracks = { filter: '', loaded: false };

  wantTracks(filter: string, loaded: boolean): void {
    this.#wantedTracks = { filter, loaded };
    this.#tracks.want(this.#wantedTracks, loaded ? 0 : this.#renewals);
  }

  /** The core keeps one search's hits, so asking with the earlier search would make it find both again. */
  get isChangingSearch(): boolean {
    return this.search !== undefined && this.#search.busy;
  }

  wantPicture = (request: ViewRequest) => this.#picture.want(request, this.#edition);
  wantOutlines = (questions: Options<'overview'>[]) => this.#outlines.want(questions, 0);
  wantAllocations = (options: Options<'allocations'>) => this.#allocations.want(options, 0);
  wantSearch = (search: Pattern | undefined) => this.#search.want(search, 0);
  wantSelected = (slice: SliceRef | null) => this.#selected.want(slice, 0);

  /** Whether something that was asked for is still to be drawn. */
  get busy(): boolean {
    const feeds = [this.#picture, this.#selected, this.#allocations, this.#search, ...this.films];
    return feeds.some((feed) => feed.busy) || (this.#wantedTracks.loaded && this.#tracks.busy);
  }

  #renewSoon(costMs: number): void {
    const waitMs = this.picture?.view.blocks.counts.length
      ? Math.max(RENEWAL.everyMs, costMs / RENEWAL.share)
      : RENEWAL.untilDrawnMs;
    clearTimeout(this.#renewal);
    this.#renewal = setTimeout(() => {
      this.#renewals++;
      if (!this.#closed.signal.aborted) this.wantTracks(this.#wantedTracks.filter, this.#wantedTracks.loaded);
    }, waitMs);
  }

  #askOnceLoaded(tracks: Tracks): void {
    this.trace.query('overview', { ...tracks.whole, pixels: OVERVIEW_PIXELS }, this.#closed).then((overview) => {
      this.overview = overview;
      this.#answered();
    }, this.#answered);
  }

  wantFrames(source: FrameSource | undefined): void {
    if (JSON.stringify(source) === this.#wantedFrames) return;
    this.#framesControl.abort();
    [this.#wantedFrames, this.#framesControl, this.frames] = [JSON.stringify(source), new AbortController(), undefined];
    if (!source) return;
    this.trace.query('frames', { ...source, pixels: FRAME_PIXELS }, this.#framesControl).then((frames) => {
      this.frames = frames;
      this.#answered();
    }, this.#answered);
  }

  close(): void {
    this.#closed.abort();
    this.#framesControl.abort();
  }
}
