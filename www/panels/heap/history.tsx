// A leak's or a type's count in every heap, as a small chart.
import { formatBytes, formatCount, plural } from '../../../client/format.ts';
import { useQuery } from '../../state/queries.ts';
import { state } from '../../state/state.ts';
import { chooseHeap, comparableHeaps, heapsOf, useHeap } from './choice.ts';
import { TypeName } from './names.tsx';
import './history.css';

/** With more heaps than this, only the first and the last have their count written out. */
const MOST_LABELLED = 6;

export function TypeHistory({ type }: { type: string }) {
  const heap = useHeap();
  const hasOthers = comparableHeaps(heapsOf(state), heap).length > 0;
  const { answer } = useQuery('heapHistory', hasOthers ? { type, heap } : null);
  return hasOthers ? <History type={type} rows={answer?.rows ?? []} /> : null;
}

interface HistoryProps {
  type: string;
  rows: { heap: number; count: number; bytes: number }[];
  /** Only those of the type that one chain holds are counted. */
  isChain?: boolean;
}

export function History({ type, rows, isChain }: HistoryProps) {
  const heap = useHeap();
  const most = Math.max(1, ...rows.map(({ count }) => count));
  const isCrowded = rows.length > MOST_LABELLED;
  return (
    <figure class="history list-footer" aria-label="Count in each heap">
      <figcaption class="clipped">
        <span class="cell">
          <TypeName name={type} own short />
        </span>
        <span class="muted">
          {isChain && 'held this way '}
          {rows.length > 0 && `in heaps ${rows[0]?.heap} ${rows.length > 2 ? 'to' : 'and'} ${rows.at(-1)?.heap}`}
        </span>
      </figcaption>
      {isCrowded && <span>{formatCount(rows[0]?.count ?? 0)}</span>}
      <div class={isCrowded ? 'history-bars crowded' : 'history-bars'}>
        {rows.map(({ heap: index, count, bytes }) => {
          const label = `Heap ${index}: ${plural(count, 'object')}, ${formatBytes(bytes)}`;
          return (
            <button
              key={index}
              type="button"
              title={label}
              aria-label={label}
              aria-current={index === heap}
              tabIndex={isCrowded ? -1 : 0}
              style={{ '--share': count / most }}
              onClick={() => chooseHeap(index)}
            >
              {!isCrowded && formatCount(count)}
            </button>
          );
        })}
      </div>
      {isCrowded && <span>{formatCount(rows.at(-1)?.count ?? 0)}</span>}
    </figure>
  );
}
