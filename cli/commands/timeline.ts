// The commands about time.
import { TiderootError, usageError } from '../../client/commands.ts';
import { exportPieces } from '../../client/export.ts';
import { formatBytes, formatCount, formatDuration, formatTime, signed } from '../../client/format.ts';
import { blocks } from '../../client/markdown.ts';
import type {
  FunctionRow,
  GroupValue,
  Pattern,
  PatternField,
  Rows,
  RunsDiff,
  RunsDiffRow,
  SliceKind,
  SliceOrder,
  SliceRow,
  StatsRow,
  Summary,
  TimeDiffRow,
  TypeChange,
  WeightedRows,
} from '../../pkg/tideroot.js';
import type { Trace } from '../api.ts';
import { assertNotAnInput } from '../host/output.ts';
import {
  allOf,
  BASE_FLAG,
  choiceFlag,
  countFlag,
  type Flag,
  type Flags,
  flagName,
  HEAP_FLAG,
  JSON_FLAG,
  LOAD_FLAGS,
  loadOptions,
  RANGE_FLAGS,
  switchFlag,
  textFlag,
  timeFlag,
  type Values,
} from '../terminal/flags.ts';
import { printNote } from '../terminal/print.ts';
import { save } from '../terminal/save.ts';
import { command, type ListColumn, listCommand, load, markdownTable, tableLines } from './command.ts';
import {
  BASE_SIDE_FLAGS,
  formatPercentage,
  functionColumns,
  percentColumn,
  profilePieces,
  SHAPE_FLAGS,
  weighted,
  withBase,
  withSteps,
} from './profile.ts';
import { BEFORE_FLAG, RUN_COLUMNS, runFiles, runLines, runsMarkdown } from './runs.ts';
import { exportParquet } from './sql.ts';

const KINDS = allOf<SliceKind>()('thread', 'async', 'samples', 'runtime', 'frames', 'cpu', 'summary', 'all');
const ORDERS = allOf<SliceOrder>()('start', 'end', 'latest', 'longest', 'shortest');
const FIELDS = allOf<PatternField>()('any', 'name', 'category', 'args');
const SUMMED_KIND = 'the slices to sum (default: thread, or samples if there are none)';

const TRACK_FLAG = { track: textFlag('TEXT', 'only tracks whose name holds this') };
const NAME_FLAG = { name: textFlag('TEXT', 'only names that hold this') };
const ORDER_FLAG = { order: choiceFlag(ORDERS, 'default: start') };
const ASCENDING_FLAG = { ascending: switchFlag('smallest first') };

const FOLD_FLAG = { fold: switchFlag('count names with # for their numbers: doFrame 191058 as doFrame #') };
const ARGS_FLAG = { args: switchFlag('with their arguments') };

const GROUP_KEYS = 'args.PATH, track, process, category or file';
const isGroupKey = (text: string) => /^(args\..+|track|process|category|file)$/s.test(text);

