import { useLayoutEffect, useReducer } from 'preact/hooks';
import type { SliceKind, SliceRow } from '../../pkg/tideroot.js';
import { store } from '../shell/store.ts';

export type Detail = 'durations' | 'slices' | 'callers' | 'callees';

/** The hit that the search box last stepped to. */
export interface Hit {
  /** Of the question that it answers. */
  key: string;
  index: number;
  row: SliceRow;
}

/** Choices that outlast a change of tab, but not the trace. */
interface Choices {
  kind?: SliceKind;
  filter?: string;
  name?: string;
  detail?: Detail;
  bottomUp?: boolean;
  focus?: string[];
  hit?: Hit;
}

const choicesByTrace = new WeakMap<object, Choices>();
const listeners = new Set<(_: null) => void>();

const owner = () => store.get().trace ?? store;
export const kept = (): Choices => choicesByTrace.get(owner()) ?? {};

export function choose(changes: Choices): void {
  choicesByTrace.set(owner(), { ...kept(), ...changes });
  for (const listener of listeners) listener(null);
}

export function useKept(): Choices {
  const [, render] = useReducer((renders: number, _: null) => renders + 1, 0);
  useLayoutEffect(() => {
    listeners.add(render);
    return () => listeners.delete(render);
  }, []);
  return kept();
}
