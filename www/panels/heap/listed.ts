// Tables whose rows lead to objects.
import { useState } from 'preact/hooks';
import type { Answer, Command, Exact } from '../../../client/commands.ts';
import type { ObjectsQuery, Rows } from '../../../pkg/tideroot.js';
import { queryRows, type RowOf } from '../../state/queries.ts';
import { canonicalJson, type Kept, useKept } from '../../ui/kept.ts';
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

type Selecting = Pick<ObjectsQuery, 'select'>;

/** For a table whose rows stand for objects: those of the chosen row, else of `first`, and the props that choose one. */
export function useChosenRow<Chosen extends Selecting['select']>(
  kept: Kept<Chosen | null>,
  first: Selecting | undefined,
) {
  const [chosen, setChosen] = useKept(kept, useHeap());
  const selection = chosen ?? first?.select ?? undefined;
  const choosing = {
    isSelected: (row: Selecting) => canonicalJson(row.select) === canonicalJson(selection),
    onSelect(row: Selecting, _: boolean, byKey: boolean) {
      setChosen(row.select as Chosen);
      select({ object: null }, byKey);
    },
  };
  return [selection, choosing] as const;
}
