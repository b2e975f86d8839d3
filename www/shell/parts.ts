// The parts that the shell puts on the page.
import { ANALYSIS_KEYS, ANALYSIS_TABS } from '../analysis/index.ts';
import { HEAP_KEYS, HEAP_TABS } from '../heap/index.tsx';
import { SELECTION_TAB, TIMELINE_KEYS } from '../timeline/index.ts';
import type { KeyHelp } from '../ui/keys.ts';
import type { Tab } from '../ui/tab.ts';

export { SearchBox } from '../analysis/index.ts';
export { ObjectSearchBox } from '../heap/objects.tsx';
export { show, Timeline, timelinePainted } from '../timeline/index.ts';

/** Left to right. */
export const TABS: Tab[] = [SELECTION_TAB, ...ANALYSIS_TABS, ...HEAP_TABS];

/** For the help, by heading. */
export const KEYS: Record<string, KeyHelp[]> = { ...TIMELINE_KEYS, ...ANALYSIS_KEYS, Heaps: HEAP_KEYS };
