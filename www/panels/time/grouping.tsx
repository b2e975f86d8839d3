// The controls that group, fold and narrow the statistics.
import { useQuery } from '../../state/queries.ts';
import { state } from '../../state/state.ts';
import { Choice } from '../../ui/controls.tsx';
import { choices, choose } from './choices.ts';
import type { SliceFilter } from './slice-filter.tsx';
import './grouping.css';

/** Before a path; alone, it stands for the commonest argument. */
const ARGUMENT = 'args.';

const KEYS: [key: string, option: string, column: string][] = [
  ['', 'By name', ''],
  ['name', 'With percentiles', ''],
  [ARGUMENT, 'By argument', ''],
  ['track', 'By track', 'Track'],
  ['process', 'By process', 'Process'],
  ['category', 'By category', 'Category'],
  ['file', 'By file', 'File'],
];

const SEARCHED: [boolean, string][] = [
  [false, 'Search hits'],
  [true, 'All'],
];

export const FoldButton = () => (
  <button
    type="button"
    class="fold-numbers"
    title="Count names that differ only in their numbers as one: doFrame 191058 as doFrame #"
    aria-pressed={choices().fold ?? false}
    onClick={() => choose({ fold: !choices().fold || undefined })}
  >
    Fold numbers
  </button>
);

const groupBy = (by: string) => choose({ by: by || undefined, group: undefined });

/** The options for `stats`, the title of its column of groups if it has one, and the controls that change them. */
export function useGrouping(sliceFilter: SliceFilter) {
  const { search, summary } = state;
  const { by: chosen = '', fold, unsearched = false } = choices();
  const offered = KEYS.filter(([key]) => key !== 'file' || (summary?.timeline?.files.length ?? 0) > 1);
  const [key = '', , column] =
    offered.find(([key]) => (key === ARGUMENT ? chosen.startsWith(key) : chosen === key)) ?? [];
  const { answer: paths, pending } = useQuery('argumentPaths', key === ARGUMENT ? sliceFilter : null);
  const path = key === ARGUMENT ? chosen.slice(ARGUMENT.length) || paths?.[0] : undefined;
  const by = key === ARGUMENT ? (path ? ARGUMENT + path : 'name') : key || undefined;
  const controls = (
    <>
      <select aria-label="Group by" value={key} onChange={({ currentTarget }) => groupBy(currentTarget.value)}>
        {offered.map(([key, title]) => (
          <option key={key} value={key}>
            {title}
          </option>
        ))}
      </select>
      {path && (
        <select
          class="argument"
          aria-label="Argument"
          value={path}
          onChange={({ currentTarget }) => groupBy(ARGUMENT + currentTarget.value)}
        >
          {[...new Set([...(paths ?? []), path])].map((path) => (
            <option key={path} value={path}>
              {path}
            </option>
          ))}
        </select>
      )}
      {key === ARGUMENT && !path && (
        <span class="muted">{pending ? 'Reading arguments…' : 'These slices have none'}</span>
      )}
      <FoldButton />
      {search.text && (
        <Choice
          label="Slices to count"
          options={SEARCHED}
          value={unsearched}
          onChange={(unsearched) => choose({ unsearched: unsearched || undefined })}
        />
      )}
    </>
  );
  const narrowing = { fold, search: search.text && !unsearched ? search : undefined };
  return { by, narrowing, groupTitle: path ?? (column || undefined), controls };
}
