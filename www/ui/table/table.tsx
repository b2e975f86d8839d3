// A table of any length: only the rows in view are fetched and rendered.
import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { plural } from '../../../client/format.ts';
import { type MenuItem, openMenu } from '../menu.tsx';
import { markFirstPaint } from '../paint.ts';
import { Status } from '../status.tsx';
import { Cell, Heading, type Tree } from './cells.tsx';
import { useCursor, useFirstRow, useOrder, useWidths } from './choices.ts';
import type { Column } from './columns.ts';
import { CsvButtons } from './csv-buttons.tsx';
import { type Order, type RowSource, useRows } from './rows.ts';
import { HEADER_HEIGHT, ROW_HEIGHT, useRowScroll } from './scroll.ts';
import './table.css';

/** Past the end of any list. */
const FAR = 2 ** 40;

interface TableProps<Row> {
  /** Names it for screen readers, its CSV file, and links, which keep its order, widths, scroll and cursor. */
  label: string;
  columns: Column<Row>[];
  source: RowSource<Row>;
  /** How the source orders its rows unless told. */
  order?: Order;
  /** A click, or the arrow keys. `byUser` is false for `selectFirst`. */
  onSelect?(row: Row, byUser: boolean, byKey: boolean): void;
  /** A double click, or Enter. */
  onActivate?(row: Row): void;
  /** What the right button, or the menu key, offers for a row. */
  menuOf?(row: NoInfer<Row>): MenuItem[];
  /** Unless given, the row under the cursor is shown as selected. */
  isSelected?(row: Row): boolean;
  /** Selects the first row of each new list, or the row that was selected when that list was last shown. */
  selectFirst?: boolean;
  /** The scroll position lasts as long as this does; by default, as long as the source's key. For trees. */
  scrollKey?: string;
  /** Moves the cursor to this row of the source's own order, without selecting it. */
  cursorAt?: number;
  tree?: Tree<Row>;
  /** Said when there are no rows. */
  empty?: ComponentChildren;
  /** Go in the toolbar. */
  children?: ComponentChildren;
}

