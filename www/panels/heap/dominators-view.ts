// What the Dominators tab shows, which an object's pane can set too.
import { kept } from '../../state/kept.ts';
import { select } from './choice.ts';
import type { Run } from './unfolding.ts';

export const chosenView = kept<'table' | 'picture'>('table');
/** The rows that were unfolded last, and the object whose part of the tree they are in. */
export const opened = kept<{ top: string | null; runs: Run[] } | null>(null);

export function showRetained(object: string): void {
  chosenView().value = 'table';
  select({ tab: 'dominators', object, retainer: object });
}
