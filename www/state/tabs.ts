import type { ComponentType } from 'preact';
import type { Summary } from '../../pkg/tideroot.js';
import type { State } from './state.ts';
import { type Area, navigate, snapshot, state } from './state.ts';

export interface Tab {
  /** Stored in links, so it never changes. */
  id: string;
  title: string;
  section: 'time' | 'heap' | 'sql';
  /** No empty or dead tab is shown. */
  isShown(summary: Summary, state: State): boolean;
  Panel: ComponentType;
  /** Beside the tabs, while this one is open. */
  Controls?: ComponentType;
}

/** The tabs that the timeline opens. */
export const TAB_IDS = {
  findings: 'findings',
  selection: 'selection',
  statistics: 'stats',
  leaks: 'leaks',
  objects: 'types',
};
const TABS_ON_AREA = ['flame', 'compare'];

/** An area on one track stands in for a slice: a thread's state, say, or a wait. */
export const selectedTrack = (area: Area | null) => (area?.tracks?.length === 1 ? area.tracks[0] : undefined);

/** Samples without chains cannot say what leaks, so a recording that has only those opens on its time. */
function leadsWithHeap({ heaps, defaultHeap, timeline }: Summary): boolean {
  const heap = heaps[defaultHeap ?? -1];
  return !timeline?.opensOnFindings && (!heap?.sampled || heap.hasRoots);
}

/** The tab with this id if it is among those shown, and otherwise the one that a recording opens on. */
export function activeTab(tabs: Tab[], summary: Summary, id: string | null): Tab | undefined {
  const preferences: ((tab: Tab) => unknown)[] = [
    (tab) => tab.id === id,
    (tab) => tab.section === 'heap' && leadsWithHeap(summary),
    (tab) => tab.id === TAB_IDS.selection && state.selection,
    (tab) => tab.id === TAB_IDS.findings && summary.timeline?.opensOnFindings,
    (tab) => tab.id !== TAB_IDS.findings && tab.id !== TAB_IDS.selection,
  ];
  return preferences.map((prefers) => tabs.find(prefers)).find(Boolean);
}

export function showsLeaks(): boolean {
  const { tab, summary } = snapshot();
  return tab === null ? !!summary?.heaps.length && leadsWithHeap(summary) : tab === TAB_IDS.leaks;
}

/** Opens the statistics, unless an open tab makes its own use of the area. */
export function selectArea(area: Area): void {
  const { tab, base, summary } = snapshot();
  const listsSurvivors = showsLeaks() && summary?.heaps.some((heap) => heap.allocations > 0);
  // Only a range along the ruler, which has no tracks, can stand for the heaps that it crosses.
  if (listsSurvivors) navigate({ area, object: null, base: area.tracks ? null : base });
  else navigate({ area, tab: tab && TABS_ON_AREA.includes(tab) ? tab : TAB_IDS.statistics });
}
