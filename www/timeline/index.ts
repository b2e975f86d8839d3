// What the rest of the page may use of the timeline.
import type { SliceRef } from '../../pkg/tideroot.js';
import { SelectionPanel } from '../panels/time/selection.tsx';
import { store, type TimeRange } from '../state/state.ts';
import type { Tab } from '../state/tabs.ts';
import { withStage } from '../state/timeline.ts';
import * as actions from './actions.ts';

export { TIMELINE_KEYS } from './keys.ts';
export { Timeline } from './timeline.tsx';

export const SELECTION_TAB: Tab = {
  id: 'selection',
  title: 'Selection',
  section: 'time',
  isShown: (_, state) => state.selection !== null,
  Panel: SelectionPanel,
};

/** Resolves once the store's view is painted at full detail. */
export const timelinePainted = () => withStage((stage) => stage.painted());

export function show(view: TimeRange): Promise<void> {
  store.set({ view });
  return timelinePainted();
}

/** Selects a slice and brings it on screen. The tab stays as it is. */
export const reveal = (slice: SliceRef) => withStage((stage) => actions.reveal(stage, slice));

/** Marks a moment, or a span if there is an end, and brings it on screen. */
export function revealMoment({
  timeNs,
  endNs,
  track,
}: {
  timeNs: number;
  endNs?: number | null;
  track?: number | null;
}) {
  return withStage(async (stage) => {
    const range = { fromNs: timeNs, toNs: endNs ?? timeNs };
    stage.marks = [...stage.marks.filter((mark) => mark.lasting), { ...range, lasting: false }];
    actions.revealRange(stage, range);
    if (typeof track === 'number') await actions.revealRow(stage, track, 0);
    stage.update();
  });
}
