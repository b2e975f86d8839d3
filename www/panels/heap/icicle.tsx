// The dominator tree as a picture: each block is as wide as what it retains, and lies under what retains it.
import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { formatBytes, formatCount } from '../../../client/format.ts';
import type { IcicleBlock } from '../../../pkg/tideroot.js';
import { useQuery } from '../../state/queries.ts';
import { colorOfName } from '../../ui/colors.ts';
import { is, kept, useKept } from '../../ui/kept.ts';
import { useKeptScroll } from '../../ui/kept-scroll.ts';
import { Status } from '../../ui/status.tsx';
import { useSize } from '../../ui/use-size.ts';
import { inspect, useHeap } from './choice.ts';
import { shortType } from './shorten.ts';
import './icicle.css';

const ROW_HEIGHT = 20;
const NARROWEST = 3;
const NARROWEST_LABELLED = 34;
/** Zooming in shows what lies deeper. */
const DEEPEST = 40;
const SHOWN_ANCESTORS = 3;

const widestNode = kept('icicle.zoom', 0, is.index);
const chosenNode = kept('icicle.block', undefined, is.optional(is.index));

const nameOf = ({ type, count }: IcicleBlock) =>
  (type ?? 'Whole heap') + (type && count > 1 ? ` × ${formatCount(count)}` : '');
const labelOf = (block: IcicleBlock) => `${nameOf(block)}, ${formatBytes(block.retainedBytes)}`;

function neighbour(blocks: IcicleBlock[], from: IcicleBlock, key: string): IcicleBlock | undefined {
  const row = (by: number) => blocks.filter(({ depth }) => depth === from.depth + by);
  if (key === 'ArrowLeft') return row(0).findLast(({ startBytes }) => startBytes < from.startBytes);
  if (key === 'ArrowRight') return row(0).find(({ startBytes }) => startBytes > from.startBytes);
  if (key === 'ArrowUp') return row(-1).findLast(({ startBytes }) => startBytes <= from.startBytes);
  return row(1).find(({ startBytes }) => startBytes === from.startBytes);
}

export function Icicle({ children }: { children: ComponentChildren }) {
  const [heap, id] = [useHeap(), useId()];
  const frame = useRef<HTMLDivElement>(null);
  const { width } = useSize(frame);
  const [node, zoom] = useKept(widestNode, heap);
  const [cursorNode, setCursor] = useKept(chosenNode, heap);
  useKeptScroll(frame, 'icicle', [heap, node]);
  const asked = useQuery('icicle', width > 0 ? { heap, node, width: Math.ceil(width / NARROWEST) } : null);
  const { above = [], blocks: all = [] } = asked.answer ?? {};
  const ancestors = above.filter((_, place) => place === 0 || place >= above.length - SHOWN_ANCESTORS + 1);
  const blocks = all.filter(({ depth }) => depth <= DEEPEST);
  const wholeBytes = blocks[0]?.retainedBytes || 1;
  const cursor = blocks.find((block) => block.node === cursorNode);
  useLayoutEffect(
    () => document.getElementById(`${id}-${cursorNode}`)?.scrollIntoView({ block: 'nearest' }),
    [cursorNode],
  );

  function choose(block: IcicleBlock | undefined, byKey: boolean): void {
    if (block) setCursor(block.node);
    if (block?.example) inspect(block.example, byKey);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.altKey || event.metaKey) return;
    if (event.key.startsWith('Arrow')) choose(cursor ? neighbour(blocks, cursor, event.key) : blocks[0], true);
    else if (event.key === 'Enter' && cursor) zoom(cursor.node);
    else if (event.key === 'Backspace') zoom(above.at(-1)?.node ?? 0);
    else return;
    event.preventDefault();
  }

  const draw = (block: IcicleBlock, row: number, isAbove: boolean) => {
    const [left, share] = isAbove ? [0, 1] : [block.startBytes / wholeBytes, block.retainedBytes / wholeBytes];
    const colors = block.type && !isAbove ? colorOfName(block.type) : undefined;
    return (
      // biome-ignore lint/a11y/useFocusableInteractive: the picture keeps the focus
      // biome-ignore lint/a11y/useKeyWithClickEvents: and takes the keys
      <div
        key={block.node}
        id={`${id}-${block.node}`}
        role="treeitem"
        aria-level={row + 1}
        aria-label={labelOf(block)}
        aria-selected={block === cursor}
        title={labelOf(block)}
        style={{
          top: `${row * ROW_HEIGHT}px`,
          left: `${left * 100}%`,
          width: `${share * 100}%`,
          background: colors?.fill,
          color: colors?.text,
        }}
        onClick={() => (isAbove ? zoom(block.node) : choose(block, false))}
        onDblClick={() => zoom(block.node)}
      >
        {share * width >= NARROWEST_LABELLED && shortType(labelOf(block))}
      </div>
    );
  };
  const rows = ancestors.length + (blocks.at(-1)?.depth ?? 0) + 1;
  return (
    <>
      <div class="toolbar">
        {children}
        <span class="muted hint">
          {cursor ? labelOf(cursor) : 'Objects of one type are merged. Double-click a block to zoom in.'}
        </span>
        {node !== 0 && (
          <button type="button" onClick={() => zoom(0)}>
            Whole heap
          </button>
        )}
      </div>
      <Status of={asked} />
      <div class="scrolls" ref={frame}>
        {blocks.length > 0 && (
          <div
            class="icicle"
            role="tree"
            tabIndex={0}
            aria-label="Dominators by type"
            aria-activedescendant={cursor && `${id}-${cursor.node}`}
            style={{ height: `${rows * ROW_HEIGHT}px` }}
            onKeyDown={onKeyDown}
          >
            {ancestors.map((block, row) => draw(block, row, true))}
            {blocks.map((block) => draw(block, ancestors.length + block.depth, false))}
          </div>
        )}
      </div>
    </>
  );
}
