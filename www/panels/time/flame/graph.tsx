// The canvas of a flame graph, with its pointer and keys.
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useKeptScroll } from '../../../ui/kept-scroll.ts';
import { markFirstPaint } from '../../../ui/paint.ts';
import { useSize } from '../../../ui/use-size.ts';
import { boxAt, type Flame, paintFlame, ROW_HEIGHT, stepFrom } from './layout.ts';

/** Rows that stay in view above a box that has been zoomed to. */
const CONTEXT_ROWS = 2;

const TIP_OFFSET = 14;

const darkTheme = matchMedia('(prefers-color-scheme: dark)');

interface Props {
  flame: Flame;
  isSearched: boolean;
  /** The box under the pointer or the keys, or -1. */
  cursor: number;
  onCursor(index: number): void;
  onZoom(index: number): void;
  onMenu(index: number, x: number, y: number): void;
  /** About the box under the pointer. */
  tip: ComponentChildren;
}

export function FlameGraph({ flame, isSearched, cursor, onCursor, onZoom, onMenu, tip }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width, height } = useSize(scroller);
  const [scrollTop, setScrollTop] = useState(0);
  const tipElement = useRef<HTMLDivElement>(null);
  const [pointer, setPointer] = useState<{ x: number; y: number }>();
  const rows = (flame.boxes.at(-1)?.depth ?? 0) + 1;

  useLayoutEffect(() => {
    const paint = () =>
      canvas.current && paintFlame(canvas.current, { flame, width, height, scrollTop, isSearched, outlined: cursor });
    paint();
    markFirstPaint();
    darkTheme.addEventListener('change', paint);
    return () => darkTheme.removeEventListener('change', paint);
  }, [flame, width, height, scrollTop, isSearched, cursor]);

  useLayoutEffect(() => {
    scroller.current?.scrollTo({ top: (flame.focused - CONTEXT_ROWS) * ROW_HEIGHT });
  }, [flame.focused]);
  useKeptScroll(scroller, 'flame', flame.focused);

  useLayoutEffect(() => {
    if (!pointer || !tipElement.current) return;
    const { offsetWidth, offsetHeight, style } = tipElement.current;
    const below = pointer.y + TIP_OFFSET;
    style.left = `${Math.max(0, Math.min(pointer.x + TIP_OFFSET, innerWidth - offsetWidth - 4))}px`;
    style.top = `${below + offsetHeight < innerHeight ? below : pointer.y - TIP_OFFSET - offsetHeight}px`;
  });

  /** The menu key has no box under a pointer. */
  function onContextMenu(event: MouseEvent): void {
    const index = event.target === canvas.current ? boxUnder(event) : cursor < 0 ? flame.focused : cursor;
    if (index < 0) return;
    event.preventDefault();
    onMenu(index, event.clientX, event.clientY);
  }

  const boxUnder = ({ offsetX, offsetY }: MouseEvent) =>
    boxAt(flame, offsetX / width, Math.floor((offsetY + scrollTop) / ROW_HEIGHT));

  function onKeyDown(event: KeyboardEvent): void {
    const from = cursor < 0 ? flame.focused : cursor;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key.startsWith('Arrow')) {
      const next = stepFrom(flame, from, event.key);
      const top = (flame.boxes[next]?.depth ?? 0) * ROW_HEIGHT;
      scroller.current?.scrollTo({ top: Math.min(top, Math.max(scrollTop, top + ROW_HEIGHT - height)) });
      onCursor(next);
      setPointer(undefined);
    } else if (event.key === 'Enter') onZoom(from);
    else if (event.key === 'Backspace') onZoom(Math.max(0, flame.focused - 1));
    else if (event.key === 'Escape' && flame.focused > 0) onZoom(0);
    else return;
    event.preventDefault();
  }

  return (
    <div
      ref={scroller}
      class="flame"
      role="application"
      aria-label="Flame graph. Arrows move between boxes, Enter zooms in and Backspace out"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it is worked by keys
      tabIndex={0}
      onKeyDown={onKeyDown}
      onContextMenu={onContextMenu}
      onScroll={({ currentTarget }) => setScrollTop(currentTarget.scrollTop)}
    >
      <div style={{ height: `${Math.max(height, rows * ROW_HEIGHT)}px` }}>
        <canvas
          ref={canvas}
          style={{ width: `${width}px`, height: `${height}px`, cursor: cursor < 0 ? 'default' : 'pointer' }}
          onPointerMove={(event) => {
            onCursor(boxUnder(event));
            setPointer({ x: event.clientX, y: event.clientY });
          }}
          onPointerLeave={() => {
            onCursor(-1);
            setPointer(undefined);
          }}
          onClick={(event) => boxUnder(event) >= 0 && onZoom(boxUnder(event))}
        />
      </div>
      {pointer && cursor >= 0 && (
        <div class="flame-tip" role="tooltip" ref={tipElement}>
          {tip}
        </div>
      )}
    </div>
  );
}
