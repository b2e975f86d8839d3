// A result with times as a track.
import { formatCount } from '../../../client/format.ts';
import { cellOf, type ResultColumn } from '../../../client/sql/types.ts';
import { addResultTrack } from '../../state/result-tracks.ts';
import { toast } from '../../ui/toast.tsx';
import type { Finished } from './running.ts';

/** The timeline draws these without levels of detail. */
const MAX_ITEMS = 100_000;
/** Further slices share the last row. */
const MAX_ROWS = 16;
const TITLE_CHARS = 60;

const placeOf = (columns: ResultColumn[], name: string) =>
  columns.findIndex((column) => column.name === name && column.kind === 'number');

export const hasTimes = (columns: ResultColumn[]) => placeOf(columns, 'ts') >= 0;

/** Each goes on the first row that is free at its start. */
function packRows(startsNs: Float64Array, endsNs: Float64Array): Uint8Array {
  const freeAtNs: number[] = [];
  return Uint8Array.from(startsNs, (startNs, index) => {
    const free = freeAtNs.findIndex((atNs) => atNs <= startNs);
    const row = free >= 0 ? free : Math.min(freeAtNs.length, MAX_ROWS - 1);
    freeAtNs[row] = Math.max(freeAtNs[row] ?? -Infinity, endsNs[index] ?? startNs);
    return row;
  });
}

/** A comment in its first line, or else its start. */
const titleOf = (sql: string) =>
  (/^\s*--\s*(.+)/.exec(sql)?.[1] ?? sql.replace(/\s+/g, ' ').trim()).slice(0, TITLE_CHARS);

export async function showAsTrack({ session, sql, result }: Finished): Promise<void> {
  const { columns, total } = result;
  if (total > MAX_ITEMS) return toast(`A track holds ${formatCount(MAX_ITEMS)} rows at most: narrow the query`);
  const [ts, dur, value] = [placeOf(columns, 'ts'), placeOf(columns, 'dur'), placeOf(columns, 'value')];
  const isCounter = value >= 0 && dur < 0;
  const name = [columns.findIndex(({ name }) => name === 'name'), columns.findIndex(({ kind }) => kind === 'other')];
  const sliceId = columns.findIndex(({ kind }) => kind === 'sliceId');
  const all = await session.rows(result, { offset: 0, limit: total });
  const items = all.filter((row) => typeof row[ts] === 'number' && (!isCounter || typeof row[value] === 'number'));
  items.sort((a, b) => Number(a[ts]) - Number(b[ts]) || Number(b[dur] ?? 0) - Number(a[dur] ?? 0));
  const startsNs = Float64Array.from(items, (row) => Number(row[ts]));
  const endsNs = Float64Array.from(items, (row) => Number(row[ts]) + Math.max(0, Number(row[dur]) || 0));
  const rows = packRows(startsNs, endsNs);
  addResultTrack({
    sql,
    title: titleOf(sql),
    startsNs,
    endsNs,
    names: items.map((row) => String(cellOf(row[name.find((index) => index >= 0) ?? -1]) ?? '')),
    rows,
    rowCount: rows.reduce((count, row) => Math.max(count, row + 1), 1),
    values: isCounter ? Float64Array.from(items, (row) => Number(row[value])) : null,
    sliceIds: Float64Array.from(items, (row) => Number(row[sliceId] ?? Number.NaN)),
  });
}
