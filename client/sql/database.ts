// What runs in the thread of the SQL engine, in the page and in Node.
import type { TableBatch, TableSchema } from '../../pkg/tideroot.js';
import type { Failure } from '../commands.ts';
import { Catalog, SLICE_ID_TYPE, type WantedColumn } from './catalog.ts';
import { Connection, quoteName, quoteText } from './connection.ts';
import { isNotOneSelect, sqlFailure } from './failure.ts';
import { assertHarmless, type PlanNode, type Read, readsOf } from './plan.ts';
import type { ResultColumn, ResultPage, SqlResult } from './types.ts';
import { plainRows } from './values.ts';

export type Outcome<T> = { value: T } | { failure: Failure };
export type Database = typeof database;

const NUMBER_TYPE = /^(U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|FLOAT|DOUBLE|DECIMAL\([\d,]+\))$/;
/** JSON has these too. Any other type leaves as DuckDB's text for it. */
const PLAIN_TYPE = /^(BOOLEAN|VARCHAR|STRUCT\(.*|MAP\(.*|.*\])$/s;

let connection: Connection;
let catalog: Catalog;
/** The list of columns by which each result is read. */
const selections = new Map<number, string>();

/** `query` takes one SELECT and no other statement. */
const asSelect = (sql: string) => `FROM query(${quoteText(sql)})`;

function planIn(schema: string, sql: string): PlanNode[] {
  connection.run(`SET search_path = '${schema}'`);
  let plan: PlanNode[];
  try {
    plan = JSON.parse(String(connection.table(`EXPLAIN (FORMAT json) ${asSelect(sql)}`).at(0)?.explain_value));
  } catch (thrown) {
    // Such an error points at our call. The text alone fails in the same way, at its own place.
    if (!isNotOneSelect(thrown)) connection.check(sql);
    throw sqlFailure(thrown);
  }
  assertHarmless(plan);
  return plan;
}

async function storeResult(schema: string, id: number, sql: string): Promise<SqlResult> {
  planIn(schema, sql);
  await connection.runInSteps(`CREATE OR REPLACE TABLE stored.result_${id} AS ${asSelect(sql)}`);
  const [columns, selection] = [[] as ResultColumn[], [] as string[]];
  for (const [name, type] of plainRows(connection.table(`DESCRIBE stored.result_${id}`)) as [string, string][]) {
    const isNumber = NUMBER_TYPE.test(type);
    columns.push({ name, kind: type === SLICE_ID_TYPE ? 'sliceId' : isNumber ? 'number' : 'other' });
    selection.push(quoteName(name) + (isNumber || PLAIN_TYPE.test(type) ? '' : '::VARCHAR'));
  }
  selections.set(id, selection.join());
  return { id, columns, total: Number(connection.table(`SELECT count(*) AS n FROM stored.result_${id}`).at(0)?.n) };
}

async function outcomeOf<T>(work: () => T | Promise<T>, sql?: string): Promise<Outcome<T>> {
  try {
    return { value: await work() };
  } catch (thrown) {
    return { failure: sqlFailure(thrown, sql).toJSON() };
  }
}

export const database = {
  start: (wasm: WebAssembly.Module, memoryBytes?: number) =>
    outcomeOf(async () => {
      connection = await Connection.open(wasm, memoryBytes);
    }),

  define: (tables: TableSchema[]) =>
    outcomeOf(() => {
      catalog = new Catalog(connection, tables);
    }),

  reads: (sql: string) => outcomeOf((): Read[] => readsOf(planIn('probe', sql), catalog.tables), sql),
  create: (table: string, columns: WantedColumn[]) => outcomeOf(() => catalog.create(table, columns)),
  append: (table: string, batch: TableBatch) => outcomeOf(() => catalog.append(table, batch)),
  show: (table: string, columns: string[]) => outcomeOf(() => catalog.show(table, columns)),

  /** Enumerations are only for speed: what they cannot do, such as `name[1:3]`, text can, and DESCRIBE shows text. */
  run: (id: number, sql: string, readsRows: boolean) =>
    outcomeOf(async () => {
      try {
        if (readsRows) return await storeResult('fast', id, sql);
      } catch (thrown) {
        if (sqlFailure(thrown).kind !== 'usage') throw thrown;
      }
      return storeResult('text', id, sql);
    }, sql),

  cancel: () => connection?.cancel(),

  rows: (id: number, { offset, limit, sort, ascending }: ResultPage) =>
    outcomeOf(() => {
      const order = sort === undefined ? '' : `ORDER BY r.${quoteName(sort)} ${ascending ? 'ASC' : 'DESC'}, r.rowid`;
      const page = `FROM stored.result_${id} r ${order} LIMIT ${limit} OFFSET ${offset}`;
      return plainRows(connection.table(`SELECT ${selections.get(id)} ${page}`));
    }),

  release: (id: number) =>
    outcomeOf(() => {
      selections.delete(id);
      connection.run(`DROP TABLE IF EXISTS stored.result_${id}`);
    }),
};
