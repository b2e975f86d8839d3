// Time by name in some runs against others, beside a closer look at the chosen name.
import { formatCount, formatDuration, percentOf, signed } from '../../../../client/format.ts';
import { intervalText, runChangeSentence, runChangeText, verdictText } from '../../../../client/runs.ts';
import type { RunChange, RunsDiffRow, Summary } from '../../../../pkg/tideroot.js';
import { queryRows, useQuery } from '../../../state/queries.ts';
import { type Area, state } from '../../../state/state.ts';
import { Filter } from '../../../ui/controls.tsx';
import { Split } from '../../../ui/split.tsx';
import { useOrder } from '../../../ui/table/choices.ts';
import { type Column, countColumn, durationColumn } from '../../../ui/table/columns.ts';
import { Table } from '../../../ui/table/table.tsx';
import { choices, choose } from '../choices.ts';
import { FoldButton } from '../grouping.tsx';
import { useShownRow } from '../shown-row.ts';
import { useSliceFilter } from '../slice-filter.tsx';
import { nameColumn } from '../unfinished.tsx';
import { RunsOfName } from './details.tsx';
import type { RunSides } from './sides.tsx';
import './runs.css';

const LABEL = 'Runs';
const isCsvOnly = true;

/** Colour is kept for what noise does not explain. */
const ChangeCell = ({ of }: { of: RunChange }) => (
  <span class="run-change" title={runChangeSentence(of)}>
    <span class={of.verdict === 'slower' || of.verdict === 'faster' ? of.verdict : 'muted'}>{runChangeText(of)}</span>
    <span class="muted">{of.verdict === 'noise' ? 'noise' : of.interval ? intervalText(of) : ''}</span>
  </span>
);

function changeColumns(title: string, sort: string, hint: string, of: (row: RunsDiffRow) => RunChange | null) {
  const percent = (share?: number | null) => (typeof share === 'number' ? percentOf(share) : null);
  const render = (row: RunsDiffRow) => [of(row)].map((change) => (change ? <ChangeCell of={change} /> : '–'));
  const columns: Column<RunsDiffRow>[] = [
    { title, sort, hint, width: 184, unit: '%', format: String, value: (row) => percent(of(row)?.change), render },
    { title: `${title}, low`, unit: '%', value: (row) => percent(of(row)?.interval?.[0]), isCsvOnly },
    { title: `${title}, high`, unit: '%', value: (row) => percent(of(row)?.interval?.[1]), isCsvOnly },
    { title: `${title}, verdict`, value: (row) => of(row) && verdictText(of(row) as RunChange), isCsvOnly },
    { title: `${title}, before`, unit: 'ns', value: (row) => of(row)?.beforeNs, isCsvOnly },
    { title: `${title}, after`, unit: 'ns', value: (row) => of(row)?.afterNs, isCsvOnly },
  ];
  return columns;
}

const COLUMNS: Column<RunsDiffRow>[] = [
  nameColumn('Name', (row) => row.unfinished),
  durationColumn('Δ self', 'selfNsDelta', {
    format: signed(formatDuration),
    width: 78,
    hint: 'In the median run, without children: where the change itself lies',
  }),
  ...changeColumns('Self time', 'selfChange', 'Its change, and the 95% interval of that', (row) => row.selfTime),
  ...changeColumns(
    'Median length',
    'lengthChange',
    'Of one slice: its change, and the 95% interval',
    (row) => row.length,
  ),
  countColumn('Δ count', 'countDelta', { format: signed(formatCount), width: 70 }),
];

/** An area stands for the same stretch of each run, counted from the start of the run in which it begins. */
function fromOwnStart({ files }: Summary, { fromNs, toNs }: Area) {
  const zeroNs = Math.max(0, ...files.map(({ startNs }) => (startNs !== null && startNs <= fromNs ? startNs : 0)));
  return { fromNs: fromNs - zeroNs, toNs: toNs - zeroNs };
}

export function RunsComparison({
  summary,
  sides,
  ofSamples,
}: {
  summary: Summary;
  sides: RunSides;
  ofSamples: boolean;
}) {
  const { area } = state;
  const { sliceFilter, controls } = useSliceFilter(area);
  const { filter, fold } = choices();
  const kind = ofSamples ? ('samples' as const) : sliceFilter.kind;
  const runs = { ...sliceFilter, ...(area && fromOwnStart(summary, area)), ...sides, kind, fold };
  const options = { ...runs, filter };
  const [order] = useOrder(LABEL, COLUMNS);
  const name = useShownRow('diffRuns', { ...options, ...order })?.name;
  const { answer } = useQuery('diffRuns', { ...runs, exactName: name, limit: 1 });
  const row = answer?.rows.find((row) => row.name === name);
  return (
    <>
      {answer?.note && <p class="too-few-runs">There are {answer.note}.</p>}
      <Split name="runs" direction="row" share={0.64}>
        <Table
          label={LABEL}
          columns={COLUMNS}
          source={queryRows('diffRuns', options)}
          order={{ sort: 'selfNsDelta', ascending: false }}
          isSelected={(row) => row.name === name}
          onSelect={(row) => choose({ name: row.name, group: undefined })}
          empty={filter ? 'No name here holds that text.' : 'Neither side has such slices here.'}
        >
          {controls}
          {!ofSamples && <FoldButton />}
          <Filter
            label="Filter by name"
            value={filter ?? ''}
            onChange={(filter) => choose({ filter: filter || undefined })}
          />
        </Table>
        {answer && row ? <RunsOfName summary={summary} runs={{ ...runs, kind: answer.kind }} row={row} /> : null}
      </Split>
    </>
  );
}
