// Starts the SQL engine in a thread of its own, which ending gives its memory back.
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { Worker } from 'node:worker_threads';
import { gunzip } from 'node:zlib';
import nodeEndpoint from 'comlink/dist/umd/node-adapter.js';
import { ENGINE_FILE } from '../../client/sql/engine-file.ts';
import { type SqlHost, SqlThread } from '../../client/sql/thread.ts';

/** Unpacking goes back to the busy main thread after each chunk. */
const CHUNK_BYTES = 16 << 20;

let compiled: Promise<WebAssembly.Module> | undefined;

// This path and the worker's are seen from the bundle in lib/.
async function compile(): Promise<WebAssembly.Module> {
  const packed = readFileSync(new URL(`../dist/sql/${ENGINE_FILE}`, import.meta.url));
  return WebAssembly.compile(await promisify(gunzip)(packed, { chunkSize: CHUNK_BYTES }));
}

const HOST: SqlHost = {
  newWorker(onError) {
    const worker = new Worker(new URL('sql-worker.js', import.meta.url), { execArgv: [] }).on('error', onError);
    return {
      endpoint: nodeEndpoint(worker),
      terminate: () => worker.terminate(),
      setBusy: (isBusy) => (isBusy ? worker.ref() : worker.unref()),
    };
  },
  wasm: () => (compiled ??= compile()),
};

let spare: SqlThread | undefined;

/** Starts the thread for the next trace that needs one, so that it is ready when that has loaded. */
export function warmUpSql(memoryBytes?: number): void {
  spare ??= new SqlThread(HOST, memoryBytes);
}

export function newSqlThread(memoryBytes?: number): SqlThread {
  const thread = spare ?? new SqlThread(HOST, memoryBytes);
  spare = undefined;
  return thread;
}
