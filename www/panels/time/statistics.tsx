// Time by name, beside a closer look at the chosen name.
import type { StatsRow } from '../../../pkg/tideroot.js';
import { queryRows } from '../../state/queries.ts';
import { state } from '../../state/state.ts';
import { Filter } from '../../ui/controls.tsx';
import { Split } from '../../ui/split.tsx';
import { type Column, countColumn, durationColumn, percentColumn } from '../../ui/table/columns.ts';
import { Table } from '../../ui/table/table.tsx';
import { choices, choose } from './choices.ts';
import { NameDetails } from './name-details.tsx';
import { SaveRange } from './save-range.tsx';
import { useShownName } from './shown-name.ts';
import { useSliceFilter } from './slice-filter.tsx';
import { nameColumn } from './unfinished.tsx';

const COLUMNS: Column<StatsRow>[] = [
  nameColumn('Name', (row) => row.unfinished),
  countColumn('Count', 'count'),
  durationColumn('Total', 'totalNs', { width: 74, hint: 'With children. Recursion counts once' }),
  durationColumn('Self', 'selfNs', { width: 74, hint: 'Without children' }),
  percentColumn('Self %', 'selfShare', {
    share: (row) => row.selfShare,
    hint: 'Its part of all the time that slices cover',
  }),
  durationColumn('Mean', 'meanNs', { width: 74 }),
  durationColumn('Max', 'maxNs', { width: 74 }),
  durationColumn('Sum', 'sumNs', { isCsvOnly: true }),
  countColumn('Unfinished', 'unfinished', { isCsvOnly: true }),
];

export function StatisticsPanel() {
  const { area } = state;
  const { sliceFilter, controls } = useSliceFilter(area);
  const { filter, statisticsOrder } = choices();
  const options = { ...sliceFilter, filter };
  const name = useShownName('stats', { ...options, ...statisticsOrder });
  return (
    <Split direction="row" share={0.6}>
      <Table
        label="Statistics"
        columns={COLUMNS}
        source={queryRows('stats', options)}
        order={{ sort: 'totalNs', ascending: false }}
        sorting={[statisticsOrder, (statisticsOrder) => choose({ statisticsOrder })]}
        isSelected={(row) => row.name === name}
        onSelect={(row) => choose({ name: row.name })}
        onActivate={(row) => choose({ name: row.name, detail: 'slices' })}
        empty={filter ? 'No name here holds that text.' : 'No slices lie here.'}
      >
        {controls}
        <Filter label="Filter by name" value={filter ?? ''} onChange={(filter) => choose({ filter })} />
        <SaveRange area={area} />
      </Table>
      {name === undefined ? null : <NameDetails sliceFilter={sliceFilter} name={name} />}
    </Split>
  );
}
