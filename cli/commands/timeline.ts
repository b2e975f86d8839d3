// The commands about time.
import { TiderootError, usageError } from '../../client/commands.ts';
import { exportPieces } from '../../client/export.ts';
import { formatBytes, formatCount, formatDuration, formatTime, signed } from '../../client/format.ts';
import type {
  FunctionRow,
  PatternField,
  Rows,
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
import { save } from '../terminal/save.ts';
import { command, type ListColumn, listCommand, load, tableLines } from './command.ts';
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

const KINDS = allOf<SliceKind>()('thread', 'async', 'samples', 'runtime', 'frames', 'cpu', 'summary', 'all');
const ORDERS = allOf<SliceOrder>()('start', 'end', 'latest', 'longest', 'shortest');
const FIELDS = allOf<PatternField>()('any', 'name', 'category', 'args');
const SUMMED_KIND = 'the slices to sum (default: thread, or samples if there are none)';

const TRACK_FLAG = { track: textFlag('TEXT', 'only tracks whose name holds this') };
const NAME_FLAG = { name: textFlag('TEXT', 'only names that hold this') };
const ORDER_FLAG = { order: choiceFlag(ORDERS, 'default: start') };
const ASCENDING_FLAG = { ascending: switchFlag('smallest first') };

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

const slices = listCommand({
  name: 'slices',
  about: 'List slices',
  flags: {
    ...sliceFilterFlags('the slices to list (default: thread and async)'),
    ...NAME_FLAG,
    minNs: timeFlag('min', 'only slices at least this long'),
    maxNs: timeFlag('max', 'only slices at most this long'),
    ...ORDER_FLAG,
  },
  ask: (trace, options) => trace.query('slices', options),
  columns: SLICE_COLUMNS,
  fileOf: (row) => row.file,
});

const statsColumns = ({ rows }: Rows<StatsRow>): ListColumn<StatsRow>[] => [
  { title: 'Count', value: (row) => row.count, format: formatCount },
  ...ifAny(rows, { title: 'Unfinished', value: (row) => row.unfinished, format: formatCount }),
  { title: 'Total', value: (row) => row.totalNs, format: formatDuration },
  { title: 'Self', value: (row) => row.selfNs, format: formatDuration },
  percentColumn('Self %', (row) => row.selfShare),
  { title: 'Mean', value: (row) => row.meanNs, format: formatDuration },
  { title: 'Max', value: (row) => row.maxNs, format: formatDuration },
  { title: 'Name', value: (row) => row.name },
  ...ifAny(rows, { title: 'Source', value: (row) => row.source ?? '' }),
];

const stats = listCommand({
  name: 'stats',
  about: 'Where the time went, by name',
  flags: {
    ...sliceFilterFlags(SUMMED_KIND),
    ...NAME_FLAG,
    sort: choiceFlag(['total', 'sum', 'self', 'mean', 'max', 'count', 'unfinished', 'name'], 'default: total'),
    ...ASCENDING_FLAG,
  },
  ask: (trace, options) => trace.query('stats', options),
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
  },
  async ask(trace, { text, ...options }) {
    if (text === undefined) throw usageError('say what to find with --text');
    return trace.query('search', { ...options, text });
  },
  columns: [...SLICE_COLUMNS, { title: 'Arguments', value: (row) => row.excerpt ?? '' }],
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

type Change = TimeDiffRow | FunctionRow | TypeChange;

function changeColumns(answer: Rows<Change>): ListColumn<Change>[] {
  if ('measure' in answer) return functionColumns(answer as WeightedRows<FunctionRow>);
  return 'before' in answer ? timeChangeColumns(answer.rows as TimeDiffRow[]) : HEAP_CHANGE_COLUMNS;
}

const diff = listCommand({
  name: 'diff',
  about: 'What grew: by type between two heaps, or by name between two traces, profiles or ranges',
  flags: {
    kind: choiceFlag(['heap', 'time', 'profile'], 'what to compare (default: the first of these that the files hold)'),
    ...HEAP_FLAG,
    ...BASE_FLAG,
    ...RANGE_FLAGS,
    ...TRACK_FLAG,
    file: countFlag('of more than two files, the later one, from 0'),
    ...BASE_SIDE_FLAGS,
    measure: SHAPE_FLAGS.measure,
    slices: choiceFlag(KINDS, SUMMED_KIND),
    ...NAME_FLAG,
    sort: textFlag('FIELD', 'a field of the JSON rows, such as totalNsDelta (default for time: selfNsDelta)'),
    ...ASCENDING_FLAG,
  },
  ask: async (trace, options): Promise<Rows<Change>> => trace.query('diff', options),
  columns: changeColumns,
  describe: (answer) =>
    'measure' in answer
      ? weighted(functionColumns).describe(answer as Rows<FunctionRow>)
      : tableLines(changeColumns(answer), answer.rows),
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
  about: 'Save a range as Chrome JSON, or its stacks as pprof, folded text or a flame graph',
  flags: {
    output: { ...textFlag('FILE', 'where to write (default: standard output)'), short: 'o' },
    format: choiceFlag(['json', 'pprof', 'folded', 'svg'], 'default: json, which Perfetto opens too'),
    ...FILTER_FLAGS,
    ...STACK_FLAGS,
    ...JSON_FLAG,
    ...LOAD_FLAGS,
  },
  async run(paths, { output = '-', format = 'json', json, ...given }) {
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
