// Slices merged by their path of names: from the outermost down, or from where time was spent up.
import type { ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Options } from '../../../client/commands.ts';
import { formatDuration, plural } from '../../../client/format.ts';
import type { Flame } from '../../../pkg/tideroot.js';
import { useQuery } from '../../state/queries.ts';
import { navigate, state } from '../../state/state.ts';
import { choose, chooseName, type Detail } from './choices.ts';
import { exportItems } from './flame/exporting.ts';
import type { Box } from './flame/layout.ts';
import { FlameView, useFlameOptions } from './flame/view.tsx';
import { useSliceFilter } from './slice-filter.tsx';

const weighed = ({ boxes, focused }: Flame) => ({
  focused,
  boxes: boxes.map(
    ({ offsetNs, widthNs, totalNs, selfNs, baseNs, ...box }): Box => ({
      ...box,
      offset: offsetNs,
      width: widthNs,
      total: totalNs,
      self: selfNs,
      base: baseNs,
    }),
  ),
});

const LEADS: [Detail, string][] = [
  ['slices', 'List slices'],
  ['durations', 'Show durations'],
  ['callers', 'Show callers'],
];

interface Props {
  /** Null until it is known. */
  scope: Omit<Options<'flame'>, 'bottomUp' | 'focus' | 'search'> | null;
  /** Goes to the table that has details by name. */
  onLead(): void;
  children: ComponentChildren;
}

export function SliceFlame({ scope, onLead, children }: Props) {
  const [drawn, onFocus] = useFlameOptions(['slices', scope?.kind]);
  const options = scope && { ...scope, ...drawn };
  const asked = useQuery('flame', options);
  const answer = useMemo(() => asked.answer && weighed(asked.answer), [asked.answer]);
  const menuOf = ({ name }: Box) =>
    LEADS.map(([detail, title]) => ({
      title,
      run() {
        chooseName(name);
        choose({ detail });
        onLead();
      },
    }));
  return (
    <FlameView
      asked={{ ...asked, answer }}
      format={formatDuration}
      countOf={(box) => `${plural(box.count, 'slice')}${box.hasUnfinished ? ', some unfinished' : ''}`}
      menuOf={menuOf}
      onFocus={onFocus}
      exports={exportItems({ slices: options ?? {} })}
      empty="No slices lie here."
    >
      {children}
      {asked.answer?.truncated && <span class="muted clipped">Too many paths: the smallest names are merged</span>}
    </FlameView>
  );
}

export function FlamePanel() {
  const { sliceFilter, controls } = useSliceFilter(state.area);
  return (
    <SliceFlame scope={sliceFilter} onLead={() => navigate({ tab: 'stats' })}>
      {controls}
    </SliceFlame>
  );
}
