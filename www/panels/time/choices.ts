import type { SliceKind, SliceRow } from '../../../pkg/tideroot.js';
import { Kept, useKept } from '../../state/kept.ts';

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

const kept = new Kept<Choices>({});

export const choices = () => kept.get();
export const choose = (changes: Choices) => kept.set({ ...kept.get(), ...changes });
export const useChoices = () => useKept(kept)[0];
