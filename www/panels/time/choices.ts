// What the user chose in the panels about slices.
import type { SliceKind, SliceRef } from '../../../pkg/tideroot.js';
import { snapshot } from '../../state/state.ts';
import { is, kept } from '../../ui/kept.ts';
import type { Side } from './comparing.tsx';
import { keptChoices } from './kept-choices.ts';

export type Detail = 'durations' | 'slices' | 'callers' | 'callees';

interface Choices {
  kind?: SliceKind;
  filter?: string;
  /** What the statistics are grouped by, as `stats` takes it. */
  by?: string;
  fold?: boolean;
  /** The statistics are of all slices, although there is a search. */
  unsearched?: boolean;
  /** The row whose details are shown. Its group is wrapped, since it may be that of no value. */
  name?: string;
  group?: [string | null];
  /** Of the two files that are compared, the one whose details are shown. */
  side?: Side;
  detail?: Detail;
}

export const { choices, choose } = keptChoices<Choices>('slices', {
  kind: is.optional(is.oneOf('thread', 'samples', 'async', 'runtime', 'frames', 'cpu', 'summary', 'all')),
  filter: is.optional(is.text),
  by: is.optional(is.name),
  fold: is.optional(is.flag),
  unsearched: is.optional(is.flag),
  name: is.optional(is.name),
  group: is.optional(is.tuple(is.nullable(is.text))),
  side: is.optional(is.oneOf('before', 'after')),
  detail: is.optional(is.oneOf('durations', 'slices', 'callers', 'callees')),
});

/** Chooses a slice's own name, and lifts whatever could keep it out of the table. */
export function chooseName(name: string): void {
  const unsearched = snapshot().search.text !== '' || undefined;
  choose({ name, group: undefined, filter: undefined, by: undefined, fold: undefined, unsearched });
}

/** The hit that the search box last stepped to. It is kept about the search and its area. */
export const lastHit = kept<{ index: number; slice: SliceRef } | undefined>(
  'search.hit',
  undefined,
  is.optional(is.record({ index: is.index, slice: is.record({ track: is.index, lane: is.index, ordinal: is.index }) })),
);
