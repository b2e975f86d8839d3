import type { SliceKind, SliceRow } from '../../../pkg/tideroot.js';
import { kept } from '../../state/kept.ts';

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

const chosen = kept<Choices>({});

export const choices = () => chosen().value;

export function choose(changes: Choices): void {
  chosen().value = { ...choices(), ...changes };
}
