// Which heaps the panels are about, and the steps that change what is selected in them.
import type { HeapSummary } from '../../../pkg/tideroot.js';
import { chosenHeap, inHeap } from '../../state/heaps.ts';
import { type Area, navigate, type Place, type State, snapshot, state, update } from '../../state/state.ts';

const NO_HEAPS: HeapSummary[] = [];

export const heapsOf = ({ summary }: State) => summary?.heaps ?? NO_HEAPS;

export const hasChains = (heap: HeapSummary | undefined) => heap?.detail !== 'types-only';

/** Samples are never compared with a whole heap, nor one process with another. */
export const comparableHeaps = (heaps: HeapSummary[], heap: number) =>
  heaps.flatMap(({ series }, index) => (index !== heap && series === heaps[heap]?.series ? [index] : []));

/** The first heap unless told, and for samples none. The state says "none" by a base that equals the heap. */
export function chosenBase(state: State): number | null {
  const [heaps, heap] = [heapsOf(state), chosenHeap(state)];
  const comparable = comparableHeaps(heaps, heap);
  if (state.base !== null) return comparable.includes(state.base) ? state.base : null;
  return heaps[heap]?.sampled ? null : (comparable.find((index) => index < heap) ?? null);
}

/** The range whose surviving objects are wanted. One that was dragged across two heaps compares them instead. */
export function allocationRange(state: State): Area | null {
  const [{ area, base }, heaps, heap] = [state, heapsOf(state), chosenHeap(state)];
  if (!area || !heaps[heap]?.allocations) return null;
  const isCrossed = (index: number) => {
    const timeNs = heaps[index]?.timeNs ?? null;
    return timeNs !== null && area.fromNs <= timeNs && timeNs <= area.toNs;
  };
  return base !== null && base !== heap && isCrossed(base) && isCrossed(heap) ? null : area;
}

export const wholeNs = (area: Area): Area => ({ ...area, fromNs: Math.floor(area.fromNs), toNs: Math.ceil(area.toNs) });

export const useHeap = () => chosenHeap(state);
export const useHeapSummary = (): HeapSummary | undefined => heapsOf(state)[chosenHeap(state)];

/** An id means something in one heap only, so the heap is fixed with it. Arrow keys leave no trail for Back. */
export function select(changes: Partial<Place>, byKey = false): void {
  (byKey ? update : navigate)({ heap: changes.object ? chosenHeap(snapshot()) : snapshot().heap, ...changes });
}

export const inspect = (object: string, byKey = false) => select({ object }, byKey);

export function chooseHeap(heap: number): void {
  const state = snapshot();
  const comparesWithNothing = state.base === chosenHeap(state);
  navigate({ ...inHeap(heap), base: comparesWithNothing ? heap : state.base === heap ? null : state.base });
}
