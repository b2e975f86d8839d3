// The rows of a result.
import type { ComponentChildren } from 'preact';
import { formatBytes, formatDuration, formatTime } from '../../../client/format.ts';
import { cellOf, type ResultColumn } from '../../../client/sql/types.ts';
import { state } from '../../state/state.ts';
import type { Column } from '../../ui/table/columns.ts';
import type { RowSource } from '../../ui/table/rows.ts';
import { Table } from '../../ui/table/table.tsx';
import { toastFailure } from '../../ui/toast.tsx';
import { leadOf, leadsOf, type Row, revealRow } from './leads.ts';
import { type Finished, RESULT_LABEL } from './running.ts';
import { hasTimes, showAsTrack } from './track.ts';

const CHARACTER_PIXELS = 7;
const [LEAST_NUMBER_PIXELS, HEADING_PIXELS] = [88, 32];

const numbers = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 16 });
const fractions = new Intl.NumberFormat('en-US', {
  maximumFractionDigits: 3,
  maximumSignificantDigits: 4,
  roundingPriority: 'morePrecision',
});

/** A column's name tells its unit. The exact number is in the cell's tooltip, and in CSV. */
function formatOf({ name, kind }: ResultColumn): Column<Row>['format'] {
  if (kind === 'other') return undefined;
  if (kind === 'sliceId' || /^(.*_)?(id|pid|tid)$/.test(name)) return String;
  if (name === 'ts') return formatTime;
  if (/^(dur|self|.*_ns)$/.test(name)) return formatDuration;
  if (/^(shallow|retained|(.*_)?bytes)$/.test(name)) return formatBytes;
  return (value) => (Number.isInteger(value) ? numbers : fractions).format(value);
}

function shownColumn(columns: ResultColumn[], column: ResultColumn, index: number): Column<Row> {
  const format = formatOf(column);
  const numberWidth = Math.max(LEAST_NUMBER_PIXELS, column.name.length * CHARACTER_PIXELS + HEADING_PIXELS);
  return {
    title: column.name,
    sort: column.name,
    value: (row) => cellOf(row[index]),
    format,
    width: format && numberWidth + (format === formatTime ? HEADING_PIXELS : 0),
    render(row) {
      const [value, lead] = [cellOf(row[index]), leadOf(columns, row, index)];
      if (value === null) return <span class="muted">NULL</span>;
      const text = typeof value === 'number' && format ? format(value) : String(value);
      if (!lead) return text;
      const follow = (event: Event) => {
        event.stopPropagation();
        (lead.reveal ?? lead.open)();
      };
      return (
        <button type="button" class="link" tabIndex={-1} onClick={follow}>
          {text}
        </button>
      );
    },
  };
}

export function Result({ children, ...finished }: Finished & { children: ComponentChildren }) {
  const { session, sql, result } = finished;
  const { columns, total } = result;
  const source: RowSource<Row> = {
    key: sql,
    fetch: async (page, { signal }) => ({ total, rows: await session.rows(result, page, signal) }),
  };
  return (
    <Table
      label={RESULT_LABEL}
      columns={columns.map((column, index) => shownColumn(columns, column, index))}
      source={source}
      empty="The query gave no rows."
      onSelect={(row, byUser) => byUser && revealRow(columns, row)}
      onActivate={(row) => leadsOf(columns, row)[0]?.open()}
      menuOf={(row) => leadsOf(columns, row).map(({ title, open }) => ({ title, run: open }))}
    >
      {state.hasTimeline && hasTimes(columns) && total > 0 && (
        <button type="button" onClick={() => showAsTrack(finished).catch(toastFailure)}>
          Show as track
        </button>
      )}
      {children}
    </Table>
  );
}
