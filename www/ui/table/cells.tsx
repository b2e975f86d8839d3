import { useRef } from 'preact/hooks';
import { printable } from '../../../client/printable.ts';
import { Icon } from '../icon.tsx';
import type { Column } from './columns.ts';
import type { Order } from './rows.ts';

/** Makes a table a tree. Its source lists the rows that are unfolded, in order. */
export interface Tree<Row> {
  depth(row: Row): number;
  /** Undefined for a leaf. */
  isExpanded(row: Row): boolean | undefined;
  toggle(row: Row): void;
}

const DEEPEST_INDENT = 24;

interface GripProps {
  /** The one that moves: that which faces the column that takes the rest of the room. */
  edge: 'left' | 'right';
  onWidth(width?: number): void;
}

function Grip({ width, edge, onWidth }: GripProps & { width: number }) {
  const start = useRef({ x: 0, width });
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: a width shows nothing that the cell's title does not
    <span
      class={`column-grip ${edge}`}
      title="Drag to resize, double-click to undo"
      onPointerDown={({ currentTarget, pointerId, clientX }) => {
        currentTarget.setPointerCapture(pointerId);
        start.current = { x: clientX, width };
      }}
      onPointerMove={({ currentTarget, pointerId, clientX }) => {
        if (!currentTarget.hasPointerCapture(pointerId)) return;
        onWidth(start.current.width + (clientX - start.current.x) * (edge === 'left' ? -1 : 1));
      }}
      onDblClick={() => onWidth()}
    />
  );
}

interface HeadingProps<Row> extends GripProps {
  column: Column<Row>;
  order: Order | undefined;
  onOrder(order: Order): void;
}

export function Heading<Row>({ column, order, onOrder, ...grip }: HeadingProps<Row>) {
  const { sort, title } = column;
  const ascending = sort && sort === order?.sort ? order.ascending : undefined;
  return (
    <th
      scope="col"
      class={column.format && 'number'}
      style={{ width: column.width && `${column.width}px` }}
      title={column.hint}
      aria-sort={ascending === undefined ? undefined : ascending ? 'ascending' : 'descending'}
    >
      {sort ? (
        <button type="button" onClick={() => onOrder({ sort, ascending: !(ascending ?? !!column.format) })}>
          {title}
          {ascending !== undefined && <Icon name={ascending ? 'up' : 'down'} />}
        </button>
      ) : (
        title
      )}
      {column.width && <Grip width={column.width} {...grip} />}
    </th>
  );
}

export function Cell<Row>({ column, row, tree }: { column: Column<Row>; row: Row; tree?: Tree<Row> }) {
  const value = column.value(row);
  const text =
    typeof value === 'number' && column.format ? column.format(value) : String(value ?? (column.format ? '–' : ''));
  const share = column.share?.(row);
  const expanded = tree?.isExpanded(row);
  return (
    <td
      class={column.format && 'number'}
      title={
        column.format && value !== null ? `${value?.toLocaleString('en-US')} ${column.unit ?? ''}` : printable(text)
      }
      style={{ '--share': share, '--depth': tree && Math.min(tree.depth(row), DEEPEST_INDENT) }}
    >
      {tree && (
        <span class="twisty" onPointerDown={() => expanded === undefined || tree.toggle(row)}>
          {expanded !== undefined && <Icon name={expanded ? 'down' : 'right'} />}
        </span>
      )}
      {column.render ? column.render(row) : text}
    </td>
  );
}
