// The commands about weighted samples.
import { TiderootError, usageError } from '../../client/commands.ts';
import { formatBytes, formatCount, formatDuration, percentOf, signed } from '../../client/format.ts';
import type {
  FunctionMatch,
  FunctionRow,
  LineRow,
  ProfilePiece,
  ProfileStep,
  ProfileView,
  Relation,
  Rows,
  SampleLabelRow,
  SampleLabels,
  Unit,
  WeightedRows,
  Weights,
} from '../../pkg/tideroot.js';
import type { Options, Trace } from '../api.ts';
import {
  choiceFlag,
  countFlag,
  RANGE_FLAGS,
  repeated,
  switchFlag,
  textFlag,
  timeFlag,
  type Values,
} from '../terminal/flags.ts';
import { type ListColumn, listCommand, tableLines } from './command.ts';

function parseMatch(text: string): FunctionMatch {
  const [, field = 'name', part = text] = /^(name|file|package):(?!:)(.*)$/s.exec(text) ?? [];
  return { [field]: part };
}

function parseLabel(text: string): [string, string] | undefined {
  const [, key, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  return key === undefined ? undefined : [key, value];
}

const matchFlag = (help: string) => repeated({ help, value: 'MATCH', parse: parseMatch });

/** What to compare with. */
export const BASE_SIDE_FLAGS = {
  baseFile: countFlag('compare with this file, from 0'),
  baseFromNs: timeFlag('base-from', 'compare with the range from here'),
  baseToNs: timeFlag('base-to', 'and up to here'),
  shares: switchFlag('compare shares of the whole, for runs of different lengths'),
};

/** Those that choose and reshape samples, beside a range and a file. */
export const SHAPE_FLAGS = {
  measure: textFlag('NAME', "what to weigh, such as cpu or alloc_space (default: the file's own)"),
  labels: repeated({
    name: 'label',
    value: 'KEY=VALUE',
    help: 'only samples with this label, such as thread=main',
    parse: parseLabel,
    expects: 'KEY=VALUE',
  }),
  drop: matchFlag('drop samples that pass through a match: part of a name, file:TEXT or package:NAME'),
  only: matchFlag('keep only samples that pass through a match'),
  focus: matchFlag('the same, and cut off what is above the match'),
  hide: matchFlag("take matches out of the stacks; their weight is their caller's"),
  hidePlatform: switchFlag("hide the runtime's own library, such as java.* or System.*"),
  foldRecursion: switchFlag('return to the outer call where a function recurs'),
  byPackage: switchFlag('a row for each package'),
  groupBy: textFlag('LABEL', "put each sample's value of this label above its stack"),
};

const VIEW_FLAGS = { ...SHAPE_FLAGS, ...RANGE_FLAGS, file: countFlag('only this file, from 0'), ...BASE_SIDE_FLAGS };

/** Gathers the flags of a comparison into the option `base`. */
export function withBase<O extends Values<typeof BASE_SIDE_FLAGS>>({ baseFile, baseFromNs, baseToNs, ...rest }: O) {
  const compares = (baseFile ?? baseFromNs ?? baseToNs) !== undefined;
  return { ...rest, base: compares ? { file: baseFile, fromNs: baseFromNs, toNs: baseToNs } : undefined };
}

/** Gathers the flags that reshape stacks into the option `steps`. Samples are chosen before any frame is hidden. */
export function withSteps<O extends Values<typeof SHAPE_FLAGS>>(options: O) {
  const { drop = [], only = [], focus = [], hide = [], hidePlatform, foldRecursion, byPackage, ...rest } = options;
  const steps: ProfileStep[] = [
    ...drop.map((drop) => ({ drop })),
    ...only.map((only) => ({ only })),
    ...focus.map((focus) => ({ focus })),
    ...hide.map((hide) => ({ hide })),
    ...(hidePlatform ? [{ hide: { platform: true } }] : []),
    ...(foldRecursion ? ['foldRecursion' as const] : []),
    ...(byPackage ? ['groupByPackage' as const] : []),
  ];
  return { ...rest, steps: steps.length > 0 ? steps : undefined };
}

const fractions = new Intl.NumberFormat('en-US', { maximumFractionDigits: 3 });

const FORMATS: Record<Unit, (amount: number) => string> = {
  count: fractions.format,
  nanoseconds: formatDuration,
  bytes: formatBytes,
};

export const formatPercentage = (percent: number) => `${percent.toFixed(1)}%`;

export const percentColumn = <Row>(title: string, share: (row: Row) => number | null | undefined): ListColumn<Row> => ({
  title,
  value: (row) => (Number.isFinite(share(row)) ? percentOf(share(row) ?? 0) : null),
  format: formatPercentage,
});

function weightColumns({ unit, sum, baseSum }: WeightedRows<unknown>): ListColumn<Weights>[] {
  const format = FORMATS[unit];
  const changes: ListColumn<Weights>[] = [
    { title: 'Δ self', value: (row) => row.selfDelta ?? 0, format: signed(format) },
    { title: 'Δ cumulative', value: (row) => row.cumulativeDelta ?? 0, format: signed(format) },
  ];
  return [
    ...(baseSum === undefined ? [] : changes),
    { title: 'Self', value: (row) => row.self, format },
    percentColumn('Self %', (row) => row.self / sum),
    { title: 'Cumulative', value: (row) => row.cumulative, format },
    percentColumn('Cum %', (row) => row.cumulative / sum),
  ];
}

export const functionColumns = (answer: WeightedRows<FunctionRow>): ListColumn<FunctionRow>[] => [
  ...weightColumns(answer),
  { title: 'Name', value: (row) => row.name },
  { title: 'Source', value: (row) => row.source ?? '' },
];

/** A list of weights: its table stands under its measure and their sum. */
export function weighted<Row, A extends WeightedRows<Row>>(columns: (answer: A) => ListColumn<Row>[]) {
  return {
    columns: (answer: Rows<Row>) => columns(answer as A),
    describe(rows: Rows<Row>) {
      const answer = rows as A;
      const format = FORMATS[answer.unit];
      const before = answer.baseSum === undefined ? '' : `, against ${format(answer.baseSum ?? 0)}`;
      return [`${answer.measure}: ${format(answer.sum)} in all${before}`, ...tableLines(columns(answer), answer.rows)];
    },
  };
}

const top = listCommand({
  name: 'top',
  about: 'Functions by the weight of their samples',
  flags: {
    name: textFlag('TEXT', 'only names that hold this'),
    sort: choiceFlag(
      ['self', 'cumulative', 'samples', 'name', 'selfDelta', 'cumulativeDelta'],
      'default: self, or its change in a comparison',
    ),
    ascending: switchFlag('smallest first'),
    ...VIEW_FLAGS,
  },
  ask: (trace, options) => trace.query('top', withBase(withSteps(options))),
  ...weighted(functionColumns),
});

const FUNCTION_FLAGS = {
  function: textFlag('NAME', 'its whole name, or a part that no other has'),
  source: textFlag('TEXT', 'part of its source, where several have that name'),
};

/** More matches than these are not worth listing. */
const OFFERED = 5;
const SEARCHED = 10_000;

async function keyOf(trace: Trace, view: ProfileView, name?: string, source = ''): Promise<number> {
  if (name === undefined) throw usageError('name a function with --function');
  const { rows } = await trace.query('top', { ...view, name, sort: 'cumulative', limit: SEARCHED });
  const placed = rows.filter((row) => (row.source ?? '').includes(source));
  const exact = placed.filter((row) => row.name === name);
  const [first, ...others] = exact.length > 0 ? exact : placed;
  if (!first) throw new TiderootError({ kind: 'not-found', message: `no function with weight is named "${name}"` });
  if (others.length === 0) return first.key;
  const offered = [first, ...others].slice(0, OFFERED).map((row) => row.name + (row.source ? ` (${row.source})` : ''));
  throw usageError(
    `${formatCount(others.length + 1)} functions match; choose with --function and --source: ${offered.join(', ')}`,
  );
}

/** The options of a question about one function. */
async function ofFunction<
  O extends Values<typeof FUNCTION_FLAGS & typeof VIEW_FLAGS> & { limit?: number; offset?: number },
>(trace: Trace, { function: name, source, limit, offset, ...flags }: O) {
  const view: ProfileView = withBase(withSteps(flags as Values<typeof VIEW_FLAGS>));
  return { ...view, limit, offset, key: await keyOf(trace, view, name, source) };
}

const calls = (relation: Relation, about: string) =>
  listCommand({
    name: relation,
    about,
    flags: { ...FUNCTION_FLAGS, ...VIEW_FLAGS },
    ask: async (trace, options) => trace.query('calls', { ...(await ofFunction(trace, options)), relation }),
    ...weighted(functionColumns),
  });

const lines = listCommand({
  name: 'lines',
  about: "A function's weight by line",
  flags: { ...FUNCTION_FLAGS, ...VIEW_FLAGS },
  ask: async (trace, options) => trace.query('lines', await ofFunction(trace, options)),
  ...weighted<LineRow, WeightedRows<LineRow>>((answer) => [
    ...weightColumns(answer),
    { title: 'Line', value: (row) => row.line, format: String },
  ]),
});

const labels = listCommand({
  name: 'labels',
  about: 'Weight by label: which thread, which lock, which class',
  flags: { label: { ...textFlag('KEY', 'the label (default: the first)'), name: 'by' }, ...VIEW_FLAGS },
  ask: (trace, options) => trace.query('sampleLabels', withBase(withSteps(options))),
  ...weighted<SampleLabelRow, SampleLabels>(({ unit, sum, baseSum, label }) => [
    ...(baseSum === undefined
      ? []
      : [{ title: 'Δ weight', value: (row: SampleLabelRow) => row.delta ?? 0, format: signed(FORMATS[unit]) }]),
    { title: 'Weight', value: (row) => row.weight, format: FORMATS[unit] },
    percentColumn('%', (row) => row.weight / sum),
    { title: 'Samples', value: (row) => row.samples, format: formatCount },
    { title: label ?? 'Value', value: (row) => row.value || '(none)' },
  ]),
});

/** The bytes of samples or slices in one of the formats for stacks. */
export async function* profilePieces(trace: Trace, options: Options<'profileExport'>): AsyncGenerator<Uint8Array> {
  let cursor: number | null = 0;
  while (cursor !== null) {
    const piece: ProfilePiece = await trace.query('profileExport', { ...options, cursor });
    yield piece.bytes;
    cursor = piece.next ?? null;
  }
}

export const PROFILE_COMMANDS = [
  top,
  calls('callers', "A function's weight by who called it"),
  calls('callees', 'The weight of what a function calls'),
  lines,
  labels,
];
