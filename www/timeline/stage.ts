// The timeline of one trace: what is where, what to ask the core, and when to paint.
import { batch, effect } from '@preact/signals';
import type { Band, HeapSummary } from '../../pkg/tideroot.js';
import { allocationsHeap } from '../state/heaps.ts';
import { marks } from '../state/marks.ts';
import { resultTracks } from '../state/result-tracks.ts';
import { type Area, navigate, START, snapshot, state, type TimeRange, update } from '../state/state.ts';
import { markFirstPaint, nextFrame } from '../ui/paint.ts';
import type { Trace } from '../worker/trace.ts';
import { Arrangement } from './arrangement.ts';
import { Axis, clamp, inside, lengthOf, padded } from './axis.ts';
import { type Anchor, chosen, followChoices, isShown } from './choices.ts';
import type { ViewRequest } from './feed.ts';
import { type Film, THUMBNAIL_HEIGHT } from './film.ts';
import { arrange, type Item, type Pane } from './layout.ts';
import { openingOf } from './opening.ts';
import { paint } from './paint/paint.ts';
import { readTheme, type Strip, type Theme } from './paint/scene.ts';
import { rowsInView } from './paint/slices.ts';
import { type ResultLane, resultLanes } from './results.ts';
import { type FrameSource, Sources } from './sources.ts';
import type { Tracks } from './tracks.ts';

const HEIGHTS = { overview: 32, frames: 30, ruler: 32, notes: 20, screenshots: THUMBNAIL_HEIGHT + 7, allocations: 20 };
const SCROLLBAR_WIDTH = 10;
/** So much more than the screen shows is asked for, so that a pan or a scroll has something to uncover. */
const MARGIN = { share: 0.08, pixels: 54 };
/** Buckets are a power of two wide, so this makes them 0.7 to 1.4 pixels. */
const PIXELS_PER_BUCKET = 1.4;
/** Beyond `few`, arrows hide the slices, so they are drawn only on request. */
const MAX_FLOWS = { few: 24, all: 500 };

const DRAWN_STATE = [
  'view',
  'area',
  'selection',
  'search',
  'heap',
  'base',
  'object',
  'clock',
  'analysis',
  'phase',
] as const;

export type StripName = keyof typeof HEIGHTS | 'results';

/** Its components read the state by `snapshot`: they render with each paint, so that they move with the canvas. */
export class Stage {
  readonly canvas: HTMLCanvasElement;
  readonly sources: Sources;
  /** Undefined until the tracks are known. */
  arrangement: Arrangement | undefined;
  /** The pinned tracks, then the others. Empty until the tracks are known. */
  panes: Pane[] = [];
  /** The area that is being dragged out. */
  draftArea: Area | undefined;
  /** Whether what is selected came with its own scroll position, as from a link, and so is not to be scrolled to. */
  isScrollGiven = false;
  /** On the canvas; undefined while it is elsewhere. */
  pointer: { x: number; y: number } | undefined;
  width = 0;
  height = 0;

  readonly #onPaint: () => void;
  readonly #closed = new AbortController();
  #theme: Theme;
  #opening: Anchor | undefined;
  #isPaintDue = false;
  #waiting: (() => void)[] = [];

  constructor(canvas: HTMLCanvasElement, trace: Trace, onPaint: () => void) {
    this.canvas = canvas;
    this.#onPaint = onPaint;
    this.sources = new Sources(trace, this.update);
    const frame = canvas.parentElement ?? canvas;
    this.#theme = readTheme(frame);
    const { signal } = this.#closed;
    const retheme = () => {
      this.#theme = readTheme(frame);
      this.update();
    };
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', retheme, { signal });
    const measure = () => {
      [this.width, this.height] = [Math.max(0, frame.clientWidth - SCROLLBAR_WIDTH), frame.clientHeight];
      this.update();
    };
    const observer = new ResizeObserver(measure);
    observer.observe(frame);
    // Moving to another screen changes the pixel ratio, and no size.
    addEventListener('resize', measure, { signal });
    let before = { ...snapshot(), ...START, scroll: null as Anchor | null };
    const unsubscribe = effect(() => {
      for (const field of DRAWN_STATE) void state[field];
      followChoices();
      void [marks().value, resultTracks.value];
      if (state.trace !== trace) return;
      const [earlier, now] = [before, { ...snapshot(), scroll: chosen.scroll }];
      before = now;
      const isNewSlice = now.selection !== earlier.selection;
      if (isNewSlice || now.area !== earlier.area) this.isScrollGiven = now.scroll !== earlier.scroll;
      // A link brings its own choices.
      const isByUser = now.kept === earlier.kept || now.steps !== earlier.steps;
      if (isByUser && isNewSlice) [chosen.flow, chosen.isAreaLatest] = [0, false];
      else if (isByUser && now.area !== earlier.area) chosen.isAreaLatest = !!now.area && !!now.selection;
      this.update();
    });
    signal.addEventListener('abort', () => {
      unsubscribe();
      observer.disconnect();
    });
    measure();
  }

