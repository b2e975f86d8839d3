// What a panel remembers while another tab is shown. Links do not keep it.
import { useLayoutEffect, useReducer } from 'preact/hooks';
import { store } from './state.ts';

/** One value for each open trace and, if one is given, each heap. */
export class Kept<T> {
  readonly #values = new WeakMap<object, Map<number | undefined, T>>();
  readonly #listeners = new Set<() => void>();

  constructor(readonly initial: T) {}

  get(heap?: number): T {
    return this.#ofTrace().get(heap) ?? this.initial;
  }

  set(value: T, heap?: number): void {
    this.#ofTrace().set(heap, value);
    for (const listener of this.#listeners) listener();
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  #ofTrace(): Map<number | undefined, T> {
    const trace = store.get().trace ?? this;
    const values = this.#values.get(trace) ?? new Map();
    this.#values.set(trace, values);
    return values;
  }
}

export function useKept<T>(kept: Kept<T>, heap?: number): [T, (value: T) => void] {
  const [, render] = useReducer((renders: number, _: null) => renders + 1, 0);
  useLayoutEffect(() => kept.subscribe(() => render(null)), [kept]);
  return [kept.get(heap), (value) => kept.set(value, heap)];
}
