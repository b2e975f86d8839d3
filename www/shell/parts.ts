// The parts that the shell puts on the page.
import type { ComponentType } from 'preact';
import type { KeyHelp } from '../ui/keys.ts';
import type { Tab } from '../ui/tab.ts';
import type { TimeRange } from './store.ts';

export const Timeline: ComponentType = () => null;

/** Moves the timeline; resolves once that range is painted at full detail. */
export const show = async (_range: TimeRange): Promise<void> => undefined;

/** Resolves once the timeline has painted the store's view of the loaded trace. */
export const timelinePainted = async (): Promise<void> => undefined;

/** In the header, once a trace is ready. */
export const SearchBox: ComponentType = () => null;

/** Left to right. */
export const TABS: Tab[] = [
  // Selection
  // Analysis
  // Heap
];

/** For the help, by heading. */
export const KEYS: Record<string, KeyHelp[]> = {};