const NARROWING_FLAGS = {
  ...FOLD_FLAG,
  search: {
    short: 'e',
    value: 'TEXT',
    help: 'only slices whose name, category or arguments hold this, in any case',
    parse: (text) => ({ text, regex: null }),
  } as Flag<Pattern>,
  where: {
    value: 'KEY=VALUE',
    help: 'only the slices of one group, such as args.route=/docs',
    expects: `KEY=VALUE, where KEY is ${GROUP_KEYS}`,
    parse(text) {
      const [, key = '', value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
      return isGroupKey(key) ? { key, value } : undefined;
    },
  } as Flag<GroupValue>,
};

export const sliceFilterFlags = (kindHelp: string) => ({
  ...RANGE_FLAGS,
  ...TRACK_FLAG,
  process: textFlag('TEXT', 'only processes whose name holds this'),
  file: countFlag('only this file, from 0'),
  kind: choiceFlag(KINDS, kindHelp),
});

/** A column that is there only if one of the rows has something to say in it. */
const ifAny = <Row>(rows: Row[], column: ListColumn<Row>) => (rows.some((row) => column.value(row)) ? [column] : []);

const SLICE_COLUMNS: ListColumn<SliceRow>[] = [
  { title: 'Start', value: (row) => row.startNs, format: formatTime, moment: true },
  { title: 'Duration', value: (row) => (row.unfinished ? 'unfinished' : row.durationNs), format: formatDuration },
  { title: 'Depth', value: (row) => row.depth, format: formatCount },
  { title: 'Track', value: (row) => row.track },
  { title: 'Name', value: (row) => row.name },
];

const argsColumn = (rows: SliceRow[]) =>
  ifAny(rows, { title: 'Arguments', value: (row) => (row.args ? JSON.stringify(row.args) : '') });

const slices = listCommand({
  name: 'slices',
  about: 'List slices',
  flags: {
    ...sliceFilterFlags('the slices to list (default: thread and async)'),
    ...NAME_FLAG,
    minNs: timeFlag('min', 'only slices at least this long'),
    maxNs: timeFlag('max', 'only slices at most this long'),
    ...NARROWING_FLAGS,
    ...ORDER_FLAG,
    ...ARGS_FLAG,
  },
  ask: (trace, options) => trace.query('slices', options),
  columns: ({ rows }) => [...SLICE_COLUMNS, ...argsColumn(rows)],
  fileOf: (row) => row.file,
});

const PERCENTILE_COLUMNS = (['p50', 'p95', 'p99'] as const).map(
  (title): ListColumn<StatsRow> => ({ title, value: (row) => row[`${title}Ns`], format: formatDuration }),
);

const statsColumns = ({ rows }: Rows<StatsRow>): ListColumn<StatsRow>[] => [
  { title: 'Count', value: (row) => row.count, format: formatCount },
  ...ifAny(rows, { title: 'Unfinished', value: (row) => row.unfinished, format: formatCount }),
  { title: 'Total', value: (row) => row.totalNs, format: formatDuration },
  { title: 'Self', value: (row) => row.selfNs, format: formatDuration },
  percentColumn('Self %', (row) => row.selfShare),
  { title: 'Mean', value: (row) => row.meanNs, format: formatDuration },
  ...(rows[0]?.p50Ns === undefined ? [] : PERCENTILE_COLUMNS),
  { title: 'Max', value: (row) => row.maxNs, format: formatDuration },
  { title: 'Name', value: (row) => row.name },
  ...(rows[0]?.group === undefined ? [] : [{ title: 'Group', value: (row: StatsRow) => row.group }]),
  ...ifAny(rows, { title: 'Source', value: (row) => row.source ?? '' }),
];

const STATS_SORTS = [
  'total',
  'sum',
  'self',
  'mean',
  'p50',
  'p95',
  'p99',
  'max',
  'count',
  'unfinished',
  'name',
  'group',
];

function noted<A extends object>(answer: A): A {
  if ('note' in answer && answer.note) printNote(`note: ${answer.note}`);
  return answer;
}

const stats = listCommand({
  name: 'stats',
  about: 'Where the time went, by name',
  flags: {
    ...sliceFilterFlags(SUMMED_KIND),
    ...NAME_FLAG,
    by: {
      ...textFlag('KEY', `a row, with percentiles, for each name and each value of ${GROUP_KEYS}`),
      expects: `${GROUP_KEYS}, or name for the percentiles alone`,
      parse: (text: string) => (text === 'name' || isGroupKey(text) ? text : undefined),
    },
    ...NARROWING_FLAGS,
    sort: { ...choiceFlag(STATS_SORTS, `${STATS_SORTS.join(', ')} (default: total)`), value: 'FIELD' },
    ...ASCENDING_FLAG,
  },
  ask: async (trace, options) => noted(await trace.query('stats', options)),
  columns: statsColumns,
});

const search = listCommand({
  name: 'search',
  about: 'Find slices and instants by name, category or argument',
  flags: {
    text: { ...textFlag('TEXT', 'what to find, in any case'), short: 'e' },
    regex: switchFlag('the text is a regular expression'),
    field: { ...choiceFlag(FIELDS, 'where to look (default: any)'), name: 'in' },
    ...sliceFilterFlags('the tracks to search (default: all)'),
    ...ORDER_FLAG,
    ...ARGS_FLAG,
  },
  async ask(trace, { text, ...options }) {
    if (text === undefined) throw usageError('say what to find with --text');
    return trace.query('search', { ...options, text });
  },
  columns: [
    ...SLICE_COLUMNS,
    { title: 'Arguments', value: (row) => (row.args ? JSON.stringify(row.args) : (row.excerpt ?? '')) },
  ],
  fileOf: (row) => row.file,
});

const timeChangeColumns = (rows: TimeDiffRow[]): ListColumn<TimeDiffRow>[] => [
  { title: 'Before', value: (row) => row.baseTotalNs, format: formatDuration },
  { title: 'After', value: (row) => row.totalNs, format: formatDuration },
  { title: 'Δ total', value: (row) => row.totalNsDelta, format: signed(formatDuration) },
  { ...percentColumn('Change', (row) => row.change), format: signed(formatPercentage) },
  { title: 'Δ self', value: (row) => row.selfNsDelta, format: signed(formatDuration) },
  { title: 'Δ count', value: (row) => row.countDelta, format: signed(formatCount) },
  ...ifAny(rows, { title: 'Unfinished', value: (row) => row.baseUnfinished + row.unfinished, format: formatCount }),
  { title: 'Name', value: (row) => row.name },
  ...ifAny(rows, { title: 'Source', value: (row) => row.source ?? '' }),
];

const HEAP_CHANGE_COLUMNS: ListColumn<TypeChange>[] = [
  { title: 'Δ count', value: (row) => row.countDelta, format: signed(formatCount) },
  { title: 'Δ bytes', value: (row) => row.bytesDelta, format: signed(formatBytes) },
  { title: 'Count', value: (row) => row.count, format: formatCount },
  { title: 'Type', value: (row) => row.name },
];

type Change = TimeDiffRow | RunsDiffRow | FunctionRow | TypeChange;

const isOfRuns = (answer: Rows<Change>): answer is RunsDiff => 'beforeFiles' in answer;

function changeColumns(answer: Rows<Change>): ListColumn<Change>[] {
  if (isOfRuns(answer)) return RUN_COLUMNS;
  if ('measure' in answer) return functionColumns(answer as WeightedRows<FunctionRow>);
  return 'before' in answer ? timeChangeColumns(answer.rows as TimeDiffRow[]) : HEAP_CHANGE_COLUMNS;
}

const diff = listCommand({
  name: 'diff',
  about: 'What grew: by type between two heaps, or by name between two traces, profiles, ranges or sets of runs',
  flags: {
    kind: choiceFlag(['heap', 'time', 'profile'], 'what to compare (default: the first of these that the files hold)'),
    ...BEFORE_FLAG,
    ...HEAP_FLAG,
    ...BASE_FLAG,
    ...RANGE_FLAGS,
    ...TRACK_FLAG,
    file: countFlag('of more than two files, the later one, from 0'),
    ...BASE_SIDE_FLAGS,
    measure: SHAPE_FLAGS.measure,
    slices: choiceFlag(KINDS, SUMMED_KIND),
    ...FOLD_FLAG,
    ...NAME_FLAG,
    sort: textFlag('FIELD', 'a field of the JSON rows, such as totalNsDelta (default for time: selfNsDelta)'),
    ...ASCENDING_FLAG,
  },
  ask: async (trace, { before, ...options }, summary, paths): Promise<Rows<Change>> =>
    noted(await trace.query('diff', { ...options, ...runFiles(before, paths, summary) })),
  columns: changeColumns,
  describe(answer) {
    if (isOfRuns(answer)) return runLines(answer);
    if ('measure' in answer) return weighted(functionColumns).describe(answer as Rows<FunctionRow>);
    return tableLines(changeColumns(answer), answer.rows);
  },
  markdown(answer, { trace, options: { before, ...options } }) {
    if (isOfRuns(answer)) return runsMarkdown(trace, options, answer);
    const { total, rows } = answer;
    const count = `${formatCount(rows.length)} of ${formatCount(total)} rows. One pair cannot tell a change from noise.`;
    return blocks('### Tideroot: what grew', total > 0 && markdownTable(changeColumns(answer), rows), count);
  },
});

const FILTER_FLAGS = sliceFilterFlags('the tracks to save (default: all; for stacks, the samples or else as in stats)');

const STACK_FLAGS = { ...SHAPE_FLAGS, ...BASE_SIDE_FLAGS, bottomUp: switchFlag('draw the flame graph bottom up') };

/** Samples, unless the flags choose tracks or the files hold none. */
async function stacksOf(trace: Trace, summary: Summary, flags: Values<typeof FILTER_FLAGS & typeof STACK_FLAGS>) {
  const { track, process, kind, bottomUp, ...view } = withBase(withSteps(flags));
  if (summary.profile && (track ?? process ?? kind) === undefined) return { samples: { ...view, bottomUp } };
  refuseFlags(SHAPE_FLAGS, flags, 'applies to samples, not to slices');
  const { fromNs, toNs, file, base, shares } = view;
  const scope = { fromNs, toNs, file, track, process, kind };
  if (!base) return { slices: { ...scope, bottomUp } };
  const { before, after } = await trace.query('diffTime', { ...scope, base, limit: 0 });
  return { slices: { ...after, base: before, shares, bottomUp } };
}

function refuseFlags(flags: Flags, given: object, why: string): void {
  const found = Object.entries(flags).find(([option]) => option in given);
  if (found) throw usageError(`--${flagName(...found)} ${why}`);
}

const exportRange = command({
  name: 'export',
  about: 'Save a range as Chrome JSON, its stacks as pprof, folded text or a flame graph, or the tables as Parquet',
  flags: {
    output: { ...textFlag('FILE', 'where to write (default: standard output); for Parquet, a folder'), short: 'o' },
    format: choiceFlag(['json', 'pprof', 'folded', 'svg', 'parquet'], 'default: json, which Perfetto opens too'),
    ...FILTER_FLAGS,
    ...STACK_FLAGS,
    ...JSON_FLAG,
    ...LOAD_FLAGS,
  },
  async run(paths, { output = '-', format = 'json', json, ...given }) {
    if (format === 'parquet') return exportParquet(paths, { output, json, ...given });
    const [settings, flags] = loadOptions(given);
    if (format === 'json') refuseFlags(STACK_FLAGS, flags, 'needs --format pprof, folded or svg');
    assertNotAnInput(output, paths);
    const [trace, summary] = await load(paths, settings);
    if (!summary.timeline && (format === 'json' || !summary.profile)) {
      const hint = summary.profile ? '; for the samples, add --format pprof, folded or svg' : '';
      throw new TiderootError({ kind: 'not-found', message: `there is no timeline to save${hint}` });
    }
    const pieces =
      format === 'json'
        ? exportPieces((options) => trace.query('export', options), flags)
        : profilePieces(trace, { format, ...(await stacksOf(trace, summary, flags)) });
    await save(output, pieces, json);
  },
});

export const TIME_COMMANDS = [slices, stats, search, diff, exportRange];
