// Which rows of a long list are in view. Browsers cap an element's height, so past a point the scrollbar is scaled.
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useSize } from '../use-size.ts';

/** A finger needs more room than a mouse. */
export const [ROW_HEIGHT, HEADER_HEIGHT] = matchMedia('(pointer: coarse)').matches ? [32, 32] : [22, 24];
const TALLEST = 4_000_000;

/** `wanted` is the row to have at the top; the scrollbar follows it. */
export function useRowScroll(total: number, [wanted, setWanted]: [number, (row: number) => void]) {
  const scroller = useRef<HTMLDivElement>(null);
  const { height } = useSize(scroller);
  /** Where the scrollbar was last seen or put, and the row, with its fraction, that this stands for. */
  const bar = useRef({ top: 0, row: 0, pixelsPerRow: ROW_HEIGHT });
  const wholeRows = Math.max(1, Math.floor((height - HEADER_HEIGHT) / ROW_HEIGHT));
  const lastFirst = Math.max(0, total - wholeRows);
  const pixelsPerRow = Math.min(ROW_HEIGHT, TALLEST / Math.max(1, lastFirst));
  const first = Math.min(lastFirst, wanted);

  function place(row: number): void {
    if (!scroller.current) return;
    scroller.current.scrollTop = row * pixelsPerRow;
    bar.current = { top: scroller.current.scrollTop, row, pixelsPerRow };
  }

  useLayoutEffect(() => {
    if (Math.round(bar.current.row) !== first || bar.current.pixelsPerRow !== pixelsPerRow) place(first);
  }, [first, pixelsPerRow]);

  function scrollTo(row: number): void {
    const clamped = Math.max(0, Math.min(lastFirst, row));
    place(clamped);
    setWanted(Math.round(clamped));
  }

  return {
    scroller,
    first,
    wholeRows,
    height,
    contentHeight: height + lastFirst * pixelsPerRow,
    reveal(row: number) {
      if (row < first) scrollTo(row);
      else if (row >= first + wholeRows) scrollTo(row - wholeRows + 1);
    },
    onScroll() {
      const top = Math.max(0, scroller.current?.scrollTop ?? 0);
      if (top === bar.current.top) return;
      bar.current = { top, row: top / pixelsPerRow, pixelsPerRow };
      setWanted(Math.round(bar.current.row));
    },
    /** Keeps a turn of the wheel at a few rows when the scrollbar is scaled. */
    onWheel(event: WheelEvent) {
      if (pixelsPerRow === ROW_HEIGHT || event.ctrlKey) return;
      event.preventDefault();
      scrollTo(bar.current.row + event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? ROW_HEIGHT : 1));
    },
  };
}
