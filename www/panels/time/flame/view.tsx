// A flame graph with its toolbar, whether of slices or of samples, and whether or not it compares.
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { formatPercent, signed } from '../../../../client/format.ts';
import { analyse } from '../../../state/analysis.ts';
import type { Asked } from '../../../state/queries.ts';
import { state } from '../../../state/state.ts';
import { cssColor } from '../../../ui/colors.ts';
import { Choice } from '../../../ui/controls.tsx';
import { is, kept, useKeptAbout } from '../../../ui/kept.ts';
import { MenuButton, type MenuItem, openMenu } from '../../../ui/menu.tsx';
import { Status } from '../../../ui/status.tsx';
import { FlameGraph } from './graph.tsx';
import { type Box, CHANGE_RGBS, type Flame, nameOf, pathTo } from './layout.ts';
import './flame.css';

const DIRECTIONS: [boolean, string][] = [
  [false, 'Top down'],
  [true, 'Bottom up'],
];

const zoom = kept<Box['step'][]>(
  'flame.zoom',
  [],
  is.list(is.either(is.name, is.either(is.index, is.tuple(is.number, is.number)))),
);

/** The options that every flame graph takes. A zoom lasts as long as `shape`, which stands for how stacks are built. */
export function useFlameOptions(shape: unknown) {
  const { analysis, search } = state;
  const bottomUp = analysis.bottomUp ?? false;
  const [focus, onFocus] = useKeptAbout(zoom, [shape, bottomUp]);
  return [{ bottomUp, focus, search: search.text ? search : undefined }, onFocus] as const;
}

interface Props {
  asked: Asked<Flame>;
  format(weight: number): string;
  /** Ends a box's figures, such as "100 slices". */
  countOf(box: Box): string;
  menuOf(box: Box): MenuItem[];
  onFocus(focus: Box['step'][]): void;
  exports: MenuItem[];
  empty: ComponentChildren;
  /** Go at the start of the toolbar. */
  children: ComponentChildren;
}

function figures({ boxes }: Flame, box: Box, { format, countOf }: Pick<Props, 'format' | 'countOf'>): string {
  const { total, base } = box;
  if (base !== null) {
    const change = base && total ? signed(formatPercent)((total - base) / Math.abs(base)) : total ? 'new' : 'gone';
    return `${format(base)} → ${format(total)} · ${signed(format)(total - base)} (${change})`;
  }
  if (box.depth === 0) return format(total);
  const weight = `${format(total)} (${formatPercent(box.width / (boxes[0]?.width || 1))})`;
  const { bottomUp } = state.analysis;
  const own = !bottomUp && box.merged === 0 && `self ${format(box.self)}`;
  return [bottomUp ? `self ${weight}` : weight, own, countOf(box)].filter(Boolean).join(' · ');
}

const Legend = () => (
  <span class="flame-legend muted">
    <i style={{ background: cssColor(CHANGE_RGBS.more) }} /> grew{' '}
    <i style={{ background: cssColor(CHANGE_RGBS.less) }} /> shrank
  </span>
);

export function FlameView(props: Props) {
  const { asked, menuOf, onFocus } = props;
  const flame = asked.answer;
  const [pointed, setPointed] = useState<{ boxes: Box[]; index: number }>();
  const cursor = pointed && pointed.boxes === flame?.boxes ? pointed.index : -1;
  const [described, focused] = [flame?.boxes[cursor < 0 ? flame.focused : cursor], flame?.boxes[flame.focused]];
  const itemsOf = (box?: Box) => (box && box.depth > 0 && box.merged === 0 ? menuOf(box) : []);
  const text = flame && described && figures(flame, described, props);
  return (
    <>
      <div class="toolbar">
        {props.children}
        <Choice
          label="Direction"
          options={DIRECTIONS}
          value={state.analysis.bottomUp ?? false}
          onChange={(bottomUp) => analyse({ bottomUp })}
        />
        <output class="flame-box" aria-label="Box">
          {described && (
            <>
              <b class="clipped">{nameOf(described)}</b> <span class="clipped">{text}</span>
            </>
          )}
        </output>
        {focused && focused.base !== null && <Legend />}
        {itemsOf(focused).length > 0 && <MenuButton label="This box" items={itemsOf(focused)} />}
        {focused && focused.depth > 0 && (
          <button type="button" onClick={() => onFocus([])}>
            Zoom out
          </button>
        )}
        <MenuButton label="Export" items={props.exports} />
      </div>
      <Status of={asked} />
      {flame?.boxes.length === 1 && !asked.pending && <p class="notice">{props.empty}</p>}
      {flame && flame.boxes.length > 1 && (
        <FlameGraph
          flame={flame}
          isSearched={state.search.text !== ''}
          cursor={cursor}
          onCursor={(index) => index === cursor || setPointed({ boxes: flame.boxes, index })}
          onZoom={(index) => onFocus(pathTo(flame, index))}
          onMenu={(index, x, y) => openMenu('This box', x, y, itemsOf(flame.boxes[index]))}
          tip={
            described && (
              <>
                <b>{nameOf(described)}</b>
                {described.source && <p class="muted">{described.source}</p>}
                <p>{text}</p>
              </>
            )
          }
        />
      )}
    </>
  );
}
