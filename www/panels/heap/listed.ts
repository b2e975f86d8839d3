// Tables whose rows lead to objects.
import { useState } from 'preact/hooks';
import type { Answer, Command, Exact } from '../../../client/commands.ts';
import type { ObjectsQuery, Rows } from '../../../pkg/tideroot.js';
import { type Kept, useKept } from '../../state/kept.ts';
import { queryRows, type RowOf } from '../../state/queries.ts';
import type { RowSource } from '../../ui/table/rows.ts';
import { select, useHeap } from './choice.ts';

/** Passes a table's rows on, and keeps the latest answer for their first page, so that it is not asked for twice. */
export function useFirstPage<Row>(source: RowSource<Row>): [RowSource<Row>, Rows<Row>?] {
  const [first, setFirst] = useState<Rows<Row>>();
  const fetch: typeof source.fetch = async (page, control) => {
    const answer = await source.fetch(page, control);
    if (page.offset === 0) setFirst(answer);
    return answer;
  };
  return [{ ...source, fetch }, first];
}

export const useListed = <C extends Command, O>(command: C, options: Exact<C, O>) =>
  useFirstPage(queryRows(command, options)) as [RowSource<RowOf<C>>, Answer<C>?];

/** For a table whose rows stand for objects: the chosen row, else `first`, and the table's props that choose one. */
export function useChosenRow<Row extends Pick<ObjectsQuery, 'select'>>(kept: Kept<Row | null>, first: Row | undefined) {
  const [chosen, setChosen] = useKept(kept, useHeap());
  const row = chosen ?? first;
  const choosing = {
    isSelected: (other: Row) => JSON.stringify(other.select) === JSON.stringify(row?.select),
    onSelect(other: Row, _: boolean, byKey: boolean) {
      setChosen(other);
      select({ object: null }, byKey);
    },
  };
  return [row, choosing] as const;
}
