// The commands about time.
import { pipeline } from 'node:stream/promises';
import { TiderootError, usageError } from '../../client/commands.ts';
import { exportPieces } from '../../client/export.ts';
import { formatBytes, formatCount, formatDuration, formatTime, signed } from '../../client/format.ts';
import type {
  PatternField,
  Rows,
  SliceKind,
  SliceOrder,
  SliceRow,
  StatsRow,
  TimeDiffRow,
  TypeChange,
} from '../../pkg/tideroot.js';
import { assertNotAnInput } from '../host/output.ts';
import {
  allOf,
  BASE_FLAG,
  choiceFlag,
  countFlag,
  HEAP_FLAG,
  JSON_FLAG,
  LOAD_FLAGS,
  loadOptions,
  RANGE_FLAGS,
  switchFlag,
  textFlag,
  timeFlag,
} from '../terminal/flags.ts';
import { command, type ListColumn, listCommand, load, save } from './command.ts';
import { formatPercentage, percentColumn } from './profile.ts';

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
];

const HEAP_CHANGE_COLUMNS: ListColumn<TypeChange>[] = [
  { title: 'Δ count', value: (row) => row.countDelta, format: signed(formatCount) },
  { title: 'Δ bytes', value: (row) => row.bytesDelta, format: signed(formatBytes) },
  { title: 'Count', value: (row) => row.count, format: formatCount },
  { title: 'Type', value: (row) => row.name },
];

const diff = listCommand({
  name: 'diff',
  about: 'What grew: by type between two heaps, or by name between two traces',
  flags: {
    kind: choiceFlag(['heap', 'time'], 'what to compare (default: heap, or time if there is none)'),
    ...HEAP_FLAG,
    ...BASE_FLAG,
    ...RANGE_FLAGS,
    ...TRACK_FLAG,
    baseFile: countFlag('of more than two traces, the one before, from 0'),
    file: countFlag('and the one after'),
    slices: choiceFlag(KINDS, SUMMED_KIND),
    ...NAME_FLAG,
    sort: textFlag('FIELD', 'a field of the JSON rows, such as totalNsDelta (default for time: selfNsDelta)'),
    ...ASCENDING_FLAG,
  },
  ask: async (trace, options): Promise<{ total: number; rows: (TimeDiffRow | TypeChange)[] }> =>
    trace.query('diff', options),
  columns: ({ rows }) =>
    rows.some((row) => 'bytesDelta' in row) ? HEAP_CHANGE_COLUMNS : timeChangeColumns(rows as TimeDiffRow[]),
});

const exportRange = command({
  name: 'export',
  about: 'Save a range as Chrome JSON, which Perfetto opens too',
  flags: {
    output: { ...textFlag('FILE', 'where to write (default: standard output)'), short: 'o' },
    ...sliceFilterFlags('the tracks to save (default: all)'),
    ...JSON_FLAG,
    ...LOAD_FLAGS,
  },
  async run(paths, { output, json, ...given }) {
    const [settings, filter] = loadOptions(given);
    if (output) assertNotAnInput(output, paths);
    const [trace, { timeline }] = await load(paths, settings);
    if (!timeline) throw new TiderootError({ kind: 'not-found', message: 'there is no timeline to save' });
    const pieces = exportPieces((options) => trace.query('export', options), filter);
    await (output ? save(output, pieces, json) : pipeline(pieces, process.stdout, { end: false }));
  },
});

export const TIME_COMMANDS = [slices, stats, search, diff, exportRange];
