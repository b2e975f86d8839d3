// A batch of the core as an Arrow stream. No row is looked at.
import {
  batchType,
  Column,
  type DataType,
  dictionary,
  float64,
  int64,
  tableFromColumns,
  tableToIPC,
  uint8,
  uint32,
  utf8,
} from '@uwdata/flechette';
import type { BatchColumn, TableBatch } from '../../pkg/tideroot.js';

const FIXED_TYPES = { integer: int64, sliceId: uint32, number: float64, boolean: uint8 };

/** Around buffers that are in Arrow's layout already. */
function arrowBatch(type: DataType, parts: { length: number; nullCount: number; [buffer: string]: unknown }) {
  const Batch = batchType(type, { useBigInt: true });
  return new Batch({ type, validity: new Uint8Array(), ...parts } as never);
}

function arrowColumn({ type, values, validity, nullCount, offsets, texts }: BatchColumn, length: number) {
  const rows = { length, nullCount, validity };
  if (type === 'text') return new Column([arrowBatch(utf8(), { ...rows, offsets, values: texts })]);
  if (type !== 'label') {
    const fixed = FIXED_TYPES[type]();
    return new Column([arrowBatch(fixed, { ...rows, values: new fixed.values(values.buffer as ArrayBuffer) })]);
  }
  // The encoder finds a dictionary by the identity of its type.
  const textType = utf8();
  const labels = new Column([
    arrowBatch(textType, { length: offsets.length - 1, nullCount: 0, offsets, values: texts }),
  ]);
  const indexes = arrowBatch(dictionary(textType, uint32()), { ...rows, values: new Uint32Array(values.buffer) });
  return new Column([Object.assign(indexes, { dictionary: labels })]);
}

export function arrowStream({ rows, columns }: TableBatch): Uint8Array {
  const named = columns.map((column): [string, Column<unknown>] => [column.name, arrowColumn(column, rows)]);
  return tableToIPC(tableFromColumns(named), { format: 'stream' }) as Uint8Array;
}
