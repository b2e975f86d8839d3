import { formatBytes, formatCount, formatTime } from '../../client/format.ts';
import type {
  ChainAnswer,
  DuplicateStringRow,
  LeakRow,
  Leaks,
  ObjectRow,
  ReferenceTableRow,
  RootKind,
  RootRow,
  TypeRow,
} from '../../pkg/tideroot.js';
import {
  allOf,
  BASE_FLAG,
  choiceFlag,
  countFlag,
  HEAP_FLAG,
  RANGE_FLAGS,
  repeated,
  switchFlag,
  textFlag,
} from '../terminal/flags.ts';
import { printNote } from '../terminal/print.ts';
import { answerCommand, type ListColumn, listCommand, tableLines } from './command.ts';

const ROOT_KINDS = allOf<RootKind>()(
  'static',
  'class',
  'global',
  'thread',
  'thread-static',
  'handle',
  'jni-global',
  'runtime',
  'unknown',
  'stack',
  'jni-local',
  'finalizer',
);

const rootKindFlag = (help: string) => ({
  ...choiceFlag(ROOT_KINDS, `${help}: ${ROOT_KINDS.join(', ')}`),
  value: 'KIND',
});
const sortFlags = (...fields: string[]) => ({
  sort: choiceFlag(fields, 'the field to sort by, largest first'),
  ascending: switchFlag('smallest first'),
});

const count = <Row>(title: string, value: (row: Row) => number | null | undefined): ListColumn<Row> => ({
  title,
  value,
  format: formatCount,
});
const bytes = <Row>(title: string, value: (row: Row) => number | null | undefined): ListColumn<Row> => ({
  title,
  value,
  format: formatBytes,
});
const indented = (lines: string[]) => lines.map((line) => `  ${line}`);

const OBJECT_COLUMNS: ListColumn<ObjectRow>[] = [
  bytes('Retained', (row) => row.retainedBytes),
  bytes('Shallow', (row) => row.shallowBytes),
  { title: 'Id', value: (row) => row.id },
  { title: 'Type', value: (row) => row.type },
  {
    title: 'Notes',
    value: (row) => [row.text, row.flag, row.reach !== 'strong' && row.reach].filter(Boolean).join(', '),
  },
];

const LEAK_COLUMNS: ListColumn<LeakRow>[] = [
  { title: 'Type', value: (row) => row.type },
  count('Count', (row) => row.count),
  bytes('Bytes', (row) => row.bytes),
  count('Count change', (row) => row.countDelta),
  bytes('Bytes change', (row) => row.bytesDelta),
  { title: 'Held by', value: (row) => row.blame },
  { title: 'Example', value: (row) => row.example.id },
];

const leaks = listCommand({
  name: 'leaks',
  about: 'Likely leaks with their chains; with several heaps, the chains that grew',
  flags: {
    ...HEAP_FLAG,
    ...BASE_FLAG,
    fromNs: { ...RANGE_FLAGS.fromNs, help: 'list the survivors among the objects made from this time on: 1.5ms, 2s' },
    toNs: { ...RANGE_FLAGS.toNs, help: 'and up to this time' },
  },
  async ask(trace, options) {
    const answer: Leaks = await trace.query('leaks', options);
    if (answer.note) printNote(`note: ${answer.note}`);
    return answer;
  },
  columns: LEAK_COLUMNS,
  describe: ({ rows }) => rows.flatMap(({ sentence, text }) => ['', sentence, ...indented(text)]).slice(1),
});

const TYPE_COLUMNS: ListColumn<TypeRow>[] = [
  bytes('Retained', (row) => row.retainedBytes),
  bytes('Shallow', (row) => row.shallowBytes),
  count('Count', (row) => row.count),
  { title: 'Type', value: (row) => row.name },
];

const types = listCommand({
  name: 'types',
  about: "A heap's types, by retained size",
  flags: {
    ...HEAP_FLAG,
    type: textFlag('NAME', 'only this type'),
    name: textFlag('TEXT', 'only types whose name contains this'),
    own: switchFlag("only the program's own types"),
    ...sortFlags('retainedBytes', 'shallowBytes', 'count', 'name'),
  },
  ask: (trace, options) => trace.query('types', options),
  columns: TYPE_COLUMNS,
});

const objects = listCommand({
  name: 'objects',
  about: "A heap's objects, by retained size",
  flags: {
    ...HEAP_FLAG,
    type: textFlag('NAME', 'only objects of this type'),
    search: textFlag('TEXT', "an id, or part of a type's name or of a string"),
    fromNs: { ...RANGE_FLAGS.fromNs, help: 'only objects made from this time on: 1.5ms, 2s' },
    toNs: { ...RANGE_FLAGS.toNs, help: 'and up to this time' },
    ...sortFlags('retainedBytes', 'shallowBytes', 'id', 'type', 'allocatedNs'),
  },
  ask: (trace, options) => trace.query('objects', options),
  columns: OBJECT_COLUMNS,
});

