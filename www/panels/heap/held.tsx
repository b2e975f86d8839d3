// Narrows the types and the objects to those that are held in one way, such as only by soft references.
import type { Held } from '../../../pkg/tideroot.js';
import { useQuery } from '../../state/queries.ts';
import { navigate, update } from '../../state/state.ts';
import { is, kept, useKept } from '../../ui/kept.ts';
import { useHeap, useHeapSummary } from './choice.ts';
import { HELD } from './names.tsx';
import { chosenGroup, chosenView, nameFilter } from './types-view.ts';

const chosenHeld = kept('heap.held', undefined, is.optional(is.keyOf(HELD)));

export const useHeld = () => useKept(chosenHeld, useHeap())[0];

export function listHeld(heap: number, held: Held): void {
  chosenHeld(heap).value = held;
  chosenGroup(heap).value = { by: 'type' };
  chosenView().value = 'all';
  nameFilter().value = '';
  navigate({ tab: 'types', type: null, object: null });
}

export function HeldMenu() {
  const [heap, summary] = [useHeap(), useHeapSummary()];
  const [held, setHeld] = useKept(chosenHeld, heap);
  const mayDiffer = !!(summary?.weak.count || summary?.unreachable.count || summary?.hasFinalizers);
  const ways = useQuery('held', mayDiffer ? { heap } : null).answer?.rows ?? [];
  if (ways.length < 2 && !held) return null;
  const choose = (value: string) => {
    setHeld(ways.find((way) => way.held === value)?.held);
    update({ type: null, object: null });
  };
  return (
    <select
      class="menu"
      aria-label="How they are held"
      value={held ?? ''}
      onChange={(event) => choose(event.currentTarget.value)}
    >
      <option value="">All objects</option>
      {ways.map((way) => (
        <option key={way.held} value={way.held}>
          {HELD[way.held]}
        </option>
      ))}
    </select>
  );
}
