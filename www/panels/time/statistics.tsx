// Time by name, beside a closer look at the chosen name.
import { formatPercent } from '../../../client/format.ts';
import type { StatsRow } from '../../../pkg/tideroot.js';
import { queryRows, useQuery } from '../../state/queries.ts';
import { state } from '../../state/state.ts';
import { Filter } from '../../ui/controls.tsx';
import { Split } from '../../ui/split.tsx';
import { type Column, countColumn, durationColumn, textColumn } from '../../ui/table/columns.ts';
import { Table } from '../../ui/table/table.tsx';
import { choices, choose } from './choices.ts';
import { NameDetails } from './name-details.tsx';
import { SaveRange } from './save-range.tsx';
import { useSliceFilter } from './slice-filter.tsx';

function columns(isSampled: boolean): Column<StatsRow>[] {
  const countHint = isSampled ? 'Unbroken runs of samples, not calls' : undefined;
  return [
    textColumn('Name', 'name'),
    countColumn(isSampled ? 'Runs' : 'Count', 'count', { hint: countHint }),
    durationColumn('Total', 'totalNs', { width: 74, hint: 'With children. A name inside itself counts each time' }),
    durationColumn('Self', 'selfNs', { width: 74, hint: 'Without children' }),
    {
      title: 'Self %',
      value: (row) => row.selfShare,
      format: formatPercent,
      share: (row) => row.selfShare,
      width: 64,
      hint: 'Its part of all the time that slices cover',
    },
    durationColumn('Mean', 'meanNs', { width: 74 }),
    durationColumn('Max', 'maxNs', { width: 74 }),
  ];
}

export function StatisticsPanel() {
  const { area } = state;
  const { sliceFilter, controls, isSampled } = useSliceFilter(area);
  const { filter, name: chosen } = choices();
  const options = { ...sliceFilter, filter };
  const largest = useQuery('stats', chosen === undefined ? { ...options, limit: 1 } : null).answer?.rows[0];
  const name = chosen ?? largest?.name;
  return (
    <Split direction="row" share={0.6}>
      <Table
        label="Statistics"
        columns={columns(isSampled)}
        source={queryRows('stats', options)}
        order={{ sort: 'totalNs', ascending: false }}
        isSelected={(row) => row.name === name}
        onSelect={(row) => choose({ name: row.name })}
        onActivate={(row) => choose({ name: row.name, detail: 'slices' })}
        empty={filter ? 'No name here holds that text.' : 'No finished slices lie here.'}
      >
        {controls}
        <Filter label="Filter by name" value={filter ?? ''} onChange={(filter) => choose({ filter })} />
        {isSampled && <span class="muted clipped">Estimated from samples</span>}
        <SaveRange area={area} />
      </Table>
      {name === undefined ? null : (
        <NameDetails sliceFilter={sliceFilter} name={name} onName={(name) => choose({ name })} />
      )}
    </Split>
  );
}
