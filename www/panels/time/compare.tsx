// Time by name in one file or range against another, beside a closer look at the chosen name in either.
import type { ComponentChildren } from 'preact';
import type { Options } from '../../../client/commands.ts';
import { formatCount, formatDuration, signed } from '../../../client/format.ts';
import type { TimeDiffRow } from '../../../pkg/tideroot.js';
import { analyse } from '../../state/analysis.ts';
import { queryRows, useQuery } from '../../state/queries.ts';
import { state } from '../../state/state.ts';
import { Choice, Filter } from '../../ui/controls.tsx';
import { Split } from '../../ui/split.tsx';
import { Status } from '../../ui/status.tsx';
import { useOrder } from '../../ui/table/choices.ts';
import { type Column, countColumn, durationColumn, percentColumn } from '../../ui/table/columns.ts';
import { Table } from '../../ui/table/table.tsx';
import { choices, choose } from './choices.ts';
import { Change, changeText, SIDES, type Sides } from './comparing.tsx';
import { SliceFlame } from './flame.tsx';
import { FoldButton } from './grouping.tsx';
import { NameDetails } from './name-details.tsx';
import { useShownRow } from './shown-row.ts';
import { useSliceFilter } from './slice-filter.tsx';
import { atLeast, nameColumn } from './unfinished.tsx';

const signedDuration = signed(formatDuration);
const isCsvOnly = true;
const LABEL = 'Comparison';

const COLUMNS: Column<TimeDiffRow>[] = [
  nameColumn('Name', (row) => row.baseUnfinished + row.unfinished),
  durationColumn('Self before', 'baseSelfNs', { width: 86 }),
  durationColumn('Self after', 'selfNs', { width: 80 }),
  durationColumn('Δ self', 'selfNsDelta', {
    format: signedDuration,
    width: 78,
    hint: 'Without children: where the change itself lies',
    render: (row) => <Change of={row.selfNsDelta} format={formatDuration} />,
  }),
  percentColumn('Change', 'selfChange', {
    sort: 'selfChange',
    width: 84,
    hint: 'Of its self time',
    render: (row) => changeText(row.baseSelfNs, row.selfNs),
  }),
  durationColumn('Δ total', 'totalNsDelta', { format: signedDuration, width: 78, hint: 'With children' }),
  countColumn('Δ count', 'countDelta', { format: signed(formatCount), width: 74 }),
  durationColumn('Total before', 'baseTotalNs', { isCsvOnly }),
  durationColumn('Total after', 'totalNs', { isCsvOnly }),
  countColumn('Count before', 'baseCount', { isCsvOnly }),
  countColumn('Count after', 'count', { isCsvOnly }),
  countColumn('Unfinished before', 'baseUnfinished', { isCsvOnly }),
  countColumn('Unfinished after', 'unfinished', { isCsvOnly }),
];

function ChangeDetails({ options, name }: { options: Options<'diffTime'>; name: string }) {
  const { answer } = useQuery('diffTime', { ...options, exactName: name });
  const row = answer?.rows[0];
  if (!answer || !row) return null;
  const only = row.count === 0 ? 'before' : row.baseCount === 0 ? 'after' : undefined;
  const side = only ?? choices().side ?? 'after';
  const figures =
    `Count ${formatCount(row.baseCount)} → ${formatCount(row.count)} · ` +
    `Total ${atLeast(row.baseTotalNs, row.baseUnfinished)} → ${atLeast(row.totalNs, row.unfinished)}`;
  return (
    <>
      <div class="toolbar">
        <Choice
          label="Side"
          options={SIDES.filter(([offered]) => offered === (only ?? offered))}
          value={side}
          onChange={(side) => choose({ side })}
        />
        <span class="muted clipped" title={figures}>
          {figures}
        </span>
      </div>
      <NameDetails sliceFilter={{ ...answer[side], fold: options.fold }} name={row.name} />
    </>
  );
}

export function SliceComparison({ sides }: { sides: Sides }) {
  const { sliceFilter, controls } = useSliceFilter(state.area);
  const View = state.analysis.asGraph ? ChangeGraph : ChangeTable;
  const scope = { ...sliceFilter, ...sides };
  return <View scope={scope}>{controls}</View>;
}

function ChangeGraph({ scope, children }: { scope: Options<'diffTime'>; children: ComponentChildren }) {
  const asked = useQuery('diffTime', { ...scope, limit: 0 });
  const { answer } = asked;
  if (asked.error) return <Status of={asked} />;
  return (
    <SliceFlame
      scope={answer ? { ...answer.after, base: answer.before, shares: scope.shares } : null}
      onLead={() => analyse({ asGraph: false })}
    >
      {children}
    </SliceFlame>
  );
}

function ChangeTable({ scope, children }: { scope: Options<'diffTime'>; children: ComponentChildren }) {
  const { filter, fold } = choices();
  const options = { ...scope, filter, fold };
  const [order] = useOrder(LABEL, COLUMNS);
  const name = useShownRow('diffTime', { ...options, ...order })?.name;
  return (
    <Split name="comparison" direction="row" share={0.63}>
      <Table
        label={LABEL}
        columns={COLUMNS}
        source={queryRows('diffTime', options)}
        order={{ sort: 'selfNsDelta', ascending: false }}
        isSelected={(row) => row.name === name}
        onSelect={(row) => choose({ name: row.name, group: undefined })}
        onActivate={(row) => choose({ name: row.name, group: undefined, detail: 'slices' })}
        empty={filter ? 'No name here holds that text.' : 'Neither side has such slices here.'}
      >
        {children}
        <FoldButton />
        <Filter
          label="Filter by name"
          value={filter ?? ''}
          onChange={(filter) => choose({ filter: filter || undefined })}
        />
      </Table>
      {name === undefined ? null : <ChangeDetails options={options} name={name} />}
    </Split>
  );
}
