// Which rows of a long list are in view. Browsers cap an element's height, so past a point the scrollbar is scaled.
import { useRef, useState } from 'preact/hooks';
import { useSize } from '../use-size.ts';

export const ROW_HEIGHT = 22;
const HEADER_HEIGHT = 24;
const TALLEST = 4_000_000;

export function useRowScroll(total: number) {
  const scroller = useRef<HTMLDivElement>(null);
  const { height } = useSize(scroller);
  const [position, setPosition] = useState(0);
  const placedAt = useRef(0);
  const wholeRows = Math.max(1, Math.floor((height - HEADER_HEIGHT) / ROW_HEIGHT));
  const lastFirst = Math.max(0, total - wholeRows);
  const pixelsPerRow = Math.min(ROW_HEIGHT, TALLEST / Math.max(1, lastFirst));
  const first = Math.min(lastFirst, Math.round(position));

  const scrollTo = (row: number) => {
    const clamped = Math.max(0, Math.min(lastFirst, row));
    setPosition(clamped);
    if (!scroller.current) return;
    scroller.current.scrollTop = clamped * pixelsPerRow;
    placedAt.current = scroller.current.scrollTop;
  };

  return {
    scroller,
    first,
    wholeRows,
    height,
    contentHeight: height + lastFirst * pixelsPerRow,
    scrollTo,
    reveal(row: number) {
      if (row < first) scrollTo(row);
      else if (row >= first + wholeRows) scrollTo(row - wholeRows + 1);
    },
    onScroll() {
      const top = scroller.current?.scrollTop ?? 0;
      if (top !== placedAt.current) setPosition(top / pixelsPerRow);
      placedAt.current = top;
    },
    /** Keeps a turn of the wheel at a few rows when the scrollbar is scaled. */
    onWheel(event: WheelEvent) {
      if (pixelsPerRow === ROW_HEIGHT || event.ctrlKey) return;
      event.preventDefault();
      scrollTo(position + event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? ROW_HEIGHT : 1));
    },
  };
}
