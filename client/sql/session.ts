// SQL over one trace: fills the engine with what each query reads, and runs one thing at a time.
import { transfer } from 'comlink';
import type { TableBatch, TableSchema } from '../../pkg/tideroot.js';
import { cancelled, type QueryControl, TiderootError, usageError } from '../commands.ts';
import { formatCount } from '../format.ts';
import { type Ask, batchesOf } from './batches.ts';
import type { Read } from './plan.ts';
import type { SqlThread } from './thread.ts';
import type { ResultPage, SqlAnswer, SqlOptions, SqlResult, SqlValue } from './types.ts';

/** The JSON of many more would pass the length of a string. */
export const MAX_ANSWER_ROWS = 1_000_000;
const ROWS_PER_MESSAGE = 50_000;

export type SqlProgress = { stage: 'starting' | 'running' } | { stage: 'loading'; table: string; done: number };

export interface SqlControl {
  signal?: AbortSignal;
  onProgress?(progress: SqlProgress): void;
}

/** A thread, and what it holds. */
interface Engine {
  thread: SqlThread;
  tables?: TableSchema[];
  /** The columns of each table. */
  loaded: Map<string, string[]>;
  results: Set<number>;
}

const buffersOf = ({ columns }: TableBatch) =>
  columns.flatMap(({ values, validity, offsets, texts }) => [values, validity, offsets, texts].map((it) => it.buffer));

function checked({ query, limit, offset = 0, ...others }: SqlOptions): SqlOptions & { offset: number } {
  const [unknown] = Object.keys(others);
  if (unknown)
    throw usageError(`wrong options: unknown option \`${unknown}\`, expected \`query\`, \`limit\` or \`offset\``);
  if (typeof query !== 'string') throw usageError('wrong options: `query` must be the text of a SELECT');
  if (![limit ?? 0, offset].every((count) => Number.isSafeInteger(count) && count >= 0)) {
    throw usageError('wrong options: `limit` and `offset` must be whole numbers');
  }
  return { query, limit, offset };
}

/** What `work` gives, unless the signal comes first. */
function unlessAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(cancelled());
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort));
  });
}

export class SqlSession {
  readonly #ask: Ask;
  readonly #newThread: () => SqlThread;
  #engine: Engine | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #nextId = 0;
  #isClosed = false;
  /** The latest of `answer`, for its further pages. */
  #answered: { query: string; result: SqlResult } | undefined;

  constructor(ask: Ask, newThread: () => SqlThread) {
    this.#ask = ask;
    this.#newThread = newThread;
  }

  /** Starts the engine ahead of the first query. */
  warmUp(): void {
    if (!this.#isClosed) this.#current();
  }

  run(sql: string, control: SqlControl = {}): Promise<SqlResult> {
    return this.#inTurn(() => this.#run(sql, control), control.signal);
  }

  rows(result: SqlResult, page: ResultPage, signal?: AbortSignal): Promise<SqlValue[][]> {
    return this.#inTurn(() => this.#rows(result, page), signal);
  }

  release(result: SqlResult): void {
    this.#inTurn(() => this.#release(result)).catch(() => undefined);
  }

  /** The command `sql`. A later page of the same query is taken from the same result. */
  async answer(options: SqlOptions, { signal, onProgress }: QueryControl = {}): Promise<SqlAnswer> {
    const { query, limit, offset } = checked(options);
    const report = (progress: SqlProgress) => 'done' in progress && onProgress?.(progress.done);
    return this.#inTurn(async () => {
      let earlier = this.#answered;
      if (!earlier || offset === 0 || earlier.query !== query || !this.#holds(earlier.result)) {
        if (earlier) await this.#release(earlier.result);
        earlier = { query, result: await this.#run(query, { signal, onProgress: report }) };
        this.#answered = earlier;
      }
      const { result } = earlier;
      const count = Math.min(limit ?? Infinity, result.total - offset);
      if (count > MAX_ANSWER_ROWS) {
        const [total, most] = [result.total, MAX_ANSWER_ROWS].map(formatCount);
        const message = `the result has ${total} rows, and an answer holds ${most}: give a limit and an offset`;
        throw new TiderootError({ kind: 'limit', message });
      }
      const [columns, rows] = [result.columns.map(({ name }) => name), [] as SqlAnswer['rows']];
      for (let from = 0; from < count && !signal?.aborted; from += ROWS_PER_MESSAGE) {
        const page = { offset: offset + from, limit: Math.min(ROWS_PER_MESSAGE, count - from) };
        for (const row of await this.#rows(result, page))
          rows.push(Object.fromEntries(columns.map((name, index) => [name, row[index] ?? null])));
      }
      return { columns, total: result.total, rows };
    }, signal);
  }

  close(): void {
    this.#isClosed = true;
    this.#engine?.thread.end();
  }

  /** The caller hears of its cancellation at once; the next in line waits until the work has really stopped. */
  #inTurn<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const turn = this.#queue.then(() => (this.#isClosed || signal?.aborted ? Promise.reject(cancelled()) : work()));
    this.#queue = turn.catch(() => undefined);
    return unlessAborted(turn, signal);
  }

