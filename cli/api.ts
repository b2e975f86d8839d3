// The package's JavaScript API, for Node.
import { readFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import {
  type Answer,
  type Command,
  type LoadProgress,
  type Options,
  type QueryControl,
  TiderootError,
  usageError,
} from '../client/commands.ts';
import { Engine, type Host, type Source } from '../client/engine.ts';
import type { Ask } from '../client/sql/batches.ts';
import { SqlSession } from '../client/sql/session.ts';
import type { SqlAnswer, SqlOptions, SqlValue } from '../client/sql/types.ts';
import { initSync, type LoadSettings } from '../pkg/tideroot.js';
import { DiskFile, filesAt } from './host/files.ts';
import { newSqlThread } from './host/sql.ts';

export type { Reply as EmbedReply, Request as EmbedRequest } from '../client/messages.ts';
export type * from '../pkg/tideroot.js';
export type { Answer, Command, LoadProgress, Options, QueryControl, SqlAnswer, SqlOptions, SqlValue };
export { TiderootError };

/** The path of a file or a folder, or bytes in memory. */
export type TraceFile = string | { name: string; bytes: Uint8Array };

export interface OpenOptions extends LoadSettings {
  onProgress?: (progress: LoadProgress) => void;
  /** @internal */
  newCopy?: Host['newCopy'];
}

export interface Trace {
  /** One SELECT over the tables that the question `tables` lists. An error's `offset` is its place in the text. */
  query(command: 'sql', options: SqlOptions, control?: QueryControl): Promise<SqlAnswer>;
  /** The same answer as the command line's JSON. */
  query<C extends Command>(command: C, options?: Options<C>, control?: QueryControl): Promise<Answer<C>>;
  /** Frees its memory and closes its files. */
  close(): void;
}

function inMemory(name: string, bytes: Uint8Array): Source {
  const read = (offset: number, into: Uint8Array) => {
    const part = bytes.subarray(offset, offset + into.length);
    into.set(part);
    return part.length;
  };
  return { name, sized: true, size: () => bytes.length, read };
}

let isCompiled = false;

/** Reads files as one trace. Rejects with a `TiderootError`. */
export async function openTrace(
  files: TraceFile | TraceFile[],
  { onProgress, newCopy, ...settings }: OpenOptions = {},
): Promise<Trace> {
  if (!isCompiled) initSync({ module: readFileSync(new URL('tideroot.wasm', import.meta.url)) });
  isCompiled = true;
  const opened: DiskFile[] = [];
  const kept = (file: DiskFile) => {
    opened.push(file);
    return file;
  };
  let engine: Engine | undefined = new Engine(
    { pause: setImmediate, newSpool: () => kept(DiskFile.temporary()), newCopy },
    settings,
  );
  const ask: Ask = async (command, options, control) => {
    if (!engine) throw usageError('the trace has been closed');
    return engine.query(command, options, control);
  };
  const sql = new SqlSession(ask, () => newSqlThread(settings.memoryBytes));
  const close = () => {
    sql.close();
    engine?.free();
    engine = undefined;
    for (const file of opened.splice(0)) file.close();
  };
  try {
    const sources: Source[] = [];
    for (const file of [files].flat()) {
      if (typeof file !== 'string') sources.push(inMemory(file.name, file.bytes));
      else
        for (const path of filesAt(file))
          sources.push(kept(await DiskFile.open(path, path === file ? undefined : file)));
    }
    await engine.load(sources, onProgress);
  } catch (thrown) {
    close();
    throw thrown;
  }
  const query = (command: Command | 'sql', options: object = {}, control?: QueryControl) =>
    command === 'sql' && engine
      ? sql.answer(options as SqlOptions, control)
      : ask(command as Command, options as Options<Command>, control);
  return { query: query as Trace['query'], close };
}
