// What a panel remembers while another tab is shown. Links do not keep it.
import { computed, type Signal, signal } from '@preact/signals';
import { state } from './state.ts';

/** A signal for each open trace and, if one is given, each heap. */
export type Kept<T> = (heap?: number) => Signal<T>;

export function kept<T>(initial: T): Kept<T> {
  const ofTrace = computed(() => {
    void state.trace;
    return new Map<number | undefined, Signal<T>>();
  });
  return (heap) => {
    const chosen = ofTrace.value.get(heap) ?? signal(initial);
    ofTrace.value.set(heap, chosen);
    return chosen;
  };
}

export function useKept<T>(kept: Kept<T>, heap?: number): [T, (value: T) => void] {
  const set = (value: T) => {
    kept(heap).value = value;
  };
  return [kept(heap).value, set];
}
