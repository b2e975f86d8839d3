// The command `sql`, and `export --format parquet`: the two ways to a trace's tables.
import { TiderootError, unreadable, usageError } from '../../client/commands.ts';
import { formatCount, plural } from '../../client/format.ts';
import { placeIn } from '../../client/sql/failure.ts';
import { cellOf, type SqlAnswer } from '../../client/sql/types.ts';
import { warningText } from '../../client/summary.ts';
import type { TableSchema } from '../../pkg/tideroot.js';
import type { Trace } from '../api.ts';
import { warmUpSql } from '../host/sql.ts';
import { countFlag, JSON_FLAG, LOAD_FLAGS, loadOptions, switchFlag, textFlag, type Values } from '../terminal/flags.ts';
import { aligned, printCsv, printJson, printLines, printNote, showProgress } from '../terminal/print.ts';
import { type CliCommand, command, load } from './command.ts';

/** More would only scroll past. */
const ROWS_IN_A_TABLE = 1000;
const CSV_ROWS_AT_ONCE = 100_000;

const cellsOf = ({ columns, rows }: SqlAnswer) => rows.map((row) => columns.map((name) => cellOf(row[name])));

function tableOf(answer: SqlAnswer): string[] {
  const cells = cellsOf(answer);
  const isNumber = answer.columns.map((_, column) => cells.some((row) => typeof row[column] === 'number'));
  const texts = cells.map((row) => row.map((cell) => String(cell ?? 'NULL')));
  return aligned([answer.columns, ...texts], (column) => !!isNumber[column]);
}

function schemaLines(tables: TableSchema[]): string[] {
  const rows = tables.map(({ name, columns }) => [name, columns.map((column) => column.name).join(', ')]);
  return aligned([['Table', 'Columns'], ...rows]);
}

/** Names the line and the column, and shows them where people read. */
function withPlace(error: TiderootError, query: string, isForPeople: boolean): TiderootError {
  if (error.kind !== 'usage' || error.offset === null) return error;
  const { line, column, text } = placeIn(query, error.offset);
  if (isForPeople) for (const note of [text.replaceAll('\t', ' '), '^'.padStart(column)]) printNote(note);
  return new TiderootError({ ...error.toJSON(), message: `line ${line}, column ${column}: ${error.message}` });
}

const FLAGS = {
  query: { ...textFlag('SQL', 'one SELECT; without it, lists the tables'), short: 'q' },
  limit: countFlag(`rows to print (default: all, or ${formatCount(ROWS_IN_A_TABLE)} in a table)`),
  offset: countFlag('rows to skip'),
  ...JSON_FLAG,
  csv: switchFlag('print CSV'),
};

async function printResult(trace: Trace, query: string, { limit, offset = 0, json, csv }: Values<typeof FLAGS>) {
  const onProgress = (done: number) => showProgress({ stage: 'reading', done, readBytes: 0, hasTimeline: false });
  const ask = (offset: number, limit?: number) =>
    trace.query('sql', { query, offset, limit }, { onProgress }).finally(showProgress);
  if (json) return printJson(await ask(offset, limit));
  if (!csv) {
    const answer = await ask(offset, limit ?? ROWS_IN_A_TABLE);
    const [printed, total] = [answer.rows.length, answer.total].map(formatCount);
    printLines(tableOf(answer));
    if (printed !== total) printNote(`${printed} of ${total} rows; see --limit and --offset`);
    return;
  }
  let [from, end] = [offset, offset + (limit ?? Infinity)];
  do {
    const answer = await ask(from, Math.min(CSV_ROWS_AT_ONCE, end - from));
    printCsv(from === offset ? [answer.columns, ...cellsOf(answer)] : cellsOf(answer));
    [from, end] = [from + CSV_ROWS_AT_ONCE, Math.min(end, answer.total)];
  } while (from < end);
}

const sql = command({
  name: 'sql',
  about: 'Query slices, samples and heaps with SQL',
  flags: { ...FLAGS, ...LOAD_FLAGS },
  async run(paths, given) {
    const [settings, { query, ...output }] = loadOptions(given);
    if (output.json && output.csv) throw usageError('give --json or --csv, not both');
    if (query !== undefined) warmUpSql(settings.memoryBytes);
    const [trace] = await load(paths, settings);
    if (query === undefined) {
      const tables = (await trace.query('tables')).filter((table) => !table.isEmpty);
      return output.json ? printJson({ tables }) : printLines(schemaLines(tables));
    }
    await printResult(trace, query, output).catch((thrown) =>
      Promise.reject(withPlace(TiderootError.from(thrown), query, !output.json)),
    );
  },
});

export const SQL_COMMANDS: CliCommand[] = [sql];

/** `given` has all flags of `export` but the format. */
export async function exportParquet(
  paths: string[],
  given: Values<typeof LOAD_FLAGS> & { output?: string; json?: boolean },
): Promise<void> {
  const [settings, { output, json, ...others }] = loadOptions(given);
  if (paths.length === 0) throw usageError('no file was given');
  if (!output || output === '-') throw usageError('Parquet needs a folder: give -o DIR');
  if (Object.values(others).some((value) => value !== undefined)) {
    throw usageError('Parquet holds whole tables, so it takes no range or filter: narrow them in your query');
  }
  const { exportFleet } = await import('../host/parquet-fleet.ts');
  const [tables, counts] = [{} as Record<string, number>, { written: 0, failed: 0, replaced: 0, rows: 0 }];
  for await (const exported of exportFleet(paths, output, { ...settings, onProgress: showProgress })) {
    if (exported.outcome === 'passed over') printNote(`${exported.path} is no recording, and was passed over`);
    else if (exported.outcome === 'failed') {
      if (exported.path === paths[0] && paths.length === 1) throw exported.error;
      printNote(`error: ${exported.error.message}`);
      counts.failed++;
    } else {
      const { summary, file, rows, isReplaced } = exported;
      for (const warning of summary.warnings) printNote(`warning: ${file}: ${warningText(summary, warning)}`);
      for (const [table, count] of Object.entries(rows)) {
        tables[table] = (tables[table] ?? 0) + count;
        counts.rows += count;
      }
      counts.written++;
      counts.replaced += Number(isReplaced);
    }
  }
  if (counts.written + counts.failed === 0) throw usageError('none of these files is a recording');
  const replaced = counts.replaced > 0 ? `, in place of the earlier export of ${counts.replaced}` : '';
  const what = `${plural(counts.rows, 'row')} of ${plural(counts.written, 'recording')}`;
  printNote(`Wrote ${what} to ${output}${replaced}: ${Object.keys(tables).join(', ')}`);
  if (counts.failed > 0) throw unreadable(`${plural(counts.failed, 'file')} could not be read`);
  if (json) printJson({ output, files: counts.written, tables });
}