  #current(): Engine {
    if (!this.#engine || this.#engine.thread.isEnded) {
      this.#engine = { thread: this.#newThread(), loaded: new Map(), results: new Set() };
    }
    return this.#engine;
  }

  #holds({ id }: SqlResult): boolean {
    return !!this.#engine?.results.has(id) && !this.#engine.thread.isEnded;
  }

  async #run(sql: string, control: SqlControl): Promise<SqlResult> {
    const engine = this.#current();
    const { thread } = engine;
    const { signal, onProgress } = control;
    if (!engine.tables) {
      onProgress?.({ stage: 'starting' });
      const [tables] = await unlessAborted(Promise.all([this.#ask('tables', {}, { signal }), thread.started]), signal);
      await thread.call((database) => database.define(tables));
      engine.tables = tables;
    }
    const reads = await thread.call((database) => database.reads(sql), signal);
    for (const read of reads) await this.#load(engine, read, control);
    onProgress?.({ stage: 'running' });
    const id = this.#nextId++;
    const result = await thread.call((database) => database.run(id, sql, reads.length > 0), signal);
    engine.results.add(id);
    if (!signal?.aborted) return result;
    await this.#release(result);
    throw cancelled();
  }

  /** A table cannot gain a column as fast as it can be filled again, with the columns that it had. */
  async #load({ thread, loaded, tables }: Engine, read: Read, { signal, onProgress }: SqlControl): Promise<void> {
    const { table } = read;
    const earlier = loaded.get(table);
    if (earlier && read.columns.every((column) => earlier.includes(column))) return;
    const columns = [...new Set([...(earlier ?? []), ...read.columns])];
    // Counting rows needs a column too.
    if (columns.length === 0) columns.push(tables?.find(({ name }) => name === table)?.columns[0]?.name ?? '');
    onProgress?.({ stage: 'loading', table, done: 0 });
    const withLabels = async (name: string) => ({
      name,
      labels: await this.#ask('tableLabels', { table, column: name }, { signal }),
    });
    const wanted = await Promise.all(columns.map(withLabels));
    loaded.delete(table);
    await thread.call((database) => database.create(table, wanted));
    for await (const batch of batchesOf(this.#ask, { table, columns }, signal)) {
      await thread.call((database) => database.append(table, transfer(batch, buffersOf(batch))), signal);
      onProgress?.({ stage: 'loading', table, done: batch.done });
    }
    await thread.call((database) => database.show(table, columns));
    loaded.set(table, columns);
  }

  async #rows(result: SqlResult, page: ResultPage): Promise<SqlValue[][]> {
    if (!this.#holds(result)) throw usageError('this result is gone: run the query again');
    return this.#current().thread.call((database) => database.rows(result.id, page));
  }

  async #release(result: SqlResult): Promise<void> {
    if (!this.#holds(result)) return;
    this.#current().results.delete(result.id);
    await this.#current().thread.call((database) => database.release(result.id));
  }
}
