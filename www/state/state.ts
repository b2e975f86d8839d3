// What the page shows. Panels and the timeline read and change it, and never talk to each other.
import { batch, computed, effect, type ReadonlySignal, signal } from '@preact/signals';
import { type LoadProgress, type TiderootError, usageError } from '../../client/commands.ts';
import type { Analysis } from '../../client/link-analysis.ts';
import type { KeptEntries } from '../../client/link-kept.ts';
import type { LoadSettings, PatternField, SliceRef, Summary } from '../../pkg/tideroot.js';
import { allKept } from '../ui/kept.ts';
import type { Input, Trace } from '../worker/trace.ts';

export interface TimeRange {
  fromNs: number;
  toNs: number;
}

export interface Area extends TimeRange {
  /** Track ids; null for all. */
  tracks: number[] | null;
}

/** The part of the state that a link keeps. Null means the default. */
export interface Place {
  /** What the timeline shows. */
  view: TimeRange | null;
  area: Area | null;
  selection: SliceRef | null;
  search: { text: string; regex: boolean; field?: PatternField };
  tab: string | null;
  analysis: Analysis;
  heap: number | null;
  /** The heap that `heap` is compared with. */
  base: number | null;
  type: string | null;
  object: string | null;
  /** The object whose part of the dominator tree is shown. */
  retainer: string | null;
  /** The files whose times are compared. */
  compared: { before: number; after: number } | null;
  /** What moments are shown on, in place of the time from the trace's start. */
  clock: 'absolute' | 'wall' | null;
  /** All else that the user chose. Panels read and change it through `kept`. */
  kept: KeptEntries;
}

export interface State extends Place {
  phase: 'empty' | 'loading' | 'ready' | 'error';
  trace: Trace | null;
  inputs: Input[];
  settings: LoadSettings;
  /** Replaced about every 80 ms while loading. */
  progress: LoadProgress | null;
  /** Whether there are slices to draw; true before loading ends. */
  hasTimeline: boolean;
  /** Set when `ready`. */
  summary: Summary | null;
  failure: TiderootError | null;
  /** Counts the calls of `navigate`. */
  steps: number;
}

export const START: Place = {
  view: null,
  area: null,
  selection: null,
  search: { text: '', regex: false },
  tab: null,
  analysis: {},
  heap: null,
  base: null,
  type: null,
  object: null,
  retainer: null,
  compared: null,
  clock: null,
  kept: {},
};

export const NOTHING_OPEN: State = {
  ...START,
  phase: 'empty',
  trace: null,
  inputs: [],
  settings: {},
  progress: null,
  hasTimeline: false,
  summary: null,
  failure: null,
  steps: 0,
};

const own = signal<Omit<State, 'kept'>>(NOTHING_OPEN);
const whole = computed<State>(() => ({ ...own.value, kept: allKept.value }));

/** For an effect that follows every change. */
export const wholeState: ReadonlySignal<State> = whole;

/** A signal for each field: a component or effect that reads one runs again when that field changes. */
export const state = {} as Readonly<State>;
for (const key of Object.keys(NOTHING_OPEN) as (keyof State)[]) {
  const field = computed(() => whole.value[key]);
  Object.defineProperty(state, key, { get: () => field.value });
}

/** The state as it is now. Reading it subscribes to nothing. */
export const snapshot = () => whole.peek();

// These two put a value as a link has it, so that its reader asks the very same questions, and kept rows apply.

function inWholeNs(area: Area): Area {
  const [fromNs, toNs] = [Math.floor(area.fromNs), Math.ceil(area.toNs)];
  return fromNs === area.fromNs && toNs === area.toNs ? area : { ...area, fromNs, toNs };
}

const withoutDefaults = (analysis: Analysis): Analysis =>
  Object.fromEntries(Object.entries(analysis).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value)));

/** For continuous and automatic changes: panning, typing, a default selection. */
export function update({ kept, ...changes }: Partial<State>): void {
  if (changes.area) changes.area = inWholeNs(changes.area);
  if (changes.analysis) changes.analysis = withoutDefaults(changes.analysis);
  batch(() => {
    own.value = { ...own.peek(), ...changes };
    if (kept) allKept.value = kept;
  });
}

/** For a step that the user took, which the browser's Back button undoes. */
export const navigate = (changes: Partial<Place>) => update({ ...changes, steps: snapshot().steps + 1 });

export function openTrace(): Trace {
  const { trace, failure } = snapshot();
  if (!trace) throw failure ?? usageError('no trace is open');
  return trace;
}

/** Resolves with the first value that is truthy, as the signals that `read` reads change. */
export function when<T>(read: () => T | undefined): Promise<T> {
  return new Promise((resolve) => {
    effect(function () {
      const value = read();
      if (!value) return;
      this.dispose();
      resolve(value);
    });
  });
}
