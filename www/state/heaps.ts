// The heap that the panels and the timeline are about. The core says which that is until the user chooses.

import { type State, snapshot, update } from './state.ts';

export function chosenHeap({ heap, area, summary }: State): number {
  return heap ?? (area ? summary?.defaultHeapInRange : summary?.defaultHeap) ?? -1;
}

/** The changes that go to a heap. An object's id means nothing in another. */
export const inHeap = (heap: number | undefined) => ({ heap: heap ?? null, object: null, retainer: null });

/** The heap that a range brought up stays when the range goes. */
export function pinHeap(): void {
  const state = snapshot();
  const heap = chosenHeap(state);
  if (state.heap === null && state.area && heap !== state.summary?.defaultHeap) update({ heap });
}

/** The heap whose objects are drawn where they were made: the chosen one, if it knows. */
export function allocationsHeap({ heap, summary }: State): number | undefined {
  return [heap, summary?.defaultHeapInRange].map((index) => index ?? -1).find((at) => summary?.heaps[at]?.allocations);
}
