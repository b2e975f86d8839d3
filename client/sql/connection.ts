// DuckDB, shut off from files and the network.
import { createDuckDB, DEFAULT_RUNTIME, type DuckDBBindings, VoidLogger } from '@duckdb/duckdb-wasm/blocking';
import { type Table, tableFromIPC } from '@uwdata/flechette';
import { cancelled } from '../commands.ts';

/** How long a query works before it looks for a cancellation. */
const POLL_MS = 50;

/** In this order, and after every `open`, which forgets them. */
const LOCKS = `
  SET errors_as_json = true;
  SET autoinstall_known_extensions = false;
  SET autoload_known_extensions = false;
  SET allow_community_extensions = false;
  SET enable_external_access = false;
  SET lock_configuration = true`;

export const quoteText = (text: string) => `'${text.replaceAll("'", "''")}'`;
export const quoteName = (name: string) => `"${name.replaceAll('"', '""')}"`;

async function instantiate(module: WebAssembly.Module): Promise<DuckDBBindings> {
  // This runtime answers every call for a file with nothing, so a hole in the settings would lead nowhere.
  const bundle = { mainModule: '', mainWorker: '' };
  const bindings = await createDuckDB({ mvp: bundle, eh: bundle }, new VoidLogger(), DEFAULT_RUNTIME);
  return new Promise((resolve, reject) => {
    // Its own way needs a URL or a path.
    const instantiateWasm = (imports: WebAssembly.Imports, done: (...made: unknown[]) => void) => {
      globalThis.DUCKDB_RUNTIME = DEFAULT_RUNTIME;
      WebAssembly.instantiate(module, imports).then((instance) => done(instance, module), reject);
      return [];
    };
    Object.assign(bindings, { instantiateWasm })
      .instantiate(() => undefined)
      .then(resolve, reject);
  });
}

export class Connection {
  readonly #bindings: DuckDBBindings;
  readonly #id: number;
  #isCancelled = false;

  private constructor(bindings: DuckDBBindings) {
    this.#bindings = bindings;
    this.#id = bindings.connect().useUnsafe((_, id) => id);
  }

  static async open(wasm: WebAssembly.Module, memoryBytes?: number): Promise<Connection> {
    const bindings = await instantiate(wasm);
    // Any `query` setting turns the cast on unless it is named, and that rounds integers and garbles those in structs.
    bindings.open({ query: { queryPollingInterval: POLL_MS, castBigIntToDouble: false } });
    const connection = new Connection(bindings);
    // Its own limit is what wasm has room for.
    if (memoryBytes && memoryBytes < 3 * 2 ** 30) connection.run(`SET memory_limit = '${Math.floor(memoryBytes)}B'`);
    connection.run(LOCKS);
    return connection;
  }

  run(sql: string): void {
    this.#bindings.runQuery(this.#id, sql);
  }

  table(sql: string): Table {
    return tableFromIPC(this.#bindings.runQuery(this.#id, sql), { useBigInt: true, useDecimalInt: true });
  }

  /** Parses and binds, and runs nothing. */
  check(sql: string): void {
    this.#bindings.closePrepared(this.#id, this.#bindings.createPrepared(this.#id, sql));
  }

  insert(schema: string, name: string, stream: Uint8Array): void {
    this.#bindings.insertArrowFromIPCStream(this.#id, stream, { schema, name, create: false });
  }

  /** As `run`, but it lets messages in, and ends with `cancel`. */
  async runInSteps(sql: string): Promise<void> {
    this.#isCancelled = false;
    let isDone = this.#bindings.startPendingQuery(this.#id, sql, false) !== null;
    while (!isDone) {
      isDone = this.#bindings.pollPendingQuery(this.#id) !== null;
      if (!isDone) await new Promise((resume) => setTimeout(resume));
      if (this.#isCancelled) {
        this.#bindings.cancelPendingQuery(this.#id);
        throw cancelled();
      }
    }
  }

  cancel(): void {
    this.#isCancelled = true;
  }
}
