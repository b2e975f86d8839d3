// Where the tracks are scrolled to until the user moves them.
import type { SubjectRow } from '../../pkg/tideroot.js';
import type { Anchor } from './choices.ts';
import { GROUP_HEIGHT, type Pane } from './layout.ts';
import type { Tracks } from './tracks.ts';

/** Up to so much of the pane is given to the main thread. */
const MAIN_THREAD_SHARE = 0.4;

/** As high as still shows the main thread of the program under study: the top, its group's header, or lower. */
export function openingOf(pane: Pane, tracks: Tracks, subject: SubjectRow): Anchor {
  const header = pane.ofGroup(tracks.indexOfGroup(subject.group));
  const main = pane.ofTrack(tracks.indexOf(subject.mainTrack ?? -1)) ?? header;
  if (!main || !header) return 'top';
  const top = pane.top - pane.scroll;
  const highest = main.top + Math.min(main.height, pane.height * MAIN_THREAD_SHARE) - pane.height;
  const start = [top, header.top].find((start) => start >= highest);
  if (start !== undefined) return pane.anchorAt(start - top);
  // The header covers the top of the pane, and no track should be cut in two by it.
  const below = pane.item(pane.slotAt(highest + GROUP_HEIGHT) + 1);
  return pane.anchorAt(Math.min(below.top, main.top) - GROUP_HEIGHT - top);
}
