// Decides which functions each part holds, from their names and their calls.
import { KIND } from './binary.ts';
import type { Module } from './module.ts';

export interface PartRule {
  name: string;
  /** The modules and crates that belong to it, with those inside them. The longest that matches wins. */
  paths: string[];
  /** Other parts call it, where they would otherwise hold their own copy of what they use. */
  isApart?: boolean;
}

export interface Rules {
  /** Left out of paths. */
  crate: string;
  /** Modules that stay in the first part, though they lie inside those of a later one. */
  first: string[];
  /** Functions that every load runs, wherever they lie. They stay, with all that they call. */
  alwaysRun: RegExp;
  later: PartRule[];
}

export interface Plan {
  first: Set<number>;
  later: Set<number>[];
  /** For a function that a part calls but lacks, the later part that is loaded. */
  homes: (number | undefined)[];
}

/**
 * Code this small is not put off. It may be a test that finds nothing to do; and the compiler merges equal functions,
 * mostly small ones, under the name of any of them.
 */
const SMALL_BYTES = 600;
/** The same for what a pointer leads to, with all that it calls. There are many of those, so they must be smaller. */
const SMALL_POINTED_BYTES = 150;

/** The function's own comes first. What drops a value counts as part of its type. */
export const pathsIn = (name: string) =>
  name
    .replace(/^core::ptr::drop_in_place/, '')
    .replace(/<([\w:]+)>::(?=\w)/g, '$1::')
    .match(/\w+(::\w+)+/g) ?? [];

export function partOf(path: string, rules: Rules): number | undefined {
  const inCrate = `${path.replace(`${rules.crate}::`, '')}::`;
  const match = (paths: string[]) => Math.max(0, ...paths.map((it) => (inCrate.startsWith(`${it}::`) ? it.length : 0)));
  const matches = rules.later.map(({ paths }) => match(paths));
  const best = Math.max(...matches);
  return best > match(rules.first) ? matches.indexOf(best) : undefined;
}

export function plan({ functions, pointers, exports }: Module, rules: Rules): Plan {
  const parts = functions.map(({ name }) => pathsIn(name).map((path) => partOf(path, rules)));
  // A call tells who needs a function, so only its own path counts. For a pointer, its type arguments must tell.
  const owners = parts.map(([own]) => own);
  const homes = parts.map((all) => all.find((part) => part !== undefined));

  /** What the roots lead to, short of what is `beyond`. */
  const reach = (roots: number[], isBeyond: (index: number) => boolean) => {
    const reached = new Set(roots);
    for (const index of reached) {
      for (const callee of functions[index]?.callees ?? []) if (!isBeyond(callee)) reached.add(callee);
    }
    return reached;
  };
  const bytesOf = (indexes: Iterable<number>) =>
    [...indexes].reduce((sum, index) => sum + (functions[index]?.body?.length ?? 0), 0);
  const isOwned = (index: number) => owners[index] !== undefined && bytesOf([index]) > SMALL_BYTES;

  const all = [...functions.keys()];
  const targets = pointers.map(({ target }) => target);
  const alwaysRun = all.filter((index) => rules.alwaysRun.test(functions[index]?.name ?? ''));
  const first = reach(
    [
      ...all.filter((index) => !functions[index]?.body),
      ...exports.filter(({ kind }) => kind === KIND.function).map(({ index }) => index),
      ...targets.filter((index) => homes[index] === undefined),
      ...reach(alwaysRun, () => false),
    ],
    isOwned,
  );
  for (const target of targets) {
    const added = reach([target], (index) => first.has(index));
    if (bytesOf(added) <= SMALL_POINTED_BYTES) for (const index of added) first.add(index);
  }

  // A later part has its own copy of what it calls, so that no loop goes through a stub.
  const isApart = (index: number) => isOwned(index) && rules.later[owners[index] ?? -1]?.isApart === true;
  const calledByFirst = [...first].flatMap((index) => functions[index]?.callees ?? []);
  const entries = [...targets, ...calledByFirst.filter((index) => !first.has(index)), ...all.filter(isApart)];
  const later = rules.later.map((_, part) =>
    reach(
      entries.filter((index) => homes[index] === part),
      (index) => isApart(index) && owners[index] !== part,
    ),
  );
  return { first, later, homes };
}
