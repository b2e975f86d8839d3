import type { ComponentChildren } from 'preact';
import type { CsvValue } from '../../../client/csv.ts';
import { formatBytes, formatCount, formatDuration, formatPercent, percentOf } from '../../../client/format.ts';

export interface Column<Row> {
  title: string;
  /** What goes into CSV, and is shown unless there is a `format` or `render`. */
  value(row: Row): CsvValue;
  /** Makes it a column of numbers. */
  format?(value: number): string;
  render?(row: Row): ComponentChildren;
  /** The unit of `value`, for the CSV heading. */
  unit?: string;
  /** The `sort` option that orders by this column. */
  sort?: string;
  /** In pixels. Columns without one share the rest. */
  width?: number;
  /** Draws a bar behind the cell, from 0 to 1. */
  share?(row: Row): number;
  hint?: string;
  /** For a figure that the table shows in some other way. */
  isCsvOnly?: boolean;
}

type Field<Row, T> = { [K in keyof Row]: Row[K] extends T ? K : never }[keyof Row] & string;

/** A column that shows one field and sorts by its name; `{ sort: undefined }` turns that off. */
const ofField =
  <T extends CsvValue>(kind: Partial<Column<unknown>>) =>
  <Row>(title: string, field: Field<Row, T>, more?: Partial<Column<Row>>): Column<Row> => ({
    title,
    value: (row) => row[field] as CsvValue,
    sort: field,
    ...kind,
    ...more,
  });

export const textColumn = ofField<string | null>({});
export const countColumn = ofField<number | null>({ format: formatCount, width: 84 });
export const durationColumn = ofField<number | null>({ format: formatDuration, unit: 'ns', width: 84 });
export const bytesColumn = ofField<number | null>({ format: formatBytes, unit: 'bytes', width: 90 });

/** A field that is a share, from 0 to 1. CSV has it as it is shown, in percent. */
export const percentColumn = <Row>(
  title: string,
  field: Field<Row, number | null>,
  more?: Partial<Column<Row>>,
): Column<Row> => ({
  title,
  value: (row) => (row[field] === null ? null : percentOf(row[field] as number)),
  format: (percent) => formatPercent(percent / 100),
  unit: '%',
  width: 64,
  ...more,
});
