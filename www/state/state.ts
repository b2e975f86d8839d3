// What the page shows. Panels read it with `useStore` and never talk to each other.
import { useLayoutEffect, useReducer, useRef } from 'preact/hooks';
import type { LoadProgress, TiderootError } from '../../client/commands.ts';
import type { LoadSettings, PatternField, SliceRef, Summary } from '../../pkg/tideroot.js';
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
  heap: number | null;
  /** The heap that `heap` is compared with. */
  base: number | null;
  type: string | null;
  object: string | null;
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
}

export const START: Place = {
  view: null,
  area: null,
  selection: null,
  search: { text: '', regex: false },
  tab: null,
  heap: null,
  base: null,
  type: null,
  object: null,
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
};

type Listener = (state: State, before: State, isStep: boolean) => void;

const listeners = new Set<Listener>();
let state = NOTHING_OPEN;

function change(changes: Partial<State>, isStep: boolean): void {
  const before = state;
  state = { ...state, ...changes };
  for (const listener of listeners) listener(state, before, isStep);
}

export const store = {
  get: () => state,
  /** For continuous and automatic changes: panning, typing, a default selection. */
  set: (changes: Partial<State>) => change(changes, false),
  /** For a step that the user took, which the browser's Back button undoes. */
  go: (changes: Partial<Place>) => change(changes, true),
  subscribe(listener: Listener): () => void {
    listeners.add(listener);
    return () => listeners.delete(listener);
  },
};

/** Renders again when the selected value is another by `Object.is`. */
export function useStore<T>(select: (state: State) => T): T {
  const [, render] = useReducer((renders: number, _: null) => renders + 1, 0);
  const value = select(state);
  const latest = useRef({ select, value });
  latest.current = { select, value };
  useLayoutEffect(() => {
    const check = () => Object.is(latest.current.select(state), latest.current.value) || render(null);
    check();
    return store.subscribe(check);
  }, []);
  return value;
}
