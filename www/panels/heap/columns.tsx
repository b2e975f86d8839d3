import { formatBytes } from '../../../client/format.ts';
import type { HeapSummary, ObjectRow } from '../../../pkg/tideroot.js';
import { bytesColumn, type Column } from '../../ui/table/columns.ts';
import { ObjectName, objectText, Traits } from './names.tsx';

export const SIZE_WIDTH = 80;

/** No column at all where the heap has no retained sizes. Its bar is the share of the whole heap. */
export function retainedColumns<Row>(
  heap: HeapSummary | undefined,
  bytesOf: (row: Row) => number | null | undefined,
  sort?: string,
): Column<Row>[] {
  if (!heap?.hasRetainedSizes) return [];
  return [
    {
      title: 'Retained',
      format: formatBytes,
      unit: 'bytes',
      width: SIZE_WIDTH + 6,
      hint: 'What would be freed with it',
      sort,
      value: (row) => bytesOf(row) ?? null,
      render: (row) => typeof bytesOf(row) === 'number' && formatBytes(bytesOf(row) ?? 0),
      share: (row) => (bytesOf(row) ?? 0) / heap.bytes,
    },
  ];
}

export const shallowColumn = <Row extends { shallowBytes: number }>(sort?: string) =>
  bytesColumn<{ shallowBytes: number }>('Shallow', 'shallowBytes', {
    width: SIZE_WIDTH,
    hint: 'Its own size',
    sort,
  }) as Column<Row>;

export const byWeight = (heap: HeapSummary | undefined) => ({
  sort: heap?.hasRetainedSizes ? 'retainedBytes' : 'shallowBytes',
  ascending: false,
});

/** `listedType` is not repeated in each row. */
export const objectColumn = (listedType?: string, short?: boolean): Column<ObjectRow> => ({
  title: 'Object',
  sort: listedType ? 'id' : 'type',
  value: (row) => [objectText(row), row.flag, row.text].filter(Boolean).join(' '),
  render: (row) => (
    <span class="cell">
      {row.type !== listedType ? <ObjectName object={row} short={short} /> : <span class="mono">{row.id}</span>}{' '}
      <Traits object={row} />
    </span>
  ),
});
