import type { ComponentType } from 'preact';
import type { Summary } from '../../pkg/tideroot.js';
import type { State } from './state.ts';
import { type Area, navigate, snapshot } from './state.ts';

export interface Tab {
  /** Stored in links, so it never changes. */
  id: string;
  title: string;
  section: 'time' | 'heap';
  /** No empty or dead tab is shown. */
  isShown(summary: Summary, state: State): boolean;
  Panel: ComponentType;
  /** Beside the tabs, while this one is open. */
  Controls?: ComponentType;
}

/** The tabs that the timeline opens. */
export const TAB_IDS = { selection: 'selection', statistics: 'stats', leaks: 'leaks', objects: 'types' };
const TABS_ON_AREA = ['flame', 'compare'];

/** Opens the statistics, unless an open tab makes its own use of the area. */
export function selectArea(area: Area): void {
  const { tab, summary } = snapshot();
  const listsSurvivors =
    (tab ?? TAB_IDS.leaks) === TAB_IDS.leaks && summary?.heaps.some((heap) => heap.allocations > 0);
  if (listsSurvivors) navigate({ area, object: null });
  else navigate({ area, tab: tab && TABS_ON_AREA.includes(tab) ? tab : TAB_IDS.statistics });
}
