// The panels that say where the time went.
import type { Summary } from '../../../pkg/tideroot.js';
import { selectedTrack, TAB_IDS, type Tab } from '../../state/tabs.ts';
import type { KeyHelp } from '../../ui/keys.ts';
import { FINDINGS_TAB } from './findings.tsx';
import { SearchPanel } from './search.tsx';
import { SelectionPanel } from './selection.tsx';
import { stackTabs } from './stacks.tsx';
import './time.css';

export const timeTabs = (summary: Summary): Tab[] => [
  FINDINGS_TAB,
  {
    id: TAB_IDS.selection,
    title: 'Selection',
    section: 'time',
    isShown: (_, { selection, area }) => selection !== null || selectedTrack(area) !== undefined,
    Panel: SelectionPanel,
  },
  // A timeline may hold nothing but a log.
  ...(summary.profile || summary.timeline?.files.length ? stackTabs(summary) : []),
  {
    id: 'search',
    title: 'Search',
    section: 'time',
    isShown: ({ timeline }, { search }) => timeline !== null && search.text !== '',
    Panel: SearchPanel,
  },
];

export const TIME_KEYS: Record<string, KeyHelp[]> = {
  Search: [
    [['/', 'Ctrl+F'], 'Search slices'],
    [['Enter', 'Shift+Enter'], 'Next or previous hit'],
    [['Esc'], 'Clear the search'],
  ],
  'Flame graph': [
    [['Arrows'], 'Move between boxes'],
    [['Enter', 'click'], 'Zoom to a box'],
    [['Backspace'], 'Zoom out one row'],
    [['Esc'], 'Zoom out fully'],
    [['right click', 'Menu'], 'Focus, hide, drop, details'],
  ],
};