function allocationLines({ allocation }: ChainAnswer): string[] {
  if (!allocation) return [];
  const { timeNs, trackName, stack, of } = allocation;
  const where = [timeNs != null && `at ${formatTime(timeNs)}`, trackName && `on ${trackName}`].filter(Boolean);
  return ['', [of ? `The ${of} that it holds was allocated` : 'Allocated', ...where].join(' '), ...indented(stack)];
}

const chain = answerCommand({
  name: 'chain',
  about: 'Why an object is alive: its shortest chain from a root',
  flags: {
    ...HEAP_FLAG,
    object: textFlag('ID', 'the object: 0xf04fe4f8, @83849'),
    type: textFlag('NAME', 'or the largest object of this type'),
    ignoreFields: repeated({
      ...textFlag('FIELD', 'search as if this field were null: a.B.name, name'),
      name: 'ignore-field',
    }),
    ignoreObjects: repeated({ ...textFlag('ID', 'search as if this object were gone'), name: 'ignore-object' }),
    ignoreRoots: repeated({ ...rootKindFlag('search without these roots'), name: 'ignore-root' }),
    followWeak: switchFlag('also follow weak, soft and phantom references'),
  },
  ask: (trace, options) => trace.query('chain', options),
  describe: (answer) => [...answer.text, ...allocationLines(answer)],
});

const dominators = listCommand({
  name: 'dominators',
  about: 'The top of the dominator tree, or what one object retains most closely',
  flags: { ...HEAP_FLAG, object: textFlag('ID', 'list what is right below this object') },
  ask: (trace, options) => trace.query('dominators', options),
  columns: OBJECT_COLUMNS,
});

const ROOT_COLUMNS: ListColumn<RootRow>[] = [
  bytes('Retained', (row) => row.retainedBytes),
  count('Entries', (row) => row.count),
  { title: 'Kind', value: (row) => row.kind },
  { title: 'Root', value: (row) => row.label },
  { title: 'Range', value: ({ span }) => (span ? `${span.start} + ${span.size}` : '') },
];

const roots = listCommand({
  name: 'roots',
  about: 'What holds a heap from outside',
  flags: {
    ...HEAP_FLAG,
    kind: rootKindFlag('only these roots'),
    name: textFlag('TEXT', 'only roots whose label contains this'),
    ...sortFlags('retainedBytes', 'count', 'kind', 'label'),
  },
  ask: (trace, options) => trace.query('roots', options),
  columns: ROOT_COLUMNS,
});

const STRING_COLUMNS: ListColumn<DuplicateStringRow>[] = [
  bytes('Wasted', (row) => row.wastedBytes),
  count('Copies', (row) => row.count),
  { title: 'Text', value: (row) => row.text },
];

const strings = listCommand({
  name: 'strings',
  about: 'Strings that are in a heap more than once, by the bytes that they waste',
  flags: { ...HEAP_FLAG, ...sortFlags('wastedBytes', 'count') },
  ask: (trace, options) => trace.query('strings', options),
  columns: STRING_COLUMNS,
});

function referenceTableLines(table: ReferenceTableRow): string[] {
  const { kind, label, entries, overflowedAt, unlisted, verdict, total, rows } = table;
  const facts = [
    `${formatCount(entries)} ${entries === 1 ? 'entry' : 'entries'}`,
    overflowedAt != null && `overflowed at ${formatCount(overflowedAt)}`,
    unlisted > 0 && `${formatCount(unlisted)} in no row`,
  ];
  const columns: ListColumn<{ count: number; unique: number; type: string; elements?: number }>[] = [
    count('Entries', (row) => row.count),
    count('Objects', (row) => row.unique),
    { title: 'Type', value: ({ type, elements }) => (elements ? `${type} of ${formatCount(elements)}` : type) },
  ];
  const scattered = table.types.filter((row) => row.rows > 1);
  return [
    '',
    `${label ?? `${kind} reference table`}: ${facts.filter(Boolean).join(', ')}`,
    ...indented([
      ...(verdict ? [verdict] : []),
      ...(rows.length > 0 ? tableLines(columns, rows) : []),
      ...(rows.length < total
        ? [`${formatCount(rows.length)} of ${formatCount(total)} rows; see --limit and --offset`]
        : []),
      ...(scattered.length > 0 ? ['Totals of the types with several rows:', ...tableLines(columns, scattered)] : []),
    ]),
  ];
}

const references = answerCommand({
  name: 'references',
  about: 'JNI reference tables, from a dump or a log, by type',
  flags: { ...HEAP_FLAG, limit: countFlag('rows of each table (default: all)'), offset: countFlag('rows to skip') },
  ask: (trace, options) => trace.query('references', options),
  describe: ({ tables }) =>
    tables.length > 0 ? tables.flatMap(referenceTableLines).slice(1) : ['No reference tables.'],
});

export const HEAP_COMMANDS = [leaks, types, objects, chain, dominators, roots, references, strings];
