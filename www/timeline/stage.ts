// The timeline of one trace: what is where, what to ask the core, and when to paint.
import { effect } from '@preact/signals';
import type { Band, HeapSummary } from '../../pkg/tideroot.js';
import { allocationsHeap } from '../state/heaps.ts';
import { type Area, navigate, snapshot, state, type TimeRange, update } from '../state/state.ts';
import { markFirstPaint, nextFrame } from '../ui/paint.ts';
import type { Trace } from '../worker/trace.ts';
import { Axis, clamp, inside, lengthOf, padded } from './axis.ts';
import type { ViewRequest } from './feed.ts';
import { arrange, type Item, type Pane } from './layout.ts';
import { paint } from './paint/paint.ts';
import { readTheme, type Strip, type Theme } from './paint/scene.ts';
import { rowsInView } from './paint/slices.ts';
import { Sources } from './sources.ts';
import type { ColorBy } from './texts.ts';
import { Arrangement, type Collapsing, type Tracks } from './tracks.ts';

const HEIGHTS = { overview: 32, frames: 30, ruler: 32, allocations: 20 };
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

export interface Mark extends TimeRange {
  /** Otherwise the next mark replaces it. */
  lasting: boolean;
}

export type StripName = keyof typeof HEIGHTS;

/** Its components read the state by `snapshot`: they render with each paint, so that they move with the canvas. */
export class Stage {
  readonly canvas: HTMLCanvasElement;
  readonly sources: Sources;
  readonly arrangement = new Arrangement();
  /** The pinned tracks, then the others. Empty until the tracks are known. */
  panes: Pane[] = [];
  filter = '';
  colorBy: ColorBy = 'name';
  allFlows = false;
  /** What dragging does; with Shift it does the other. */
  dragMode: 'pan' | 'select' = 'pan';
  marks: Mark[] = [];
  /** The area that is being dragged out. */
  draftArea: Area | undefined;
  /** Which of the selected slice's flows `[` and `]` follow. */
  chosenFlow = 0;
  /** On the canvas; undefined while it is elsewhere. */
  pointer: { x: number; y: number } | undefined;
  width = 0;
  height = 0;

  readonly #onPaint: () => void;
  readonly #closed = new AbortController();
  #theme: Theme;
  #arranged: Tracks | undefined;
  #isPaintDue = false;
  #isAreaLatest = false;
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
    let { selection, area } = snapshot();
    const unsubscribe = effect(() => {
      for (const field of DRAWN_STATE) void state[field];
      if (state.area !== area) [area, this.#isAreaLatest] = [state.area, true];
      if (state.selection !== selection) [selection, this.chosenFlow, this.#isAreaLatest] = [state.selection, 0, false];
      if (state.trace === trace) this.update();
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
    return this.#isAreaLatest || this.draftArea ? (area ?? this.selectedRange) : (this.selectedRange ?? area);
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
      frames: next(this.sources.frameSource ? HEIGHTS.frames : 0),
      ruler: next(HEIGHTS.ruler),
      allocations: next(this.allocationsHeap === undefined ? 0 : HEIGHTS.allocations),
    };
  }

  get collapsing(): Collapsing {
    return this.arrangement.collapsing(this.sources.filter);
  }

  isCollapsed = (groupId: number) => this.collapsing.has(groupId);

  paneAt = (y: number) => this.panes.find((pane) => y >= pane.top && y < pane.bottom);

  /** Where a track lies, on screen or not; nowhere if it is collapsed or filtered out. */
  locate(trackId: number): { pane: Pane; item: Item } | undefined {
    for (const pane of this.panes) {
      const item = pane.ofTrack(this.#arranged?.indexOf(trackId) ?? -1);
      if (item) return { pane, item };
    }
    return undefined;
  }

  /** Keeps the view within the trace. A step is one that the Back button undoes. */
  setView(view: TimeRange, { isStep = false } = {}): void {
    const kept = inside(view, this.whole);
    (isStep ? navigate : update)({ view: lengthOf(kept) < lengthOf(this.whole) ? kept : null });
  }

  /** Call after changing the arrangement. What is at the top of the screen stays there. */
  rearrange(): void {
    const { tracks } = this.sources;
    if (!tracks) return;
    const [before, earlier] = [this.#arranged, this.panes];
    this.#arranged = tracks;
    this.panes = arrange(tracks, this.arrangement, this.isCollapsed);
    for (const [index, pane] of this.panes.entries()) {
      const old = earlier[index];
      const topmost = old?.scroll ? old.items()[0] : undefined;
      if (!old || !topmost || !before) continue;
      const track = topmost.track < 0 ? -1 : tracks.indexOf(before.id(topmost.track));
      const same = track < 0 ? pane.ofGroup(topmost.group) : pane.ofTrack(track);
      const place = same ?? pane.ofGroup(topmost.group);
      if (place) pane.scroll = place.top + (same && old.top - topmost.top < same.height ? old.top - topmost.top : 0);
    }
    this.update();
  }

  /** Call after any other change. Asks at once, and paints in the next frame. */
  update = (): void => {
    if (this.signal.aborted) return;
    const { sources } = this;
    const { phase, selection, search } = snapshot();
    sources.wantTracks(this.filter, phase === 'ready');
    if (sources.tracks !== this.#arranged) {
      this.rearrange();
      return;
    }
    this.#placePanes();
    if (sources.complete) {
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
      const groups = this.panes.flatMap((pane) => pane.headers()).map(({ group }) => tracks.groupId(group));
      sources.wantOutlines(
        groups.filter(this.isCollapsed).map((group) => ({ ...coarse, group, search: sources.search })),
      );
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
    const { allocations } = this.strips;
    pinned.top = allocations.top + allocations.height;
    const room = Math.max(0, this.height - pinned.top);
    pinned.height = Math.min(pinned.contentHeight, Math.max(Math.floor(room / 2), room - others.contentHeight));
    [others.top, others.height] = [pinned.bottom, room - pinned.height];
    for (const pane of this.panes) pane.scrollTo(pane.scroll);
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
      maxFlows: this.allFlows ? MAX_FLOWS.all : MAX_FLOWS.few,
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
