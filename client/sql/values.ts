// The values of a result, as JSON can hold them.
import { type DataType, type Table, Type } from '@uwdata/flechette';
import { cellOf, type SqlValue } from './types.ts';

function plain(value: unknown, type: DataType | undefined): SqlValue {
  if (value === null || value === undefined) return null;
  if (type?.typeId === Type.Decimal && type.scale > 0) return Number(`${value}e-${type.scale}`);
  if (typeof value === 'bigint') return value >= -(2n ** 53n) && value <= 2n ** 53n ? Number(value) : String(value);
  if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
  if (typeof value !== 'object') return value as boolean | string;
  const children = type && 'children' in type ? type.children : [];
  if (type?.typeId === Type.Struct) {
    return Object.fromEntries(children.map(({ name, type }) => [name, plain(Reflect.get(value, name), type)]));
  }
  const inner = children[0]?.type;
  if (type?.typeId === Type.Map && inner?.typeId === Type.Struct) {
    const [keys, values] = inner.children.map((field) => field.type);
    const pairs = value as [unknown, unknown][];
    return Object.fromEntries(pairs.map(([key, item]) => [cellOf(plain(key, keys)), plain(item, values)]));
  }
  return Array.from(value as Iterable<unknown>, (item) => plain(item, inner));
}

export function plainRows(table: Table): SqlValue[][] {
  const columns = table.children.map((column) => Array.from(column, (value) => plain(value, column.type)));
  return Array.from({ length: table.numRows }, (_, row) => columns.map((values) => values[row] ?? null));
}
