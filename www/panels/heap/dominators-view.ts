// What the Dominators tab shows, which an object's pane can set too.
import type { ObjectRow } from '../../../pkg/tideroot.js';
import { kept } from '../../state/kept.ts';
import { select } from './choice.ts';
import type { Run } from './unfolding.ts';

export const chosenView = kept<'table' | 'picture'>('table');
/** `top` is the object whose part of the tree is shown. `runs` is missing until something is unfolded. */
export const opened = kept<{ top?: ObjectRow; runs?: Run[] }>({});

export function showRetained(top: ObjectRow, heap: number): void {
  opened(heap).value = { top };
  chosenView().value = 'table';
  select({ tab: 'dominators', object: top.id });
}
