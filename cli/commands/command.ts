// What a command is, and the two usual kinds.
import { usageError } from '../../client/commands.ts';
import type { CsvValue } from '../../client/csv.ts';
import { formatBytes, formatCount } from '../../client/format.ts';
import { warningText } from '../../client/summary.ts';
import type { Rows, Summary } from '../../pkg/tideroot.js';
import { openTrace, type Trace } from '../api.ts';
import { writeWhole } from '../host/output.ts';
import { type Flags, JSON_FLAG, LOAD_FLAGS, PAGING_FLAGS, switchFlag, type Values } from '../terminal/flags.ts';
import { aligned, printCsv, printJson, printLines, printNote, showProgress } from '../terminal/print.ts';

export interface CliCommand<F extends Flags = Flags> {
  name: string;
  /** One line, for help. */
  about: string;
  flags: F;
  run(paths: string[], options: Values<F>): Promise<void>;
}

/** Infers the options' types from the flags. */
export const command = <F extends Flags>(spec: CliCommand<F>): CliCommand => spec;

/** Loads with progress and warnings on standard error. */
export async function load(
  paths: string[],
  { memoryBytes, resumeAt }: Values<typeof LOAD_FLAGS>,
): Promise<[Trace, Summary]> {
  if (paths.length === 0) throw usageError('no file was given');
  const trace = await openTrace(paths, { memoryBytes, resumeAt, onProgress: showProgress }).finally(showProgress);
  const summary = await trace.query('summary');
  for (const warning of summary.warnings) printNote(`warning: ${warningText(summary, warning)}`);
  for (const { resumeAt } of summary.files) if (resumeAt) printNote(`For the later part, add --resume-at=${resumeAt}`);
  return [trace, summary];
}

/** Writes a file, and says so in words or as JSON. */
export async function save(file: string, pieces: AsyncIterable<string>, json?: boolean): Promise<void> {
  const bytes = await writeWhole(file, pieces);
  if (json) printJson({ file, bytes });
  else printLines([`Wrote ${file} (${formatBytes(bytes)})`]);
}

interface Question<F extends Flags, A> {
  name: string;
  about: string;
  flags: F;
  ask(trace: Trace, options: Values<F>, summary: Summary): Promise<A>;
}

/** Prints an answer as JSON, or as the lines that `describe` makes of it. */
export function answerCommand<F extends Flags, A>(
  spec: Question<F, A> & { describe(answer: A): string[] },
): CliCommand {
  return command({
    ...spec,
    flags: { ...(spec.flags as object), ...JSON_FLAG, ...LOAD_FLAGS },
    async run(paths, { json, memoryBytes, resumeAt, ...options }) {
      const [trace, summary] = await load(paths, { memoryBytes, resumeAt });
      const answer = await spec.ask(trace, options, summary);
      if (json) printJson(answer);
      else printLines(spec.describe(answer));
    },
  });
}

export interface ListColumn<Row> {
  title: string;
  value(row: Row): CsvValue;
  /** Makes it a column of numbers. CSV has them unformatted. */
  format?(value: number): string;
}

export function tableLines<Row>(columns: ListColumn<Row>[], rows: Row[]): string[] {
  const cell = ({ value, format }: ListColumn<Row>, row: Row) => {
    const raw = value(row);
    return typeof raw === 'number' && format ? format(raw) : String(raw ?? '-');
  };
  const cells = rows.map((row) => columns.map((column) => cell(column, row)));
  return aligned([columns.map(({ title }) => title), ...cells], (index) => !!columns[index]?.format);
}

interface List<F extends Flags, Row> extends Question<F & typeof PAGING_FLAGS, Rows<Row>> {
  columns: ListColumn<Row>[] | ((answer: Rows<Row>) => ListColumn<Row>[]);
  /** Readable output other than the table. */
  describe?(answer: Rows<Row>): string[];
}

/** A list: paged, and printed as a table, JSON or CSV. */
export function listCommand<F extends Flags, Row>(spec: Omit<List<F, Row>, 'flags'> & { flags: F }): CliCommand {
  return command({
    ...spec,
    flags: { ...(spec.flags as object), ...PAGING_FLAGS, ...JSON_FLAG, csv: switchFlag('print CSV'), ...LOAD_FLAGS },
    async run(paths, { json, csv, memoryBytes, resumeAt, ...options }) {
      const [trace, summary] = await load(paths, { memoryBytes, resumeAt });
      const answer = await spec.ask(trace, options as Values<F & typeof PAGING_FLAGS>, summary);
      const { total, rows } = answer;
      if (json) return printJson(answer);
      const columns = typeof spec.columns === 'function' ? spec.columns(answer) : spec.columns;
      if (csv)
        printCsv([columns.map(({ title }) => title), ...rows.map((row) => columns.map(({ value }) => value(row)))]);
      else printLines(total === 0 ? ['Nothing to list.'] : (spec.describe?.(answer) ?? tableLines(columns, rows)));
      if (rows.length < total)
        printNote(`${formatCount(rows.length)} of ${formatCount(total)} rows; see --limit and --offset`);
    },
  });
}
