// Every object of a heap, narrowed by a search, by how it is held, or by when it was made.
import type { HeapSummary } from '../../../pkg/tideroot.js';
import { navigate, snapshot, state, update } from '../../state/state.ts';
import { Filter } from '../../ui/controls.tsx';
import { is, kept, useKept } from '../../ui/kept.ts';
import { usePageKeys } from '../../ui/keys.ts';
import { Browser } from './browser.tsx';
import { allocationRange, useHeapSummary, wholeNs } from './choice.ts';
import { HeldMenu, useHeld } from './held.tsx';
import { RangeChip } from './notes.tsx';

/** Beside a timeline the header and the state search for slices, so this tab has a search of its own. */
const ownSearch = kept('objects.search', '', is.text);

const searchLabel = (heap: HeapSummary | undefined) => (heap?.hasStrings ? 'type, id or string content' : 'type or id');

/** In the header, where there is no timeline. */
export function ObjectSearchBox() {
  const [heap, text] = [useHeapSummary(), state.search.text];
  usePageKeys((event) => {
    if (event.key === '/') document.querySelector<HTMLInputElement>('.header .name-filter')?.select();
    return event.key === '/';
  });
  const search = (text: string) => {
    const change = snapshot().tab === 'objects' ? update : navigate;
    change({ search: { text, regex: false }, tab: 'objects', object: null });
  };
  return heap ? <Filter label={`Search by ${searchLabel(heap)}`} value={text} onChange={search} /> : null;
}

export function ObjectsPanel() {
  const [heap, range] = [useHeapSummary(), allocationRange(state)];
  const [ownText, setOwnText] = useKept(ownSearch);
  const held = useHeld();
  const headerText = state.hasTimeline ? null : state.search.text;
  const text = headerText ?? ownText;
  const search = (text: string) => {
    setOwnText(text);
    update({ object: null });
  };
  const controls = (
    <>
      {headerText === null && <Filter label={`Find by ${searchLabel(heap)}`} value={text} onChange={search} />}
      <HeldMenu />
      {range && <RangeChip range={range} />}
    </>
  );
  const of = { search: text || undefined, held, ...(range && wholeNs(range)) };
  return <Browser members={{ of, controls, empty: text ? `No object matches "${text}".` : undefined }} />;
}
