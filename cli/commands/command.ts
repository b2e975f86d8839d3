// What a command is, and the two usual kinds.
import { usageError } from '../../client/commands.ts';
import type { CsvValue } from '../../client/csv.ts';
import { formatCount } from '../../client/format.ts';
import { blocks, code, codeBlock, table } from '../../client/markdown.ts';
import { momentText, warningText } from '../../client/summary.ts';
import type { Rows, Summary } from '../../pkg/tideroot.js';
import { openTrace, type Trace } from '../api.ts';
import {
  type Flags,
  JSON_FLAG,
  LOAD_FLAGS,
  loadOptions,
  PAGING_FLAGS,
  switchFlag,
  TIMES_FLAG,
  type Values,
} from '../terminal/flags.ts';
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
export async function load(paths: string[], options: Values<typeof LOAD_FLAGS>): Promise<[Trace, Summary]> {
  if (paths.length === 0) throw usageError('no file was given');
  const [settings] = loadOptions(options);
  const trace = await openTrace(paths, { ...settings, onProgress: showProgress }).finally(showProgress);
  const summary = await trace.query('summary');
  for (const warning of summary.warnings) printNote(`warning: ${warningText(summary, warning)}`);
  for (const { resumeAt } of summary.files) if (resumeAt) printNote(`For the later part, add --resume-at=${resumeAt}`);
  return [trace, summary];
}

/** What an answer came from. */
interface Asked<O> {
  trace: Trace;
  options: O;
  summary: Summary;
  /** The files that were named without a flag. */
  paths: string[];
}

interface Question<F extends Flags, A> {
  name: string;
  about: string;
  flags: F;
  ask(trace: Trace, options: Values<F>, summary: Summary, paths: string[]): Promise<A>;
  /** With it the command takes `--markdown`. */
  markdown?(answer: A, asked: Asked<Values<F>>): string[] | Promise<string[]>;
}

const MARKDOWN_FLAG = { markdown: switchFlag('print a summary for a pull request') };
const markdownFlag = (isOffered: unknown) => (isOffered ? MARKDOWN_FLAG : ({} as typeof MARKDOWN_FLAG));

function assertOneForm(...forms: (boolean | undefined)[]): void {
  if (forms.filter(Boolean).length > 1) throw usageError('choose one of --json, --csv and --markdown');
}

/** The earlier runs of `--before` are read first. */
async function ask<F extends Flags, A>(spec: Question<F, A>, paths: string[], given: Values<typeof LOAD_FLAGS>) {
  const [settings, rest] = loadOptions(given);
  const [options, { before = [] }] = [rest as Values<F>, rest as { before?: string[] }];
  const [trace, summary] = await load(paths.length > 0 ? [...before, ...paths] : [], settings);
  return [await spec.ask(trace, options, summary, paths), { trace, options, summary, paths }] as const;
}

/** A summary travels without standard error, so it holds the warnings itself. */
function printMarkdown(lines: string[], summary: Summary): void {
  const warnings = summary.warnings.map((warning) => `warning: ${warningText(summary, warning)}`);
  printLines(blocks(lines, warnings.length > 0 && codeBlock(warnings)));
}

/** Prints an answer as JSON, or as the lines that `describe` makes of it. */
export function answerCommand<F extends Flags, A>(
  spec: Question<F, A> & { describe(answer: A): string[] },
): CliCommand {
  return command({
    ...spec,
    flags: { ...(spec.flags as object), ...JSON_FLAG, ...markdownFlag(spec.markdown), ...LOAD_FLAGS },
    async run(paths, { json, markdown, ...given }) {
      assertOneForm(json, markdown);
      const [answer, asked] = await ask(spec, paths, given);
      if (json) printJson(answer);
      else if (markdown && spec.markdown) printMarkdown(await spec.markdown(answer, asked), asked.summary);
      else printLines(spec.describe(answer));
    },
  });
}

export interface ListColumn<Row> {
  title: string;
  value(row: Row): CsvValue;
  /** Makes it a column of numbers. CSV has them unformatted. */
  format?(value: number): string;
  /** It is a moment in the trace, which `--times` can put on another clock. */
  moment?: boolean;
}

function cell<Row>({ value, format }: ListColumn<Row>, row: Row): string {
  const raw = value(row);
  return typeof raw === 'number' && format ? format(raw) : String(raw ?? '-');
}

