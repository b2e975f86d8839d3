// A list of single slices. Choosing one brings it on screen.
import type { ComponentChildren } from 'preact';
import type { Options } from '../../../client/commands.ts';
import type { SliceOrder, SliceRef, SliceRow } from '../../../pkg/tideroot.js';
import { formatMoment } from '../../state/files.ts';
import { queryRows } from '../../state/queries.ts';
import { navigate, snapshot, state, update } from '../../state/state.ts';
import { withTimeline } from '../../state/timeline.ts';
import { type Column, durationColumn, textColumn } from '../../ui/table/columns.ts';
import type { Order, RowSource } from '../../ui/table/rows.ts';
import { Table } from '../../ui/table/table.tsx';
import { atLeast } from './unfinished.tsx';

const START_WIDTHS = { relative: 124, absolute: 190, wall: 246 };

const unsorted = { sort: undefined };

export const SLICE_COLUMNS = {
  name: textColumn<SliceRow>('Name', 'name', unsorted),
  category: textColumn<SliceRow>('Category', 'category', { ...unsorted, width: 130 }),
  excerpt: { title: 'Arguments', value: (row: SliceRow) => row.excerpt ?? '' },
  process: textColumn<SliceRow>('Process', 'process', { ...unsorted, width: 160 }),
  track: textColumn<SliceRow>('Track', 'track', unsorted),
  get start() {
    return durationColumn<SliceRow>('Start', 'startNs', {
      width: START_WIDTHS[state.clock ?? 'relative'],
      render: (row) => formatMoment(row.startNs, row.file),
    });
  },
  duration: durationColumn<SliceRow>('Duration', 'durationNs', {
    width: 92,
    render: (row) => (row.instant ? 'instant' : atLeast(row.durationNs, row.unfinished)),
  }),
  self: durationColumn<SliceRow>('Self', 'selfNs', { ...unsorted, width: 74 }),
};

const MOMENT_COLUMN: Column<SliceRow> = {
  title: 'Time',
  value: (row) => formatMoment(row.startNs, row.file),
  isCsvOnly: true,
};

export const refOf = ({ trackId, lane, ordinal }: SliceRow): SliceRef => ({ track: trackId, lane, ordinal });

export const isSlice = (row: SliceRow, slice: SliceRef | null) =>
  row.trackId === slice?.track && row.lane === slice.lane && row.ordinal === slice.ordinal;

function orderOf({ sort, ascending }: Partial<Order>): SliceOrder | undefined {
  if (sort === 'durationNs') return ascending ? 'shortest' : 'longest';
  return sort ? (ascending ? 'start' : 'latest') : undefined;
}

interface Props<C extends 'slices' | 'search'> {
  label: string;
  columns: Column<SliceRow>[];
  command: C;
  options: Options<C> & { order: 'start' | 'longest' };
  empty?: string;
  cursorAt?: number;
  children: ComponentChildren;
}

export function SliceTable<C extends 'slices' | 'search'>({ command, options, ...table }: Props<C>) {
  const { selection } = state;
  const rowsBy = (order?: SliceOrder) =>
    queryRows(command as 'slices', { ...options, order: order ?? options.order } as Options<'slices'>);
  const source: RowSource<SliceRow> = {
    key: rowsBy().key,
    fetch: ({ offset, limit, ...order }, control) => rowsBy(orderOf(order)).fetch({ offset, limit }, control),
  };
  return (
    <Table
      {...table}
      columns={state.clock ? [...table.columns, MOMENT_COLUMN] : table.columns}
      source={source}
      order={
        options.order === 'start' ? { sort: 'startNs', ascending: true } : { sort: 'durationNs', ascending: false }
      }
      isSelected={(row) => isSlice(row, selection)}
      onSelect={(row) => showSlice(row)}
      onActivate={(row) => navigate({ selection: refOf(row), tab: 'selection' })}
    />
  );
}

/** Without a chosen tab the first one is open, and that would become the selection's own. */
export function showSlice(row: SliceRow) {
  update({ tab: snapshot().tab ?? 'stats' });
  return withTimeline((timeline) => timeline.reveal(refOf(row)));
}
