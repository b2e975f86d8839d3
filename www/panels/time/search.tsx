// The hits of the header's search.
import type { PatternField } from '../../../pkg/tideroot.js';
import { state, update } from '../../state/state.ts';
import { Choice } from '../../ui/controls.tsx';
import { AreaChip } from './area-chip.tsx';
import { lastHit } from './choices.ts';
import { SLICE_COLUMNS, SliceTable } from './slice-table.tsx';

const FIELDS: [PatternField, string][] = [
  ['any', 'Anywhere'],
  ['name', 'Name'],
  ['category', 'Category'],
  ['args', 'Arguments'],
];

export function SearchPanel() {
  const { area, search } = state;
  const hit = lastHit.about({ ...area, ...search }).value;
  const { name, category, excerpt, process, track, start, duration } = SLICE_COLUMNS;
  return (
    <SliceTable
      label="Hits"
      columns={[name, category, excerpt, process, { ...track, width: 160 }, start, duration]}
      command="search"
      options={{ ...area, ...search, order: 'start' }}
      cursorAt={hit?.index}
      empty={`Nothing in ${area ? 'the selected area' : 'the trace'} matches.`}
    >
      <AreaChip area={area} />
      <Choice
        label="Where to search"
        options={FIELDS}
        value={search.field ?? 'any'}
        onChange={(field) => update({ search: { ...search, field } })}
      />
    </SliceTable>
  );
}
