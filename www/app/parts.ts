// The parts that the shell puts on the page.

import { HEAP_KEYS, HEAP_TABS } from '../panels/heap/index.tsx';
import { ANALYSIS_KEYS, ANALYSIS_TABS } from '../panels/time/index.ts';
import type { Tab } from '../state/tabs.ts';
import { SELECTION_TAB, TIMELINE_KEYS } from '../timeline/index.ts';
import type { KeyHelp } from '../ui/keys.ts';

export { ObjectSearchBox } from '../panels/heap/objects.tsx';
export { SearchBox } from '../panels/time/index.ts';
export { show, Timeline, timelinePainted } from '../timeline/index.ts';

/** Left to right. */
export const TABS: Tab[] = [SELECTION_TAB, ...ANALYSIS_TABS, ...HEAP_TABS];

/** For the help, by heading. */
export const KEYS: Record<string, KeyHelp[]> = { ...TIMELINE_KEYS, ...ANALYSIS_KEYS, Heaps: HEAP_KEYS };
