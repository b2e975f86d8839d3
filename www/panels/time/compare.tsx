// Time by name in one file against another.
import { useState } from 'preact/hooks';
import { formatCount, formatDuration, formatPercent, signed } from '../../../client/format.ts';
import type { Summary, TimeDiffRow } from '../../../pkg/tideroot.js';
import { queryRows } from '../../state/queries.ts';
import { state } from '../../state/state.ts';
import { Filter } from '../../ui/controls.tsx';
import { type Column, countColumn, durationColumn, textColumn } from '../../ui/table/columns.ts';
import { Table } from '../../ui/table/table.tsx';
import { choices, choose } from './choices.ts';
import { useSliceFilter } from './slice-filter.tsx';

const timedFiles = ({ files, timeline }: Summary) =>
  (timeline?.files ?? []).map((index) => ({ name: files[index]?.name, index }));

const signedDuration = signed(formatDuration);

const COLUMNS: Column<TimeDiffRow>[] = [
  textColumn('Name', 'name'),
  durationColumn('Total before', 'baseTotalNs', { width: 104 }),
  durationColumn('Total after', 'totalNs', { width: 104 }),
  durationColumn('Δ total', 'totalNsDelta', {
    format: signedDuration,
    width: 92,
    render: (row) => <span class={row.totalNsDelta > 0 ? 'slower' : 'faster'}>{signedDuration(row.totalNsDelta)}</span>,
  }),
  countColumn('Change', 'change', {
    format: signed(formatPercent),
    width: 92,
    render: (row) => (row.baseCount && row.count ? signed(formatPercent)(row.change ?? 0) : row.count ? 'new' : 'gone'),
  }),
  durationColumn('Δ self', 'selfNsDelta', { format: signedDuration, width: 92, hint: 'Where the change itself lies' }),
  countColumn('Count before', 'baseCount', { width: 110 }),
  countColumn('Count after', 'count', { width: 104 }),
  countColumn('Δ count', 'countDelta', { format: signed(formatCount) }),
];

export function ComparePanel() {
  const { summary, area } = state;
  // The tracks of an area may all be one file's, so only its range applies.
  const { sliceFilter, controls } = useSliceFilter(area && { ...area, tracks: null });
  const { filter } = choices();
  const files = summary ? timedFiles(summary) : [];
  const [baseFile, setBaseFile] = useState(files[0]?.index);
  const [file, setFile] = useState(files.at(-1)?.index);
  const picker = (label: string, value: number | undefined, onChange: (file: number) => void) => (
    <label>
      <span class="muted">{label}</span>
      <select class="file" value={value} onChange={({ currentTarget }) => onChange(Number(currentTarget.value))}>
        {files.map(({ name, index }) => (
          <option key={index} value={index}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <Table
      label="Comparison"
      columns={COLUMNS}
      source={queryRows('diffTime', { ...sliceFilter, baseFile, file, filter })}
      order={{ sort: 'totalNsDelta', ascending: false }}
      empty="Neither file has such slices here."
    >
      {controls}
      {picker('Before', baseFile, setBaseFile)}
      {picker('After', file, setFile)}
      <Filter label="Filter by name" value={filter ?? ''} onChange={(filter) => choose({ filter })} />
    </Table>
  );
}
