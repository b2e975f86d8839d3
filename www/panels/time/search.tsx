// The hits of the header's search.
import type { PatternField } from '../../../pkg/tideroot.js';
import { store, useStore } from '../../state/state.ts';
import { Choice } from '../../ui/controls.tsx';
import { useChoices } from './choices.ts';
import { AreaLabel, useArea } from './slice-filter.tsx';
import { SLICE_COLUMNS, SliceTable } from './slice-table.tsx';

const FIELDS: [PatternField, string][] = [
  ['any', 'Anywhere'],
  ['name', 'Name'],
  ['category', 'Category'],
  ['args', 'Arguments'],
];

export function SearchPanel() {
  const [area, search] = [useArea(), useStore((state) => state.search)];
  const { hit } = useChoices();
  const { name, category, excerpt, process, track, start, duration } = SLICE_COLUMNS;
  return (
    <SliceTable
      label="Hits"
      columns={[name, category, excerpt, process, { ...track, width: 160 }, start, duration]}
      command="search"
      options={{ ...area, ...search, order: 'start' }}
      cursorAt={hit?.key === JSON.stringify({ ...area, ...search }) ? hit.index : undefined}
      empty={`Nothing in ${area ? 'the selected area' : 'the trace'} matches.`}
    >
      <AreaLabel area={area} />
      <Choice
        label="Where to search"
        options={FIELDS}
        value={search.field ?? 'any'}
        onChange={(field) => store.set({ search: { ...search, field } })}
      />
    </SliceTable>
  );
}
