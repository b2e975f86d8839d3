// The panels that say where the time went.
import type { Summary } from '../../../pkg/tideroot.js';
import type { Tab } from '../../state/tabs.ts';
import type { KeyHelp } from '../../ui/keys.ts';
import { ComparePanel } from './compare.tsx';
import { FlamePanel } from './flame.tsx';
import { SearchPanel } from './search.tsx';
import { SelectionPanel } from './selection.tsx';
import { StatisticsPanel } from './statistics.tsx';
import './time.css';

const hasTimeline = ({ timeline }: Summary) => timeline !== null;

export const TIME_TABS: Tab[] = [
  {
    id: 'selection',
    title: 'Selection',
    section: 'time',
    isShown: (_, { selection }) => selection !== null,
    Panel: SelectionPanel,
  },
  { id: 'stats', title: 'Statistics', section: 'time', isShown: hasTimeline, Panel: StatisticsPanel },
  { id: 'flame', title: 'Flame graph', section: 'time', isShown: hasTimeline, Panel: FlamePanel },
  {
    id: 'compare',
    title: 'Compare',
    section: 'time',
    isShown: ({ timeline }) => (timeline?.files.length ?? 0) > 1,
    Panel: ComparePanel,
  },
  {
    id: 'search',
    title: 'Search',
    section: 'time',
    isShown: (summary, { search }) => hasTimeline(summary) && search.text !== '',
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
  ],
};
