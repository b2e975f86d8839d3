// Slices merged by their path of names: from the outermost down, or from where time was spent up.
import { useState } from 'preact/hooks';
import { formatDuration, formatPercent, plural } from '../../../client/format.ts';
import type { Flame, FlameRow } from '../../../pkg/tideroot.js';
import { useQuery } from '../../state/queries.ts';
import { navigate, state } from '../../state/state.ts';
import { Choice } from '../../ui/controls.tsx';
import { Status } from '../../ui/status.tsx';
import { choices, choose } from './choices.ts';
import { FlameGraph } from './flame-graph.tsx';
import { nameOf, pathTo } from './flame-layout.ts';
import { useSliceFilter } from './slice-filter.tsx';

const DIRECTIONS: [boolean, string][] = [
  [false, 'Top down'],
  [true, 'Bottom up'],
];

function figures(flame: Flame, box: FlameRow, bottomUp: boolean, isSampled: boolean): string {
  const total = formatDuration(box.totalNs);
  if (box.depth === 0) return isSampled ? `${total}, estimated from samples` : total;
  const share = formatPercent(box.totalNs / (flame.boxes[0]?.totalNs || 1));
  const time = bottomUp
    ? `${total} (${share}) of self time`
    : `${total} (${share})${box.merged > 0 ? '' : ` · self ${formatDuration(box.selfNs)}`}`;
  return isSampled ? time : `${time} · ${plural(box.count, 'slice')}${box.hasUnfinished ? ', some unfinished' : ''}`;
}

export function FlamePanel() {
  const { sliceFilter, controls, isSampled } = useSliceFilter(state.area);
  const { bottomUp = false, focus = [] } = choices();
  const pattern = state.search;
  const search = pattern.text ? pattern : undefined;
  const asked = useQuery('flame', { ...sliceFilter, bottomUp, focus, search });
  const flame = asked.answer;
  const [pointed, setPointed] = useState<{ flame: Flame; index: number }>();
  const cursor = pointed && pointed.flame === flame ? pointed.index : -1;
  const [described, focused] = [flame?.boxes[cursor < 0 ? flame.focused : cursor], flame?.boxes[flame.focused]];
  const showSlices = (name: string) => {
    choose({ name, filter: '', detail: 'slices' });
    navigate({ tab: 'stats' });
  };
  return (
    <>
      <div class="toolbar">
        {controls}
        <Choice
          label="Direction"
          options={DIRECTIONS}
          value={bottomUp}
          onChange={(bottomUp) => choose({ bottomUp, focus: [] })}
        />
        <output class="flame-box" aria-label="Box">
          {flame && described && (
            <>
              <b class="clipped">{nameOf(described)}</b> <span>{figures(flame, described, bottomUp, isSampled)}</span>
            </>
          )}
        </output>
        {flame?.truncated && <span class="muted">Too many paths: the smallest names are merged</span>}
        {focused && focused.depth > 0 && (
          <>
            {focused.merged === 0 && (
              <button type="button" title={`The slices named ${focused.name}`} onClick={() => showSlices(focused.name)}>
                List slices
              </button>
            )}
            <button type="button" onClick={() => choose({ focus: [] })}>
              Zoom out
            </button>
          </>
        )}
      </div>
      <Status of={asked} />
      {flame?.boxes.length === 1 && <p class="notice">No slices lie here.</p>}
      {flame && flame.boxes.length > 1 && (
        <FlameGraph
          flame={flame}
          isSearched={!!search}
          cursor={cursor}
          onCursor={(index) => index === cursor || setPointed({ flame, index })}
          onZoom={(index) => choose({ focus: pathTo(flame, index) })}
        />
      )}
    </>
  );
}
