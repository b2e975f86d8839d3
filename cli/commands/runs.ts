// Some runs against others: which files they are, and `diff`'s answer about them.
import { realpathSync } from 'node:fs';
import { formatCount, formatDuration, plural, signed } from '../../client/format.ts';
import { blocks, code, table } from '../../client/markdown.ts';
import {
  causeFigures,
  intervalText,
  mediansText,
  runChangeSentence,
  runChangeText,
  verdictText,
} from '../../client/runs.ts';
import type { RunCause, RunChange, RunsDiff, RunsDiffRow, Summary } from '../../pkg/tideroot.js';
import type { Options, Trace } from '../api.ts';
import { filesAt } from '../host/files.ts';
import { repeated, textFlag } from '../terminal/flags.ts';
import { printNote } from '../terminal/print.ts';
import { type ListColumn, tableLines } from './command.ts';
import { formatPercentage, percentColumn } from './profile.ts';

export const BEFORE_FLAG = {
  before: repeated(textFlag('FILE', 'an earlier run, or a folder of them; give it once for each')),
};

/** A pipe has no real path, and is no other input's twin. */
function identity(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

/**
 * The numbers of the files on each side, in a trace of `before` and then `after`. A file that is named twice is one
 * run, and an earlier one if it is among those: `runs/ --before runs/base/`.
 */
export function runFiles(before: string[] | undefined, after: string[], { files }: Summary) {
  if (!before) return {};
  const earlier = before.flatMap(filesAt);
  const inputs = [...earlier, ...after.flatMap(filesAt)].map(identity);
  const runs = files.flatMap(({ source }, file) =>
    inputs.indexOf(inputs[source] ?? '') === source ? [{ source, file }] : [],
  );
  const side = (isEarlier: boolean) =>
    runs.filter((run) => run.source < earlier.length === isEarlier).map((run) => run.file);
  const sides = { before: side(true), after: side(false) };
  if (sides.before.length === 1 && sides.after.length > 1) {
    printNote('note: --before takes one file or folder, so of `--before base-*` only the first is an earlier run');
  }
  return sides;
}

function changeColumns(title: string, of: (row: RunsDiffRow) => RunChange | null): ListColumn<RunsDiffRow>[] {
  const percent = (name: string, share: (change: Partial<RunChange>) => number | null | undefined) => ({
    ...percentColumn<RunsDiffRow>(`${title} ${name}`, (row) => share(of(row) ?? {})),
    format: signed(formatPercentage),
  });
  return [
    { title: `${title} before`, value: (row) => of(row)?.beforeNs, format: formatDuration },
    { title: `${title} after`, value: (row) => of(row)?.afterNs, format: formatDuration },
    percent('change', ({ change }) => change),
    percent('low', ({ interval }) => interval?.[0]),
    percent('high', ({ interval }) => interval?.[1]),
    { title: `${title} verdict`, value: (row) => of(row)?.verdict },
  ];
}

const COUNT_COLUMN: ListColumn<RunsDiffRow> = {
  title: 'Δ count',
  value: (row) => row.countDelta,
  format: signed(formatCount),
};

/** For CSV. */
export const RUN_COLUMNS: ListColumn<RunsDiffRow>[] = [
  ...changeColumns('Self', (row) => row.selfTime),
  ...changeColumns('Median', (row) => row.length),
  COUNT_COLUMN,
  { title: 'Name', value: (row) => row.name },
  { title: 'Source', value: (row) => row.source },
];

const nameOf = ({ name, source, unfinished }: RunsDiffRow) =>
  name + (source ? ` (${source})` : '') + (unfinished > 0 ? ` (${formatCount(unfinished)} unfinished)` : '');

function changeCell(of: RunChange | null): string {
  return of ? `${runChangeText(of)}${of.interval ? ` (${intervalText(of)})` : ''} ${verdictText(of)}` : '-';
}

const runCounts = ({ beforeFiles, afterFiles }: RunsDiff) =>
  `${plural(afterFiles.length, 'run')} against ${formatCount(beforeFiles.length)} before`;

export function runLines(answer: RunsDiff): string[] {
  const lengths: ListColumn<RunsDiffRow>[] = [
    { title: 'Median length', value: ({ length }) => length && mediansText(length) },
    { title: 'Change (95% interval)', value: (row) => changeCell(row.length) },
  ];
  const columns: ListColumn<RunsDiffRow>[] = [
    { title: 'Δ self', value: (row) => row.selfNsDelta, format: signed(formatDuration) },
    { title: 'Change (95% interval)', value: (row) => changeCell(row.selfTime) },
    ...(answer.rows.some((row) => row.length) ? lengths : []),
    COUNT_COLUMN,
    { title: 'Name', value: nameOf },
  ];
  return [
    `${runCounts(answer)}. Time covered in a run: ${runChangeSentence(answer.whole)}`,
    ...tableLines(columns, answer.rows),
  ];
}

export const causeTable = (causes: RunCause[]) =>
  table(
    ['Self time in a typical slice', 'Before:', 'After:', 'Growth:', 'Verdict'],
    causes.map((cause) => [code(cause.name), ...causeFigures(cause), verdictText(cause)]),
  );

/** The names among which the one to explain is sought. */
const SEARCHED_NAMES = 50;

/** Of the names whose slices grew longer beyond noise, the one that lost the most time, and what grew within it. */
async function explanation(trace: Trace, options: Options<'diff'>, answer: RunsDiff): Promise<string[]> {
  const { fromNs, toNs, track, fold, name } = options;
  const runs = { fromNs, toNs, track, fold, kind: answer.kind, before: answer.beforeFiles, after: answer.afterFiles };
  const { rows } = await trace.query('diffRuns', { ...runs, name, sort: 'totalNsDelta', limit: SEARCHED_NAMES });
  const worst = rows.find((row) => row.length?.verdict === 'slower');
  if (!worst?.length) return [];
  const { causes } = await trace.query('runDetails', { ...runs, exactName: worst.name });
  return blocks(
    `Median length of ${code(worst.name)}: ${runChangeSentence(worst.length)}.`,
    causes.length > 0 && causeTable(causes),
  );
}

export async function runsMarkdown(trace: Trace, options: Options<'diff'>, answer: RunsDiff): Promise<string[]> {
  const strong = (of: RunChange | null) => (of?.verdict === 'slower' ? `**${changeCell(of)}**` : changeCell(of));
  const rows = answer.rows.map((row) => [
    code(nameOf(row)),
    signed(formatDuration)(row.selfNsDelta),
    strong(row.selfTime),
    row.length ? mediansText(row.length) : '-',
    strong(row.length),
  ]);
  const interval = 'Change (95% interval)';
  return blocks(
    `### Tideroot: ${runCounts(answer)}`,
    answer.note && `**There are ${answer.note}.**`,
    `Time covered in a run: ${runChangeSentence(answer.whole)}.`,
    await explanation(trace, options, answer),
    rows.length > 0 && table(['Name', 'Δ self in a run:', interval, 'Median length', interval], rows),
    `${formatCount(rows.length)} of ${plural(answer.total, 'name')}. Chance alone marks up to one name in 40 as slower.`,
  );
}