  /** Aborts when the trace is closed. */
  get signal(): AbortSignal {
    return this.#closed.signal;
  }

  close(): void {
    this.#closed.abort();
    this.sources.close();
  }

  get whole(): TimeRange {
    return this.sources.tracks?.whole ?? { fromNs: 0, toNs: 1 };
  }

  get axis(): Axis {
    return new Axis(inside(snapshot().view ?? this.whole, this.whole), this.width);
  }

  get wholeAxis(): Axis {
    return new Axis(this.whole, this.width);
  }

  get area(): Area | null {
    return this.draftArea ?? snapshot().area;
  }

  get selectedRange(): TimeRange | undefined {
    const { selected } = this.sources;
    return selected && { fromNs: selected.startNs, toNs: selected.endNs };
  }

  /** The area or the selected slice, whichever was selected last. */
  get latestRange(): TimeRange | undefined {
    const area = this.area ?? undefined;
    return chosen.isAreaLatest || this.draftArea ? (area ?? this.selectedRange) : (this.selectedRange ?? area);
  }

  /** What a mark or a note is put on: what was selected last, or else the moment under the pointer. */
  get markedRange(): TimeRange {
    const timeNs = Math.round(this.axis.timeNs(this.pointer?.x ?? this.width / 2));
    return this.latestRange ?? { fromNs: timeNs, toNs: timeNs };
  }

  /** What the frame strip charts, unless it is hidden: the user's choice, or else the frames under study. */
  get frameSource(): FrameSource | undefined {
    const { tracks, complete } = this.sources;
    if (!tracks || !complete) return undefined;
    if (chosen.frames && tracks.rows(tracks.indexOf(chosen.frames.track)) > 0) return chosen.frames;
    const subject = snapshot().summary?.timeline?.subject;
    const track = subject?.framesTrack ?? tracks.ofKind('frames', 1).map(tracks.id)[0];
    return track === undefined ? undefined : { track, name: subject?.framesName ?? undefined };
  }

  get allocationsHeap(): number | undefined {
    return allocationsHeap(snapshot());
  }

  /** The heaps that have a time. A dump taken before or after the recording is shown at that end of it. */
  get heapMoments(): (HeapSummary & { heap: number; shownNs: number; outsideNs: number })[] {
    return (snapshot().summary?.heaps ?? []).flatMap((summary, heap) => {
      if (summary.timeNs === null) return [];
      const shownNs = clamp(summary.timeNs, 0, this.whole.toNs);
      return [{ ...summary, heap, shownNs, outsideNs: summary.timeNs - shownNs }];
    });
  }

  /** Those that the trace has no use for have no height. */
  get strips(): Record<StripName, Strip> {
    let bottom = 0;
    const next = (height: number) => {
      bottom += height;
      return { top: bottom - height, height };
    };
    return {
      overview: next(HEIGHTS.overview),
      frames: next(isShown('frames') && this.frameSource ? HEIGHTS.frames : 0),
      ruler: next(HEIGHTS.ruler),
      notes: next(
        marks()
          .peek()
          .some(({ note }) => note)
          ? HEIGHTS.notes
          : 0,
      ),
      screenshots: next(isShown('screenshots') && this.film ? HEIGHTS.screenshots : 0),
      allocations: next(this.allocationsHeap === undefined ? 0 : HEIGHTS.allocations),
      results: next(this.results.reduce((sum, { height }) => sum + height, 0)),
    };
  }

  /** Below the last strip. */
  get tracksTop(): number {
    const { results } = this.strips;
    return results.top + results.height;
  }

  get results(): ResultLane[] {
    return resultLanes(this.height);
  }

  /** The screenshots of the file that the selected slice is in, or else of the first that has some. */
  get film(): Film | undefined {
    const { films, selected } = this.sources;
    return films.find(({ strip }) => strip.file === selected?.file) ?? films[0];
  }

  /** An index outlasts its pane, which every rearranging replaces. */
  paneIndexAt = (y: number) => this.panes.findIndex((pane) => y >= pane.top && y < pane.bottom);
  paneAt = (y: number) => this.panes[this.paneIndexAt(y)];

  /** Where a track lies, on screen or not; nowhere if it is collapsed or filtered out. */
  locate(trackId: number): { pane: Pane; item: Item } | undefined {
    for (const pane of this.panes) {
      const item = pane.ofTrack(this.arrangement?.tracks.indexOf(trackId) ?? -1);
      if (item) return { pane, item };
    }
    return undefined;
  }

