// Time by name in one file against another, beside a closer look at the chosen name in either.
import type { Options } from '../../../client/commands.ts';
import { formatCount, formatDuration, formatPercent, plural, signed } from '../../../client/format.ts';
import type { Summary, TimeDiffRow } from '../../../pkg/tideroot.js';
import { comparedFiles, fileTitles } from '../../state/files.ts';
import { queryRows, useQuery } from '../../state/queries.ts';
import { navigate, state } from '../../state/state.ts';
import { Choice, Filter } from '../../ui/controls.tsx';
import { IconButton } from '../../ui/icon.tsx';
import { Split } from '../../ui/split.tsx';
import { type Column, countColumn, durationColumn, percentColumn } from '../../ui/table/columns.ts';
import { Table } from '../../ui/table/table.tsx';
import { choices, choose, type Side } from './choices.ts';
import { NameDetails } from './name-details.tsx';
import { useShownName } from './shown-name.ts';
import { useSliceFilter } from './slice-filter.tsx';
import { atLeast, nameColumn } from './unfinished.tsx';

const SIDES: [Side, string][] = [
  ['before', 'Before'],
  ['after', 'After'],
];

const signedDuration = signed(formatDuration);
const isCsvOnly = true;

const toneOf = (changeNs: number) => (changeNs === 0 ? undefined : changeNs > 0 ? 'slower' : 'faster');

function changeText({ baseCount, count, selfChange }: TimeDiffRow): string {
  if (!baseCount || !count) return count ? 'new' : 'gone';
  return selfChange === null ? '–' : signed(formatPercent)(selfChange);
}

const COLUMNS: Column<TimeDiffRow>[] = [
  nameColumn('Name', (row) => row.baseUnfinished + row.unfinished),
  durationColumn('Self before', 'baseSelfNs', { width: 86 }),
  durationColumn('Self after', 'selfNs', { width: 80 }),
  durationColumn('Δ self', 'selfNsDelta', {
    format: signedDuration,
    width: 78,
    hint: 'Without children: where the change itself lies',
    render: (row) => <span class={toneOf(row.selfNsDelta)}>{signedDuration(row.selfNsDelta)}</span>,
  }),
  percentColumn('Change', 'selfChange', {
    sort: 'selfChange',
    width: 84,
    hint: 'Of its self time',
    render: changeText,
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

function FilePickers({ summary }: { summary: Summary }) {
  const [titles, compared] = [fileTitles(summary), comparedFiles(state)];
  const isCompared = (file: number) => file === compared.before || file === compared.after;
  const swap = () => navigate({ compared: { before: compared.after, after: compared.before } });
  const [before, after] = SIDES.map(([side, label]) => (
    <label key={side}>
      <span class="muted">{label}</span>
      <select
        class="file"
        title={titles[compared[side]]}
        value={compared[side]}
        onChange={({ currentTarget }) => {
          const file = Number(currentTarget.value);
          if (isCompared(file)) swap();
          else navigate({ compared: { ...compared, [side]: file } });
        }}
      >
        {summary.timeline?.filesByAge.map((file) => (
          <option key={file} value={file}>
            {titles[file]}
          </option>
        ))}
      </select>
    </label>
  ));
  const others = titles.filter((_, file) => !isCompared(file));
  return (
    <>
      {before}
      <IconButton icon="swap" label="Swap the two files" onClick={swap} />
      {after}
      {others.length > 0 && (
        <span class="muted clipped left-out" title={others.join('\n')}>
          {plural(others.length, 'file')} left out: {others.join(', ')}
        </span>
      )}
    </>
  );
}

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
          label="File"
          options={SIDES.filter(([offered]) => offered === (only ?? offered))}
          value={side}
          onChange={(side) => choose({ side })}
        />
        <span class="muted clipped" title={figures}>
          {figures}
        </span>
      </div>
      <NameDetails sliceFilter={answer[side]} name={row.name} />
    </>
  );
}

function Comparison({ summary }: { summary: Summary }) {
  const { sliceFilter, controls } = useSliceFilter(state.area);
  const { filter, comparisonOrder } = choices();
  const { before, after } = comparedFiles(state);
  const options = { ...sliceFilter, baseFile: before, file: after, filter };
  const name = useShownName('diffTime', { ...options, ...comparisonOrder });
  return (
    <>
      <div class="toolbar compared-files">
        <FilePickers summary={summary} />
      </div>
      <Split direction="row" share={0.63}>
        <Table
          label="Comparison"
          columns={COLUMNS}
          source={queryRows('diffTime', options)}
          order={{ sort: 'selfNsDelta', ascending: false }}
          sorting={[comparisonOrder, (comparisonOrder) => choose({ comparisonOrder })]}
          isSelected={(row) => row.name === name}
          onSelect={(row) => choose({ name: row.name })}
          onActivate={(row) => choose({ name: row.name, detail: 'slices' })}
          empty={filter ? 'No name here holds that text.' : 'Neither file has such slices here.'}
        >
          {controls}
          <Filter label="Filter by name" value={filter ?? ''} onChange={(filter) => choose({ filter })} />
        </Table>
        {name === undefined ? null : <ChangeDetails options={options} name={name} />}
      </Split>
    </>
  );
}

export const ComparePanel = () => state.summary && <Comparison summary={state.summary} />;
