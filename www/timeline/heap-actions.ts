// What the ruler, its markers and the objects' dots choose among the heaps.
import { chosenHeap, inHeap } from '../state/heaps.ts';
import { type Area, navigate, snapshot } from '../state/state.ts';
import { selectArea, showsLeaks, TAB_IDS } from '../state/tabs.ts';
import type { Allocation } from './hit.ts';
import type { Stage } from './stage.ts';

/** A range that was dragged out along the ruler or the objects: across two heaps, it compares them. */
export function selectPeriod(stage: Stage, area: Area, { overObjects }: { overObjects: boolean }): void {
  const crossed = stage.heapMoments.filter(({ shownNs }) => shownNs >= area.fromNs && shownNs <= area.toNs);
  crossed.sort((a, b) => a.shownNs + a.outsideNs - b.shownNs - b.outsideNs);
  const [base, heap] = [crossed[0]?.heap, crossed.at(-1)?.heap];
  if (overObjects) navigate({ area, base: null, object: null, tab: TAB_IDS.leaks });
  else if (base !== heap) navigate({ area, base, ...inHeap(heap), tab: TAB_IDS.leaks });
  else selectArea(area);
}

/** With `compare`, the heap that is chosen already is compared with this one. */
export function selectHeap(clicked: number, { compare }: { compare: boolean }): void {
  const chosen = chosenHeap(snapshot());
  if (compare && chosen !== clicked) {
    // A range would list its survivors instead.
    navigate({ area: null, base: Math.min(chosen, clicked), ...inHeap(Math.max(chosen, clicked)), tab: TAB_IDS.leaks });
  } else navigate({ base: null, ...inHeap(clicked), tab: showsLeaks() ? TAB_IDS.leaks : TAB_IDS.objects });
}

export function selectAllocation(stage: Stage, { type, object }: Allocation): void {
  navigate({ ...inHeap(stage.allocationsHeap), type, object, tab: TAB_IDS.objects });
}
