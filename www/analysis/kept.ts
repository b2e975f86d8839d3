import { useReducer } from 'preact/hooks';
import type { SliceKind } from '../../pkg/tideroot.js';
import { store } from '../shell/store.ts';

export type Detail = 'durations' | 'slices' | 'callers' | 'callees';

/** Choices that outlast a change of tab, but not the trace. */
interface Choices {
  kind?: SliceKind;
  filter?: string;
  name?: string;
  detail?: Detail;
  bottomUp?: boolean;
  focus?: string[];
}

const choicesByTrace = new WeakMap<object, Choices>();

export function useKept(): [Choices, (changes: Choices) => void] {
  const [, render] = useReducer((renders: number, _: null) => renders + 1, 0);
  const owner = store.get().trace ?? store;
  const choose = (changes: Choices) => {
    choicesByTrace.set(owner, { ...choicesByTrace.get(owner), ...changes });
    render(null);
  };
  return [choicesByTrace.get(owner) ?? {}, choose];
}
