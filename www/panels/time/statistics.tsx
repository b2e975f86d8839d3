// Time by name, or by name and group, beside a closer look at the chosen row.
import type { StatsRow } from '../../../pkg/tideroot.js';
import { queryRows } from '../../state/queries.ts';
import { state } from '../../state/state.ts';
import { Filter } from '../../ui/controls.tsx';
import { Split } from '../../ui/split.tsx';
import { useOrder } from '../../ui/table/choices.ts';
import { type Column, countColumn, durationColumn, percentColumn } from '../../ui/table/columns.ts';
import { Table } from '../../ui/table/table.tsx';
import { choices, choose } from './choices.ts';
import { useGrouping } from './grouping.tsx';
import { NameDetails } from './name-details.tsx';
import { SaveRange } from './save-range.tsx';
import { useShownRow } from './shown-row.ts';
import { useSliceFilter } from './slice-filter.tsx';
import { nameColumn } from './unfinished.tsx';

const LABEL = 'Statistics';

/** Of a column of durations. */
const width = 74;

/** Percentiles take the room of the mean and the share. */
function columnsOf(hasPercentiles: boolean, groupTitle: string | undefined): Column<StatsRow>[] {
  const group = (title: string): Column<StatsRow> => ({
    title,
    sort: 'group',
    value: (row) => row.group,
    render: (row) => row.group ?? <span class="muted">(none)</span>,
  });
  const percentile = (title: 'p50' | 'p95' | 'p99') =>
    durationColumn<Required<StatsRow>>(title, `${title}Ns`, { width }) as Column<StatsRow>;
  return [
    nameColumn('Name', (row) => row.unfinished),
    ...(groupTitle === undefined ? [] : [group(groupTitle)]),
    countColumn('Count', 'count', hasPercentiles ? { width } : {}),
    durationColumn('Total', 'totalNs', { width, hint: 'With children. Recursion counts once' }),
    durationColumn('Self', 'selfNs', { width, hint: 'Without children' }),
    percentColumn('Self %', 'selfShare', {
      share: (row) => row.selfShare,
      hint: 'Its part of all the time that slices cover',
      isCsvOnly: hasPercentiles,
    }),
    durationColumn('Mean', 'meanNs', { width, isCsvOnly: hasPercentiles }),
    ...(hasPercentiles ? (['p50', 'p95', 'p99'] as const).map(percentile) : []),
    durationColumn('Max', 'maxNs', { width }),
    durationColumn('Sum', 'sumNs', { isCsvOnly: true }),
    countColumn('Unfinished', 'unfinished', { isCsvOnly: true }),
  ];
}

export function StatisticsPanel() {
  const { area } = state;
  const { sliceFilter, controls } = useSliceFilter(area);
  const { by, narrowing, groupTitle, controls: groupControls } = useGrouping(sliceFilter);
  const { filter } = choices();
  const [options, columns] = [{ ...sliceFilter, ...narrowing, by, filter }, columnsOf(by !== undefined, groupTitle)];
  const [order] = useOrder(LABEL, columns);
  const shown = useShownRow('stats', { ...options, ...order });
  const where = by && groupTitle !== undefined ? { key: by, value: shown?.group ?? null } : undefined;
  const chosen = ({ name, group }: StatsRow) => ({
    name,
    group: group === undefined ? undefined : ([group] as [string | null]),
  });
  const lacking = narrowing.search
    ? 'The search finds none of these slices.'
    : by?.startsWith('args.') && 'No slice here has that argument.';
  return (
    <Split name="statistics" direction="row" share={by ? 0.68 : 0.6}>
      <Table
        label={LABEL}
        columns={columns}
        source={queryRows('stats', options)}
        order={{ sort: 'totalNs', ascending: false }}
        isSelected={(row) => row.name === shown?.name && (!where || row.group === where.value)}
        onSelect={(row) => choose(chosen(row))}
        onActivate={(row) => choose({ ...chosen(row), detail: 'slices' })}
        empty={filter ? 'No name here holds that text.' : lacking || 'No slices lie here.'}
      >
        {controls}
        {groupControls}
        <Filter
          label="Filter by name"
          value={filter ?? ''}
          onChange={(filter) => choose({ filter: filter || undefined })}
        />
        <SaveRange area={area} />
      </Table>
      {shown ? <NameDetails sliceFilter={{ ...sliceFilter, ...narrowing, where }} name={shown.name} /> : null}
    </Split>
  );
}
