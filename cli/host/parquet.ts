// Writes the batches of a table as a Parquet file.
import type { SchemaElement } from 'hyparquet';
import { ByteWriter, type ColumnSource, ParquetWriter } from 'hyparquet-writer';
import type { BatchColumn, ColumnType, TableBatch } from '../../pkg/tideroot.js';

const TEXT = { type: 'BYTE_ARRAY', converted_type: 'UTF8' } as const;
/** Spark has no unsigned integers. */
const ELEMENTS: Record<ColumnType, Omit<SchemaElement, 'name'>> = {
  integer: { type: 'INT64' },
  sliceId: { type: 'INT64' },
  number: { type: 'DOUBLE' },
  boolean: { type: 'BOOLEAN' },
  label: TEXT,
  text: TEXT,
};

/** Ids and times mostly rise in small steps. Looking for repeated numbers costs more time than it saves room. */
function encodingOf({ name, type }: BatchColumn): ColumnSource['encoding'] {
  if (type === 'sliceId' || (type === 'integer' && (name === 'ts' || name === 'id'))) return 'DELTA_BINARY_PACKED';
  return type === 'label' || type === 'text' ? undefined : 'PLAIN';
}

function textsOf({ offsets, texts }: BatchColumn): string[] {
  const bytes = Buffer.from(texts.buffer, texts.byteOffset, texts.length);
  return Array.from(offsets.subarray(1), (end, index) => bytes.toString('utf8', offsets[index], end));
}

function readerOf(column: BatchColumn, rename: (label: string) => string): (row: number) => unknown {
  const { type, values } = column;
  if (type === 'boolean') return (row) => values[row] === 1;
  if (type === 'sliceId' || type === 'label') {
    const numbers = new Uint32Array(values.buffer);
    const labels = textsOf(column).map(rename);
    return type === 'label' ? (row) => labels[numbers[row] ?? 0] : (row) => BigInt(numbers[row] ?? 0);
  }
  const cells =
    type === 'text'
      ? textsOf(column)
      : new (type === 'number' ? Float64Array : BigInt64Array)(values.buffer as ArrayBuffer);
  return (row) => cells[row];
}

function sourceOf(column: BatchColumn, rows: number, renameFile: (name: string) => string): ColumnSource {
  const read = readerOf(column, column.name === 'file' ? renameFile : (label) => label);
  const data = new Array(rows);
  for (let row = 0; row < rows; row++)
    data[row] = ((column.validity[row >> 3] ?? 0) >> (row & 7)) & 1 ? read(row) : null;
  return { name: column.name, data, encoding: encodingOf(column) };
}

export class ParquetFile {
  readonly #bytes = new ByteWriter();
  readonly #writer: ParquetWriter;
  readonly #renameFile: (name: string) => string;

  /** `renameFile` gives what the column `file` is to say. */
  constructor(columns: { name: string; type: ColumnType }[], renameFile: (name: string) => string) {
    const fields = columns.map(
      ({ name, type }): SchemaElement => ({ name, repetition_type: 'OPTIONAL', ...ELEMENTS[type] }),
    );
    const schema = [{ name: 'root', num_children: fields.length }, ...fields];
    this.#writer = new ParquetWriter({ writer: this.#bytes, schema, createdBy: 'tideroot' });
    this.#renameFile = renameFile;
  }

  /** The next bytes of the file: one row group. */
  add({ columns, rows }: TableBatch): Uint8Array {
    const columnData = columns.map((column) => sourceOf(column, rows, this.#renameFile));
    this.#writer.write({ columnData, rowGroupSize: rows });
    return this.#take();
  }

  /** Its last bytes. */
  finish(): Uint8Array {
    this.#writer.finish();
    return this.#take();
  }

  #take(): Uint8Array {
    const taken = this.#bytes.getBytes().slice();
    this.#bytes.index = 0;
    return taken;
  }
}
