// The heap's tabs.
import type { ComponentType } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { HeapSummary } from '../../../pkg/tideroot.js';
import { chosenHeap, pinHeap } from '../../state/heaps.ts';
import { state } from '../../state/state.ts';
import type { Tab } from '../../state/tabs.ts';
import type { KeyHelp } from '../../ui/keys.ts';
import { hasChains, useHeap } from './choice.ts';
import { DominatorsPanel } from './dominators.tsx';
import { LeaksControls, LeaksPanel } from './leaks.tsx';
import { ObjectsPanel } from './objects.tsx';
import { HeapPicker } from './picker.tsx';
import { ReferencesPanel } from './references.tsx';
import { RootsPanel } from './roots.tsx';
import { StringsPanel } from './strings.tsx';
import { ThreadsPanel } from './threads.tsx';
import { TypesPanel } from './types.tsx';
import './heap.css';

function heapTab(id: string, title: string, Panel: ComponentType, suits = (_: HeapSummary) => true): Tab {
  return {
    id,
    title,
    section: 'heap',
    isShown(summary, state) {
      const heap = summary.heaps[chosenHeap(state)];
      return !!heap && suits(heap);
    },
    Panel() {
      const heap = useHeap();
      useLayoutEffect(pinHeap, [state.heap, heap]);
      // A panel shows its last answers while it waits for the next, and those of another heap would mislead.
      return <Panel key={heap} />;
    },
    Controls: () => <HeapPicker />,
  };
}

const references = heapTab('references', 'References', ReferencesPanel, (heap) => heap.hasReferenceTables);

export const HEAP_TABS: Tab[] = [
  { ...heapTab('leaks', 'Leaks', LeaksPanel, hasChains), Controls: LeaksControls },
  { ...heapTab('types', 'Types', TypesPanel), Controls: () => <HeapPicker compares /> },
  heapTab('objects', 'Objects', ObjectsPanel, (heap) => heap.objects > 0),
  heapTab('dominators', 'Dominators', DominatorsPanel, (heap) => heap.hasRetainedSizes),
  heapTab('threads', 'Threads', ThreadsPanel, (heap) => heap.threads > 0),
  heapTab('roots', 'Roots', RootsPanel, (heap) => heap.references > 0),
  heapTab('strings', 'Strings', StringsPanel, (heap) => heap.hasStrings),
  {
    ...references,
    isShown: (summary, state) => summary.loggedTables > 0 || references.isShown(summary, state),
  },
];

export const HEAP_KEYS: KeyHelp[] = [
  [['↑', '↓'], 'Next leak, type, thread or object'],
  [['←', '→'], 'Fold or unfold a row of a tree'],
  [['Enter'], 'Follow a reference, list the objects, or zoom in on a block'],
  [['Backspace'], 'Zoom out of a block'],
  [['/'], 'Search for objects, where there is no timeline'],
];
