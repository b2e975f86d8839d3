// What the rest of the page may ask of the timeline, which puts itself here while it is shown.
import { signal } from '@preact/signals';
import type { FlowLink, SliceRef, StepTo } from '../../pkg/tideroot.js';
import { toastFailure } from '../ui/toast.tsx';
import { type TimeRange, when } from './state.ts';

export interface TimelineRequests {
  /** Resolves once the view is painted at full detail. */
  painted(): Promise<void>;
  /** Selects a slice and brings it on screen. The tab stays as it is. */
  reveal(slice: SliceRef): Promise<void>;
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