  /** Keeps the view within the trace. A step is one that the Back button undoes. */
  setView(view: TimeRange, { isStep = false } = {}): void {
    const kept = inside(view, this.whole);
    (isStep ? navigate : update)({ view: lengthOf(kept) < lengthOf(this.whole) ? kept : null });
  }

  scrollBy(pane: Pane | undefined, pixels: number): void {
    const anchor = pane?.anchorAt(pane.scroll + pixels);
    if (!anchor || this.signal.aborted) return;
    if (pane === this.panes[0]) chosen.pinnedScroll = anchor;
    else chosen.scroll = anchor;
  }

  /** What is at the top of the screen stays there. */
  rearrange(change: (arrangement: Arrangement) => void): void {
    batch(() => {
      this.scrollBy(this.panes[1], 0);
      if (this.arrangement) change(this.arrangement);
    });
  }

  /** Call after any change but one of the state or the choices. Asks at once, and paints in the next frame. */
  update = (): void => {
    if (this.signal.aborted) return;
    const { sources } = this;
    const { phase, selection, search } = snapshot();
    sources.wantTracks(chosen.filter, phase === 'ready');
    if (sources.tracks && !this.arrangement?.isCurrent(sources.tracks)) {
      this.arrangement = new Arrangement(sources.tracks);
      this.panes = arrange(this.arrangement);
      this.#opening = undefined;
    }
    this.#placePanes();
    if (sources.complete) {
      sources.wantFrames(this.frameSource);
      sources.wantSelected(selection);
      sources.wantSearch(search?.text ? search : undefined);
    }
    const { tracks } = sources;
    if (tracks && this.width > 0 && !sources.isChangingSearch) {
      const request = this.#request(tracks);
      sources.wantPicture(request);
      const coarse = { fromNs: request.fromNs, toNs: request.toNs, pixels: Math.ceil(request.pixels / 3) };
      const heap = this.allocationsHeap;
      if (heap !== undefined) sources.wantAllocations({ ...coarse, heap });
      const groups = this.panes.flatMap((pane) => pane.headers()).map(({ group }) => group);
      const collapsed = groups.filter((group) => this.arrangement?.isCollapsed(group)).map(tracks.groupId);
      sources.wantOutlines(collapsed.map((group) => ({ ...coarse, group, search: sources.search })));
    }
    if (!this.#isPaintDue) nextFrame().then(this.#paint);
    this.#isPaintDue = true;
  };

  /** Resolves once all that has been asked for is painted. */
  painted(): Promise<void> {
    this.update();
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  #placePanes(): void {
    const [pinned, others] = this.panes;
    if (!pinned || !others) return;
    pinned.top = this.tracksTop;
    const room = Math.max(0, this.height - pinned.top);
    pinned.height = Math.min(pinned.contentHeight, Math.max(Math.floor(room / 2), room - others.contentHeight));
    [others.top, others.height] = [pinned.bottom, room - pinned.height];
    const [{ tracks, complete }, subject] = [this.sources, snapshot().summary?.timeline?.subject];
    if (tracks && complete && subject && others.height > 0) this.#opening ??= openingOf(others, tracks, subject);
    pinned.scrollToAnchor(chosen.pinnedScroll);
    others.scrollToAnchor(chosen.scroll ?? this.#opening ?? 'top');
  }

  #request(tracks: Tracks): ViewRequest {
    const bandsOf = (pane: Pane): Band[] =>
      pane.items(MARGIN.pixels).flatMap((item) => {
        if (item.track < 0) return [];
        const [firstRow, end] = item.rows > 0 ? rowsInView(item, pane, MARGIN.pixels) : [0, 0];
        return [{ track: tracks.id(item.track), firstRow, rows: end - firstRow }];
      });
    const { fromNs, toNs } = padded(this.axis.span, MARGIN.share);
    return {
      fromNs: Math.floor(fromNs),
      toNs: Math.ceil(toNs),
      pixels: Math.ceil((this.width * (1 + 2 * MARGIN.share)) / PIXELS_PER_BUCKET),
      bands: this.panes.flatMap(bandsOf),
      threads: this.panes
        .flatMap((pane) => (this.sources.complete ? pane.items(MARGIN.pixels) : []))
        .flatMap((item) => (item.hasStates ? tracks.id(item.track) : [])),
      maxFlows: chosen.allFlows ? MAX_FLOWS.all : MAX_FLOWS.few,
      search: this.sources.search,
    };
  }

  #paint = (): void => {
    this.#isPaintDue = false;
    if (this.signal.aborted) return;
    const { picture, busy, tracks, failure } = this.sources;
    if (tracks && this.width > 0) paint(this, tracks, this.#theme);
    if (picture && picture.view.blocks.counts.length + picture.view.counters.length > 0) markFirstPaint();
    this.#onPaint();
    if (!busy && (tracks || failure)) for (const resolve of this.#waiting.splice(0)) resolve();
  };
}
