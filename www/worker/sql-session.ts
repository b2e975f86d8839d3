// Starts SQL for a trace. It is no part of the first download: see `sql.ts`.
import { messageOf, unreadable } from '../../client/commands.ts';
import type { Ask } from '../../client/sql/batches.ts';
import { ENGINE_FILE } from '../../client/sql/engine-file.ts';
import { SqlSession } from '../../client/sql/session.ts';
import { type SqlHost, SqlThread } from '../../client/sql/thread.ts';
import SqlWorker from './sql-worker.ts?worker&inline';
import type { Trace } from './trace.ts';

/** Kept, so that a new thread needs no network. */
let compiled: Promise<WebAssembly.Module> | undefined;

async function download(): Promise<WebAssembly.Module> {
  try {
    const response = await fetch(new URL(/* @vite-ignore */ ENGINE_FILE, import.meta.url));
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const unpacked = response.body?.pipeThrough(new DecompressionStream('gzip'));
    return await WebAssembly.compileStreaming(
      new Response(unpacked, { headers: { 'content-type': 'application/wasm' } }),
    );
  } catch (thrown) {
    compiled = undefined;
    throw unreadable(`the SQL engine could not be loaded (${messageOf(thrown)})`);
  }
}

const HOST: SqlHost = {
  newWorker(onError) {
    const worker = new SqlWorker();
    worker.onerror = (event) => onError(event.message ?? 'its worker did not start');
    return { endpoint: worker, terminate: () => worker.terminate() };
  },
  wasm: () => (compiled ??= download()),
};

export function newSession(trace: Trace): SqlSession {
  const session = new SqlSession(trace.query.bind(trace) as Ask, () => new SqlThread(HOST));
  trace.closed.then(() => session.close());
  return session;
}
