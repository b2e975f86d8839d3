// Which rows of a tree are in view, when any node may have millions of children. Changes make a new list.

/** Consecutive children of one parent. A run ends at each child that is unfolded. */
export interface Run {
  parent: string | null;
  depth: number;
  first: number;
  count: number;
}

/** A row, by its place among its parent's children. */
export interface Spot {
  parent: string | null;
  depth: number;
  index: number;
}

const holding = (runs: Run[], { parent, index }: Spot) =>
  runs.findIndex((run) => run.parent === parent && run.first <= index && index < run.first + run.count);

export function unfold(runs: Run[], spot: Spot, node: string, children: number): Run[] {
  const at = holding(runs, spot);
  const run = runs[at];
  if (!run || isUnfolded(runs, node)) return runs;
  const above = { ...run, count: spot.index + 1 - run.first };
  const below = { ...run, first: spot.index + 1, count: run.count - above.count };
  const inner = { parent: node, depth: run.depth + 1, first: 0, count: children };
  return runs.toSpliced(at, 1, above, inner, ...(below.count > 0 ? [below] : []));
}

export function fold(runs: Run[], node: string): Run[] {
  const start = runs.findIndex((run) => run.parent === node);
  const depth = runs[start]?.depth;
  if (depth === undefined) return runs;
  const end = runs.findIndex((run, at) => at > start && run.depth < depth);
  return runs.toSpliced(start, (end < 0 ? runs.length : end) - start);
}

export const isUnfolded = (runs: Run[], node: string) => runs.some((run) => run.parent === node);

export const rowCount = (runs: Run[]) => runs.reduce((rows, run) => rows + run.count, 0);

/** The parts of the runs that a page of rows covers. */
export function runsOfPage(runs: Run[], offset: number, limit: number): Run[] {
  let start = 0;
  return runs.flatMap((run) => {
    const [from, to] = [Math.max(0, offset - start), Math.min(run.count, offset + limit - start)];
    start += run.count;
    return from < to ? [{ ...run, first: run.first + from, count: to - from }] : [];
  });
}
