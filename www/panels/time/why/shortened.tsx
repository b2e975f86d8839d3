import type { ComponentChildren } from 'preact';
import { formatCount } from '../../../../client/format.ts';
import { is, kept, useKept } from '../../../ui/kept.ts';

const showsAll = kept('why.all', false, is.flag);

/** The first `count` rows of a list, and a button for the rest. */
export function useShortened<T>(list: string, rows: T[], count: number): [shown: T[], button: ComponentChildren] {
  const [isWhole, setWhole] = useKept(showsAll, list);
  // The button would take the room of the one row that it hides.
  if (rows.length <= count + 1) return [rows, null];
  return [
    isWhole ? rows : rows.slice(0, count),
    <button key={list} type="button" class="link rest" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
      {isWhole ? 'Show fewer' : `Show ${formatCount(rows.length - count)} more`}
    </button>,
  ];
}
