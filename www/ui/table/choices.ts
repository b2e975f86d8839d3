// What the user chose in each table, by the table's label.
import { is, kept, useKept, useKeptAbout } from '../kept.ts';
import type { Column } from './columns.ts';
import type { Order } from './rows.ts';

export const WIDTHS = { least: 36, most: 2000 };

const orders = kept('table.sort', undefined, is.optional(is.tuple(is.name, is.oneOf('up', 'down'))));
const widths = kept('table.widths', [], is.list(is.tuple(is.name, is.between(WIDTHS.least, WIDTHS.most))));
const firstRows = kept('table.top', 0, is.index);
const cursors = kept('table.row', null, is.nullable(is.index));

const scopeOf = (label: string) => label.toLowerCase().replace(/\W+/g, '-');

/** The order that the user chose, if one of these columns has it. */
export function useOrder<Row>(label: string, columns: Column<Row>[]): [Order | undefined, (order: Order) => void] {
  const [chosen, choose] = useKept(orders, scopeOf(label));
  const fits = chosen && columns.some(({ sort }) => sort === chosen[0]);
  return [
    fits ? { sort: chosen[0], ascending: chosen[1] === 'up' } : undefined,
    ({ sort, ascending }) => choose([sort, ascending ? 'up' : 'down']),
  ];
}

export function forgetOrder(label: string): void {
  orders(scopeOf(label)).value = undefined;
}

/** The columns that are shown, as wide as the user made them. No width gives a column its own back. */
export function useWidths<Row>(label: string, columns: Column<Row>[]) {
  const [chosen, choose] = useKept(widths, scopeOf(label));
  const byTitle = new Map(chosen);
  const sized = columns
    .filter((column) => !column.isCsvOnly)
    .map((column) => ({ ...column, width: column.width && (byTitle.get(column.title) ?? column.width) }));
  const resize = (title: string, width?: number) => {
    if (width === undefined) byTitle.delete(title);
    else byTitle.set(title, Math.round(Math.min(WIDTHS.most, Math.max(WIDTHS.least, width))));
    choose([...byTitle]);
  };
  return [sized, resize] as const;
}

/** The row at the top and the row under the cursor, which last while `list` stays the same. */
export const useFirstRow = (label: string, list: unknown) => useKeptAbout(firstRows, list, scopeOf(label));
export const useCursor = (label: string, list: unknown) => useKeptAbout(cursors, list, scopeOf(label));
