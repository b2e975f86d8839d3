// Where the cells of a result lead.
import type { ResultColumn, SqlValue } from '../../../client/sql/types.ts';
import { inHeap } from '../../state/heaps.ts';
import { navigate, openTrace, snapshot } from '../../state/state.ts';
import { withTimeline } from '../../state/timeline.ts';
import { toast } from '../../ui/toast.tsx';

export interface Lead {
  title: string;
  /** Shows it without leaving the tab, where that can be done. */
  reveal?(): void;
  open(): void;
}

const OBJECT_ID = /^(0x[\da-f]+|@\d+)$/;

function revealSlice(id: number, opensIt: boolean): Promise<void> {
  return withTimeline(async (timeline) => {
    const slice = await openTrace().query('tableSlice', { id });
    await timeline.reveal(slice);
    if (opensIt) navigate({ selection: slice, tab: 'selection' });
  });
}

async function openObject(object: string, inRow: SqlValue | undefined): Promise<void> {
  const candidates = typeof inRow === 'number' ? [inRow] : [...(snapshot().summary?.heaps.keys() ?? [])];
  const found = await Promise.allSettled(candidates.map((heap) => openTrace().query('object', { heap, object })));
  const heaps = candidates.filter((_, index) => found[index]?.status === 'fulfilled');
  if (heaps.length === 0) return toast(`There is no object ${object}`);
  if (heaps.length > 1) toast('Several heaps have this id, so the last is shown. Add the column heap to choose');
  navigate({ ...inHeap(heaps.at(-1)), tab: 'objects', object });
}

/** A row as the page of a result has it. */
export type Row = SqlValue[];

export function leadOf(columns: ResultColumn[], row: Row, index: number): Lead | undefined {
  const [column, value] = [columns[index], row[index]];
  const { hasTimeline, summary } = snapshot();
  if (column?.kind === 'sliceId' && typeof value === 'number' && hasTimeline) {
    const [reveal, open] = [() => revealSlice(value, false), () => revealSlice(value, true)];
    return { title: `Open the slice ${value} (${column.name})`, reveal, open };
  }
  if (typeof value === 'string' && OBJECT_ID.test(value) && column?.name !== 'text' && summary?.heaps.length) {
    const heap = row[columns.findIndex(({ name }) => name === 'heap')];
    return { title: `Open the object ${value} (${column?.name})`, open: () => openObject(value, heap) };
  }
  return undefined;
}

export const leadsOf = (columns: ResultColumn[], row: Row) =>
  columns.flatMap((_, index) => leadOf(columns, row, index) ?? []);

/** The row's first slice, or else its time. */
export function revealRow(columns: ResultColumn[], row: Row): void {
  const reveal = leadsOf(columns, row).find((lead) => lead.reveal)?.reveal;
  const [ts, dur, track] = ['ts', 'dur', 'track_id'].map((name) => {
    const value = row[columns.findIndex((column) => column.name === name)];
    return typeof value === 'number' ? value : null;
  });
  if (reveal) reveal();
  else if (typeof ts === 'number' && snapshot().hasTimeline) {
    withTimeline((timeline) => timeline.revealMoment({ timeNs: ts, endNs: dur ? ts + dur : null, track }));
  }
}
