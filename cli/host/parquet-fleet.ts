// Exports recordings one after another as FOLDER/TABLE/RECORDING.parquet.
//
// A Parquet file is named for the recording's name and for its real path. So an export adds to what the folder holds,
// replaces what came from the same path, and never gives two recordings one name.
import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { TiderootError, unreadable } from '../../client/commands.ts';
import { batchesOf } from '../../client/sql/batches.ts';
import type { Summary, TableSchema } from '../../pkg/tideroot.js';
import { type OpenOptions, openTrace, type Trace } from '../api.ts';
import { filesAt, reasonOf } from './files.ts';
import { writeOutput } from './output.ts';
import { ParquetFile } from './parquet.ts';

/** Source maps, mappings and symbols are opened with every recording. Only their names can tell that in advance. */
const HELPER_NAME = /(\.map|mapping[^/\\]*\.txt|\.syms\.json)(\.gz)?$/i;

const OUR_FILE = /^(?<name>.*\.[\da-f]{8})-(?<origin>[\da-f]{12})\.parquet$/;

interface Recording {
  path: string;
  /** What the column `file` says, unless another recording has that name. */
  name: string;
  isInFolder: boolean;
}

export type Exported = { path: string } & (
  | { outcome: 'written'; file: string; rows: Record<string, number>; summary: Summary; isReplaced: boolean }
  | { outcome: 'passed over' }
  | { outcome: 'failed'; error: TiderootError }
);

const digest = (text: string, length: number) => createHash('sha256').update(text).digest('hex').slice(0, length);

/** Spark passes over names that start with a dot or an underscore. */
const stemOf = (name: string) =>
  `${
    name
      .replace(/[^\w.-]+/g, '-')
      .slice(-80)
      .replace(/^[._-]+/, '') || 'trace'
  }.${digest(name, 8)}`;

/** A pipe is new each time. */
function originOf(path: string): string {
  try {
    return digest(path === '-' ? randomUUID() : realpathSync(path), 12);
  } catch {
    return digest(randomUUID(), 12);
  }
}

function recordingsAt(paths: string[], folder: string): Recording[] {
  const found = paths.flatMap((top) =>
    filesAt(top).map((path) => {
      const isInFolder = path !== top;
      return { path, isInFolder, name: isInFolder ? relative(resolve(top, '..'), path) : basename(path) };
    }),
  );
  const isOutput = ({ path }: Recording) => resolve(path, '../..') === resolve(folder) && OUR_FILE.test(basename(path));
  const recordings = [...new Map(found.filter((it) => !isOutput(it)).map((it) => [originOf(it.path), it])).values()];
  const uses = new Map<string, number>();
  for (const { name } of recordings) uses.set(name, (uses.get(name) ?? 0) + 1);
  return recordings.map((it) => (uses.get(it.name) === 1 ? it : { ...it, name: it.path }));
}

/** The Parquet files of earlier exports. */
class Folder {
  readonly #pathsByOrigin = new Map<string, string[]>();
  readonly #originByStem = new Map<string, string>();

  constructor(readonly path: string) {
    try {
      mkdirSync(path, { recursive: true });
      for (const table of readdirSync(path, { withFileTypes: true }).filter((entry) => entry.isDirectory())) {
        for (const file of readdirSync(join(path, table.name))) {
          const { name, origin } = OUR_FILE.exec(file)?.groups ?? {};
          if (!name || !origin) continue;
          this.#pathsByOrigin.set(origin, [...this.pathsFrom(origin), join(path, table.name, file)]);
          this.#originByStem.set(name, origin);
        }
      }
    } catch (thrown) {
      throw unreadable(`${path}: ${reasonOf(thrown)}`);
    }
  }

  pathsFrom(origin: string): string[] {
    return this.#pathsByOrigin.get(origin) ?? [];
  }

  /** The first of the names that no other recording has. */
  claim(names: string[], origin: string): string {
    const isFree = (name: string) => (this.#originByStem.get(stemOf(name)) ?? origin) === origin;
    const name = names.find(isFree) ?? `${names[0]} (${origin})`;
    this.#originByStem.set(stemOf(name), origin);
    return name;
  }
}

/** Writes no file for a table without rows. */
async function writeTable(trace: Trace, table: TableSchema, path: string, renameFile: (name: string) => string) {
  const batches = batchesOf(trace.query, { table: table.name });
  const first = await batches.next();
  if (first.done) return 0;
  let rows = first.value.rows;
  const file = new ParquetFile(table.columns, renameFile);
  async function* pieces() {
    yield file.add(first.value);
    for await (const batch of batches) {
      rows += batch.rows;
      yield file.add(batch);
    }
    yield file.finish();
  }
  mkdirSync(join(path, '..'), { recursive: true });
  await writeOutput(path, pieces());
  return rows;
}

async function writeTables(trace: Trace, { path, name }: Recording, folder: Folder): Promise<Exported> {
  const [summary, origin] = [await trace.query('summary'), originOf(path)];
  const file = folder.claim([name, path, resolve(path)], origin);
  const isOwnName = (inTrace: string) => inTrace === basename(path) || path === '-';
  const renameFile = (inTrace: string) => (isOwnName(inTrace) ? file : `${file}/${inTrace}`);
  const [rows, written] = [{} as Record<string, number>, [] as string[]];
  try {
    for (const table of await trace.query('tables')) {
      const output = join(folder.path, table.name, `${stemOf(file)}-${origin}.parquet`);
      const count = await writeTable(trace, table, output, renameFile);
      if (count === 0) continue;
      rows[table.name] = count;
      written.push(output);
    }
  } catch (thrown) {
    // Some tables of a recording without the others would give wrong answers.
    if (written.length > 0)
      for (const output of [...written, ...folder.pathsFrom(origin)]) rmSync(output, { force: true });
    throw thrown;
  }
  const earlier = folder.pathsFrom(origin);
  for (const stale of earlier) if (!written.includes(stale)) rmSync(stale, { force: true });
  return { path, outcome: 'written', file, rows, summary, isReplaced: earlier.length > 0 };
}

/** A recording that cannot be read does not stop the others; a folder that cannot be written does. */
export async function* exportFleet(paths: string[], output: string, options: OpenOptions): AsyncGenerator<Exported> {
  const found = recordingsAt(paths, output);
  const helpers = found.filter(({ path }) => HELPER_NAME.test(path));
  const folder = new Folder(output);
  for (const recording of found.filter((it) => !helpers.includes(it))) {
    const { path, isInFolder } = recording;
    let trace: Trace;
    try {
      trace = await openTrace([path, ...helpers.map((helper) => helper.path)], options);
    } catch (thrown) {
      const error = TiderootError.from(thrown);
      if (error.kind === 'crashed') throw error;
      yield isInFolder && error.kind === 'unknown-format'
        ? { path, outcome: 'passed over' }
        : { path, outcome: 'failed', error };
      continue;
    }
    yield await writeTables(trace, recording, folder).finally(trace.close);
  }
}
