// The time of an unfinished slice is only a lower bound, and so is any sum that holds one.
import { formatCount, formatDuration, plural } from '../../../client/format.ts';
import type { Column } from '../../ui/table/columns.ts';

export const atLeast = (ns: number, unfinished: number | boolean) => (unfinished ? '≥ ' : '') + formatDuration(ns);

/** A row's name, marked if some of its slices are unfinished. */
export const nameColumn = <Row extends { name: string }>(title: string, count: (row: Row) => number): Column<Row> => ({
  title,
  sort: 'name',
  value: (row) => row.name,
  render: (row) =>
    count(row) === 0 ? (
      row.name
    ) : (
      <span class="marked-name">
        <span class="clipped">{row.name}</span>
        <span
          class="unfinished"
          title={`${plural(count(row), 'slice')} had not ended, and counted to the end of the file`}
        >
          {formatCount(count(row))} unfinished
        </span>
      </span>
    ),
});
