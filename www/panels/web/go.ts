// From a row or a figure to its place.
import type { SliceRef } from '../../../pkg/tideroot.js';
import { update } from '../../state/state.ts';
import { withTimeline } from '../../state/timeline.ts';

export const PAGE_TAB_ID = 'page';

export function reveal(slice: SliceRef) {
  update({ tab: PAGE_TAB_ID });
  return withTimeline((timeline) => timeline.reveal(slice));
}