export const markdownTable = <Row>(columns: ListColumn<Row>[], rows: Row[]) =>
  table(
    columns.map(({ title, format }) => (format ? `${title}:` : title)),
    rows.map((row) => columns.map((column) => (column.format ? cell(column, row) : code(cell(column, row))))),
  );

export function tableLines<Row>(columns: ListColumn<Row>[], rows: Row[]): string[] {
  const cells = rows.map((row) => columns.map((column) => cell(column, row)));
  return aligned([columns.map(({ title }) => title), ...cells], (index) => !!columns[index]?.format);
}

interface List<F extends Flags, Row, A> extends Question<F & typeof PAGING_FLAGS, A & Rows<Row>> {
  columns: ListColumn<Row>[] | ((answer: Rows<Row>) => ListColumn<Row>[]);
  /** Readable output other than the table. */
  describe?(answer: Rows<Row>): string[];
  /** Readable output in place of the table, even where there are no rows. */
  report?(answer: A, asked: Asked<Values<F & typeof PAGING_FLAGS>>): string[] | Promise<string[]>;
  /** The index of the file whose clock a row's moments are on. With it the command takes `--times`. */
  fileOf?(row: Row): number;
}

type MomentOf<Row> = (row: Row, ns: number) => string;

function momentsOn<Row>(clock: 'absolute' | 'wall', { files }: Summary, fileOf: (row: Row) => number): MomentOf<Row> {
  return (row, ns) => {
    const file = files[fileOf(row)];
    const text = momentText(file, ns, clock);
    if (text === undefined) throw usageError(`${file?.name} does not tell the time of day; try --times absolute`);
    return text;
  };
}

/** The columns with their moments as text. */
const withMoments = <Row>(columns: ListColumn<Row>[], momentOf: MomentOf<Row>): ListColumn<Row>[] =>
  columns.map((column) =>
    column.moment ? { title: column.title, value: (row) => momentOf(row, Number(column.value(row))) } : column,
  );

/** Adds `start` and `end`, or `time`, as text, since such times pass what a JSON number holds exactly. */
function rowWithMoments<Row>(row: Row, momentOf: MomentOf<Row>) {
  const moments = ['start', 'end', 'time'].flatMap((moment) => {
    const ns = (row as Record<string, unknown>)[`${moment}Ns`];
    return typeof ns === 'number' ? [[moment, momentOf(row, ns)]] : [];
  });
  return { ...row, ...Object.fromEntries(moments) };
}

/** A summary is read at a glance. */
const SUMMARY_ROWS = 10;

/** A list: paged, and printed as a table, JSON or CSV. */
export function listCommand<F extends Flags, Row, A>(spec: Omit<List<F, Row, A>, 'flags'> & { flags: F }): CliCommand {
  return command({
    ...spec,
    flags: {
      ...(spec.flags as object),
      ...PAGING_FLAGS,
      ...(spec.fileOf ? TIMES_FLAG : ({} as typeof TIMES_FLAG)),
      ...JSON_FLAG,
      csv: switchFlag('print CSV'),
      ...markdownFlag(spec.markdown),
      ...LOAD_FLAGS,
    },
    async run(paths, { json, csv, markdown, times = 'relative', ...given }) {
      assertOneForm(json || csv, markdown);
      const paged = markdown ? { limit: SUMMARY_ROWS, ...given } : given;
      const [answer, asked] = await ask(spec as List<F, Row, A>, paths, paged);
      const [{ total, rows }, { summary }] = [answer, asked];
      if (markdown && spec.markdown) return printMarkdown(await spec.markdown(answer, asked), summary);
      const momentOf = spec.fileOf && times !== 'relative' && momentsOn(times, summary, spec.fileOf);
      if (json)
        return printJson(momentOf ? { ...answer, rows: rows.map((row) => rowWithMoments(row, momentOf)) } : answer);
      const plain = typeof spec.columns === 'function' ? spec.columns(answer) : spec.columns;
      const columns = momentOf ? withMoments(plain, momentOf) : plain;
      if (csv)
        printCsv([columns.map(({ title }) => title), ...rows.map((row) => columns.map(({ value }) => value(row)))]);
      else if (spec.report) printLines(await spec.report(answer, asked));
      else printLines(total === 0 ? ['Nothing to list.'] : (spec.describe?.(answer) ?? tableLines(columns, rows)));
      if (rows.length < total)
        printNote(`${formatCount(rows.length)} of ${formatCount(total)} rows; see --limit and --offset`);
    },
  });
}
