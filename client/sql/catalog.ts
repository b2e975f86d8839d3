// The tables in the database, of which only the columns that queries have read are filled.
//
// A query can be bound in three schemas, whose tables have the same names and columns:
// - `probe` has views of three rows in `extremes`, so that a plan rules nothing out and shows all that is read;
// - `fast` has views of what is loaded, which lies in `stored`. Any other column is an error when it is read;
// - `text` has the same views with text in place of enumerations.
import { columnFromArray, tableFromColumns, tableToIPC, utf8 } from '@uwdata/flechette';
import type { ColumnSchema, ColumnType, TableBatch, TableSchema } from '../../pkg/tideroot.js';
import { arrowStream } from './arrow.ts';
import { type Connection, quoteName, quoteText } from './connection.ts';

export const SLICE_ID_TYPE = 'UINTEGER';

const TEXT = { sql: 'VARCHAR', least: "''", most: 'repeat(chr(1114111), 8)' };
const TYPES: Record<ColumnType, typeof TEXT> = {
  integer: { sql: 'BIGINT', least: '-9223372036854775807', most: '9223372036854775807' },
  sliceId: { sql: SLICE_ID_TYPE, least: '0', most: '4294967295' },
  number: { sql: 'DOUBLE', least: "'-inf'", most: "'nan'" },
  boolean: { sql: 'BOOLEAN', least: 'false', most: 'true' },
  label: TEXT,
  text: TEXT,
};

export interface WantedColumn {
  name: string;
  /** With these it is an enumeration, which groups several times as fast as text. */
  labels: string[] | null;
}

export class Catalog {
  readonly #connection: Connection;
  readonly tables: TableSchema[];
  readonly #enumerations = new Set<string>();

  constructor(connection: Connection, tables: TableSchema[]) {
    this.#connection = connection;
    this.tables = tables;
    connection.run(['extremes', 'probe', 'stored', 'fast', 'text'].map((name) => `CREATE SCHEMA ${name};`).join(''));
    for (const { name, columns } of tables) {
      const extremes = ({ name, type }: ColumnSchema) =>
        `unnest([${TYPES[type].least}, ${TYPES[type].most}, NULL]::${TYPES[type].sql}[]) AS ${quoteName(name)}`;
      connection.run(`CREATE TABLE extremes.${name} AS SELECT ${columns.map(extremes)}`);
      // In a recursive query all columns of a view are read, and the plan names them only for a view.
      connection.run(`CREATE VIEW probe.${name} AS FROM extremes.${name}`);
      this.show(name, []);
    }
  }

  #columnsOf(table: string): ColumnSchema[] {
    return this.tables.find(({ name }) => name === table)?.columns ?? [];
  }

  /** Lets queries see these columns. */
  show(table: string, loaded: string[]): void {
    const refusal = (what: string) => `error(${quoteText(`${what} is not loaded`)})`;
    const source = loaded.length > 0 ? `FROM stored.${table}` : `WHERE ${refusal(table)}::BOOLEAN`;
    for (const schema of ['fast', 'text']) {
      const columns = this.#columnsOf(table).map(({ name, type }) => {
        const isLoaded = loaded.includes(name);
        const cast = isLoaded && schema === 'fast' ? '' : `::${TYPES[type].sql}`;
        return `${isLoaded ? quoteName(name) : refusal(`${table}.${name}`)}${cast} AS ${quoteName(name)}`;
      });
      this.#connection.run(`CREATE OR REPLACE VIEW ${schema}.${table} AS SELECT ${columns} ${source}`);
    }
  }

  /** Makes the table anew, empty and hidden. */
  create(table: string, wanted: WantedColumn[]): void {
    this.show(table, []);
    this.#connection.run(`DROP TABLE IF EXISTS stored.${table}`);
    const columns = this.#columnsOf(table).flatMap(({ name, type }) => {
      const labels = wanted.find((column) => column.name === name)?.labels;
      if (labels === undefined) return [];
      return `${quoteName(name)} ${labels?.length ? this.#enumeration(`${table}_${name}`, labels) : TYPES[type].sql}`;
    });
    this.#connection.run(`CREATE TABLE stored.${table} (${columns})`);
  }

  append(table: string, batch: TableBatch): void {
    this.#connection.insert('stored', table, arrowStream(batch));
  }

  /** The labels come from a file, so they go in as data and never as SQL. */
  #enumeration(name: string, labels: string[]): string {
    if (!this.#enumerations.has(name)) {
      const stream = tableToIPC(tableFromColumns({ label: columnFromArray(labels, utf8()) }), { format: 'stream' });
      this.#connection.run('CREATE OR REPLACE TABLE stored.labels (label VARCHAR)');
      this.#connection.insert('stored', 'labels', stream as Uint8Array);
      this.#connection.run(`CREATE TYPE stored.${name} AS ENUM (FROM stored.labels); DROP TABLE stored.labels`);
      this.#enumerations.add(name);
    }
    return `"stored".${name}`;
  }
}
