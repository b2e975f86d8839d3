// The parts that the shell puts on the page.
import type { ComponentType } from 'preact';
import { SELECTION_TAB, TIMELINE_KEYS } from '../timeline/index.ts';
import type { KeyHelp } from '../ui/keys.ts';
import type { Tab } from '../ui/tab.ts';

export { show, Timeline, timelinePainted } from '../timeline/index.ts';

/** In the header, once a trace is ready. */
export const SearchBox: ComponentType = () => null;

/** Left to right. */
export const TABS: Tab[] = [
  // Selection
  SELECTION_TAB,
  // Analysis
  // Heap
];

/** For the help, by heading. */
export const KEYS: Record<string, KeyHelp[]> = { ...TIMELINE_KEYS };
