// What the ruler, its markers and the objects' dots choose among the heaps.
import { chosenHeap } from '../state/heaps.ts';
import { type Area, navigate, snapshot } from '../state/state.ts';
import { selectArea, TAB_IDS } from '../state/tabs.ts';
import type { Allocation } from './hit.ts';
import type { Stage } from './stage.ts';

/** A range that was dragged out along the ruler or the objects: across two heaps, it compares them. */
export function selectPeriod(stage: Stage, area: Area, { overObjects }: { overObjects: boolean }): void {
  const crossed = stage.heapMoments.filter(({ shownNs }) => shownNs >= area.fromNs && shownNs <= area.toNs);
  crossed.sort((a, b) => a.shownNs + a.outsideNs - b.shownNs - b.outsideNs);
  const [base, heap] = [crossed[0]?.heap, crossed.at(-1)?.heap];
  if (overObjects) navigate({ area, object: null, tab: TAB_IDS.leaks });
  else if (base !== heap) navigate({ area, base, heap, object: null, tab: TAB_IDS.leaks });
  else selectArea(area);
}

/** With `compare`, the heap that is chosen already is compared with this one. */
export function selectHeap(clicked: number, { compare }: { compare: boolean }): void {
  const [{ tab }, chosen] = [snapshot(), chosenHeap(snapshot())];
  if (compare && chosen !== clicked) {
    navigate({ base: Math.min(chosen, clicked), heap: Math.max(chosen, clicked), object: null, tab: TAB_IDS.leaks });
  } else navigate({ heap: clicked, base: null, object: null, tab: tab === TAB_IDS.leaks ? tab : TAB_IDS.objects });
}

export function selectAllocation(stage: Stage, { type, object }: Allocation): void {
  navigate({ heap: stage.allocationsHeap, type, object, tab: TAB_IDS.objects });
}
