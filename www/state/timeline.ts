// What the rest of the page may ask of the timeline, which puts itself here while it is shown.
import { signal } from '@preact/signals';
import type { FlowLink, Place, SliceRef, StepTo, ThreadState } from '../../pkg/tideroot.js';
import { toastFailure } from '../ui/toast.tsx';
import { type TimeRange, when } from './state.ts';

/** A slice or, where there is none, a stretch of a track. */
export type Destination = Pick<Place, 'slice' | 'trackId' | 'startNs' | 'endNs'>;

/** In the order of the core's numbers for them. */
export const THREAD_STATES: { state: ThreadState; title: string }[] = [
  { state: 'running', title: 'Running' },
  { state: 'runnable', title: 'Runnable' },
  { state: 'sleeping', title: 'Sleeping' },
  { state: 'blocked', title: 'Blocked' },
];

export interface TimelineRequests {
  /** Resolves once the view is painted at full detail. */
  painted(): Promise<void>;
  /** Selects a slice and brings it on screen. The tab stays as it is. */
  reveal(slice: SliceRef): Promise<void>;
  /** Selects it, brings it on screen or with `fit` fills the view with it, and opens its Why. Back returns. */
  explain(destination: Destination, how?: { fit?: boolean }): Promise<void>;
  /** Explains the state that a thread is in at that moment. */
  selectState(track: number, timeNs: number): Promise<void>;
  /** Marks a moment, or a span if there is an end, and brings it on screen. */
  revealMoment(moment: { timeNs: number; endNs?: number | null; track?: number | null }): Promise<void>;
  fit(range: TimeRange): void;
  step(to: StepTo): Promise<void>;
  followLink(link: FlowLink, way: 'in' | 'out'): Promise<void>;
  /** Charts every slice of this name on this track as a frame. */
  chartFrames(source: { track: number; name: string }): void;
}

export const shownTimeline = signal<TimelineRequests>();

/** Waits for a timeline if there is none yet. A failure is told to the user. */
export async function withTimeline(use: (timeline: TimelineRequests) => unknown): Promise<void> {
  try {
    await use(shownTimeline.peek() ?? (await when(() => shownTimeline.value)));
  } catch (thrown) {
    toastFailure(thrown);
  }
}

export const timelinePainted = () => withTimeline((timeline) => timeline.painted());

export const goTo: TimelineRequests['explain'] = (...to) => withTimeline((timeline) => timeline.explain(...to));