export function Table<Row>(props: TableProps<Row>) {
  const { label, source, tree, onSelect, onActivate } = props;
  const [columns, resize] = useWidths(label, props.columns);
  const id = useId();
  const [chosenOrder, setOrder] = useOrder(label, props.columns);
  const { current, shown } = useRows(source, chosenOrder);
  const total = shown.total ?? 0;
  const list = JSON.stringify([props.scrollKey ?? source.key, chosenOrder?.sort, chosenOrder?.ascending]);
  const scroll = useRowScroll(total, useFirstRow(label, list));
  const [chosenCursor, setCursor] = useCursor(label, list);
  const cursor = chosenCursor ?? (props.selectFirst ? 0 : -1);
  /** Set while the cursor's row is to be selected as soon as it has been fetched. */
  const awaited = useRef<{ byUser: boolean }>(undefined);
  const isTouched = useRef(false);
  const cursorRow = current.row(cursor);

  useLayoutEffect(() => {
    awaited.current = props.selectFirst ? { byUser: false } : undefined;
  }, [list]);

  useLayoutEffect(() => {
    if (props.cursorAt === undefined || chosenOrder || total === 0) return;
    setCursor(props.cursorAt);
    scroll.reveal(props.cursorAt);
  }, [props.cursorAt, total]);

  useLayoutEffect(() => {
    // Panels count on the first page, wherever the list was left; and a kept cursor can be out of view.
    if (current.total === undefined) current.want(0, 0);
    else if (awaited.current && cursorRow === undefined && cursor < current.total) current.want(cursor, cursor);
    else
      current.want(scroll.first, Math.max(scroll.first, Math.min(current.total - 1, scroll.first + scroll.wholeRows)));
    if (total > 0) markFirstPaint();
    const selection = awaited.current;
    if (selection?.byUser && current.total && cursor >= current.total) moveTo(cursor);
    if (!selection || cursorRow === undefined) return;
    awaited.current = undefined;
    onSelect?.(cursorRow, selection.byUser, selection.byUser);
  });

  /** Keys are meant for the list that was asked for, even before its length is known. */
  function moveTo(index: number, byKey = true): void {
    const to = Math.max(0, Math.min((current.total ?? FAR) - 1, index));
    const row = current.row(to);
    setCursor(to);
    scroll.reveal(to);
    awaited.current = row === undefined ? { byUser: true } : undefined;
    if (row !== undefined) onSelect?.(row, true, byKey);
  }

  /** A click is meant for the row that was seen, even if its list is about to be replaced. */
  function onClick(row: Row, index: number): void {
    if (current === shown) moveTo(index, false);
    else {
      // A tree's next list is the same one, folded otherwise.
      setCursor(tree ? index : null);
      awaited.current = undefined;
      onSelect?.(row, true, false);
    }
  }

  /** Stands for a double click, which not every touch screen gives. */
  const isSecondTap = (event: MouseEvent, index: number) =>
    !!onActivate &&
    index === cursor &&
    isTouched.current &&
    !(event.target as Element).closest('.twisty, button, [role=link]');

  function onMenu(event: MouseEvent, row: Row | undefined): boolean {
    if (!props.menuOf || row === undefined) return false;
    event.preventDefault();
    openMenu(label, event.clientX, event.clientY, props.menuOf(row));
    return true;
  }

  function fold(row: Row, tree: Tree<Row>, open: boolean): void {
    if (tree.isExpanded(row) === !open) tree.toggle(row);
    else if (open) moveTo(cursor + 1);
    else {
      const isParent = (above: Row | undefined) => above === undefined || tree.depth(above) < tree.depth(row);
      let parent = cursor - 1;
      while (!isParent(current.row(parent))) parent--;
      if (parent >= 0) moveTo(parent);
    }
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget || event.altKey || event.metaKey) return;
    const page = scroll.wholeRows;
    const steps: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: FAR,
      Home: -FAR,
    };
    const step = steps[event.key];
    if (step !== undefined) moveTo(cursor + step);
    else if (cursorRow === undefined) return;
    else if (event.key === 'Enter') onActivate ? onActivate(cursorRow) : moveTo(cursor);
    else if (tree && /^Arrow/.test(event.key)) fold(cursorRow, tree, event.key === 'ArrowRight');
    else return;
    event.preventDefault();
  }

  const setWidths = columns.reduce((sum, { width = 0 }) => sum + width, 0);
  const indexes = Array.from(
    { length: Math.min(scroll.wholeRows + 1, total - scroll.first) },
    (_, n) => scroll.first + n,
  );
  return (
    <div
      class="table"
      style={{
        '--row-height': `${ROW_HEIGHT}px`,
        '--heading-height': `${HEADER_HEIGHT}px`,
        '--set-widths': `${setWidths}px`,
        '--free-columns': columns.filter(({ width }) => !width).length,
      }}
    >
      <div class="toolbar">
        {props.children}
        <span class="toolbar-end">
          <span class="muted count">{shown.total !== undefined && plural(total, 'row')}</span>
          <CsvButtons label={label} columns={props.columns} total={current.total} fetch={current.fetch} />
        </span>
      </div>
      <div class="table-scroll" ref={scroll.scroller} onScroll={scroll.onScroll} onWheel={scroll.onWheel}>
        <div style={{ height: `${scroll.contentHeight}px` }}>
          <div class="table-window" style={{ height: `${scroll.height}px` }}>
            {/* biome-ignore lint/a11y/useAriaPropsSupportedByRole: both roles support these */}
            <table
              role={tree ? 'treegrid' : 'grid'}
              tabIndex={0}
              aria-label={label}
              aria-busy={current !== shown || (shown.total === undefined && !shown.error)}
              aria-rowcount={total + 1}
              aria-activedescendant={indexes.includes(cursor) ? `${id}-${cursor}` : undefined}
              onKeyDown={onKeyDown}
              onPointerDown={({ pointerType }) => (isTouched.current = pointerType === 'touch')}
              onContextMenu={(event) => event.target === event.currentTarget && onMenu(event, cursorRow)}
            >
              <thead>
                <tr aria-rowindex={1}>
                  {columns.map((column, place) => (
                    <Heading
                      key={column.title}
                      column={column}
                      order={chosenOrder ?? props.order}
                      onOrder={setOrder}
                      edge={columns.slice(0, place).some(({ width }) => !width) ? 'left' : 'right'}
                      onWidth={(width) => resize(column.title, width)}
                    />
                  ))}
                </tr>
              </thead>
              <tbody>
                {indexes.map((index) => {
                  const row = shown.row(index);
                  const rowProps = { id: `${id}-${index}`, 'aria-rowindex': index + 2 };
                  if (row === undefined) {
                    return (
                      <tr key={index} {...rowProps}>
                        <td class="muted" colSpan={columns.length}>
                          …
                        </td>
                      </tr>
                    );
                  }
                  return (
                    <tr
                      key={index}
                      {...rowProps}
                      class={index === cursor ? 'cursor' : undefined}
                      aria-selected={props.isSelected ? props.isSelected(row) : index === cursor}
                      aria-level={tree && tree.depth(row) + 1}
                      aria-expanded={tree?.isExpanded(row)}
                      onClick={(event) => (isSecondTap(event, index) ? onActivate?.(row) : onClick(row, index))}
                      onContextMenu={(event) => onMenu(event, row) && onClick(row, index)}
                      onDblClick={() => isTouched.current || onActivate?.(row)}
                    >
                      {columns.map((column, place) => (
                        <Cell key={column.title} column={column} row={row} tree={place === 0 ? tree : undefined} />
                      ))}
                    </tr>
                  );
                })}
              </tbody>
            </table>
            <Status
              of={{ pending: current.total === undefined && !current.error, done: current.done, error: current.error }}
            />
            {current.total === 0 && <p class="notice">{props.empty ?? 'Nothing to list.'}</p>}
          </div>
        </div>
      </div>
    </div>
  );
}
