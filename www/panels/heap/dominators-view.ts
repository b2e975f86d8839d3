// What the Dominators tab shows, which an object's pane can set too.
import { is, kept } from '../../ui/kept.ts';
import { select } from './choice.ts';
import type { Run } from './unfolding.ts';

export const chosenView = kept('dominators.view', 'table', is.oneOf('table', 'picture'));
const opened = kept('dominators.rows', [], is.list(is.tuple(is.nullable(is.name), is.index, is.index, is.index)));

/** The rows in view under `top`, once any was unfolded there. */
export function openedRuns(heap: number, top: string | null): Run[] | undefined {
  const runs = opened.about(top, heap).value;
  return runs.length > 0 ? runs.map(([parent, depth, first, count]) => ({ parent, depth, first, count })) : undefined;
}

export function keepRuns(heap: number, top: string | null, runs: Run[]): void {
  const isFolded = runs.every(({ depth }) => depth === 0);
  opened.about(top, heap).value = isFolded ? [] : runs.map((run) => [run.parent, run.depth, run.first, run.count]);
}

export function showRetained(object: string): void {
  chosenView().value = 'table';
  select({ tab: 'dominators', object, retainer: object });
}
