import { formatBytes, formatCount, formatTime } from '../../client/format.ts';
import { indented } from '../../client/heap-text.ts';
import type {
  ChainAnswer,
  DuplicateStringRow,
  Held,
  ObjectRow,
  ReferenceTableRow,
  RootKind,
  RootRow,
  ThreadRow,
  TypeRow,
} from '../../pkg/tideroot.js';
import {
  allOf,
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
import { holders, leaks, TARGET_FLAGS } from './leaks.ts';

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

const NARROWING_FLAGS = {
  package: textFlag('NAME', 'only those of this package'),
  loader: textFlag('ID', 'only those of this class loader: its id, or boot'),
  held: choiceFlag(
    allOf<Held>()('strong', 'finalizer', 'soft', 'weak', 'unreachable'),
    'only objects that are held in this way, and no more firmly',
  ),
};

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

const TYPE_COLUMNS: ListColumn<TypeRow>[] = [
  bytes('Retained', (row) => row.retainedBytes),
  bytes('Shallow', (row) => row.shallowBytes),
  count('Count', (row) => row.count),
];

const GROUP_COLUMNS: ListColumn<TypeRow>[] = [
  count('Types', (row) => row.types),
  { title: 'Group', value: (row) => row.name },
];

const types = listCommand({
  name: 'types',
  about: "A heap's types, by retained size",
  flags: {
    ...HEAP_FLAG,
    type: textFlag('NAME', 'only this type'),
    name: textFlag('TEXT', 'only types whose name contains this'),
    own: switchFlag("only the program's own types"),
    by: choiceFlag(['type', 'package', 'loader'], 'a row for each type, package or class loader'),
    ...NARROWING_FLAGS,
    ...sortFlags('retainedBytes', 'shallowBytes', 'count', 'name'),
  },
  ask: (trace, options) => trace.query('types', options),
  columns: ({ rows }) => [
    ...TYPE_COLUMNS,
    ...(rows[0]?.types ? GROUP_COLUMNS : [{ title: 'Type', value: (row: TypeRow) => row.name }]),
  ],
});

const objects = listCommand({
  name: 'objects',
  about: "A heap's objects, by retained size",
  flags: {
    ...HEAP_FLAG,
    type: textFlag('NAME', 'only objects of this type'),
    search: textFlag('TEXT', "an id, or part of a type's name or of a string"),
    ...NARROWING_FLAGS,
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
    ...TARGET_FLAGS,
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

const THREAD_COLUMNS: ListColumn<ThreadRow>[] = [
  bytes('Retained', (row) => row.retainedBytes),
  count('Frames', (row) => row.depth),
  { title: 'Thread', value: (row) => row.name },
  { title: 'State', value: (row) => [row.outOfMemory && 'OutOfMemoryError', row.state].filter(Boolean).join(', ') },
  { title: 'In', value: (row) => row.place },
];

const retains = (bytes: number | null) => bytes !== null && `retains ${formatBytes(bytes)}`;

function threadLines({ name, state, outOfMemory, retainedBytes, object, frames }: ThreadRow): string[] {
  const describe = (row: ObjectRow & { shared?: boolean }) =>
    [`${row.type} ${row.id}`, retains(row.retainedBytes), row.shared && 'shared'].filter(Boolean).join(', ');
  const stack = frames.flatMap(({ name, locals, localCount }) => [
    name === null ? 'in no recorded frame' : `at ${name}`,
    ...indented(indented(locals.map(describe))),
    ...(localCount > locals.length ? [`    and ${formatCount(localCount - locals.length)} smaller ones`] : []),
  ]);
  return [
    '',
    [`Thread ${name}`, outOfMemory && 'threw OutOfMemoryError', state, retains(retainedBytes)]
      .filter(Boolean)
      .join(', '),
    ...indented([...(object ? [describe(object)] : []), ...stack]),
  ];
}

const threads = listCommand({
  name: 'threads',
  about: "Each thread's stack, the locals of each frame, and what they retain",
  flags: {
    ...HEAP_FLAG,
    name: textFlag('TEXT', 'only threads whose name contains this'),
    brief: switchFlag('one line for each thread, without its stack'),
    ...sortFlags('retainedBytes', 'depth', 'name'),
  },
  ask: (trace, options) => trace.query('threads', options),
  columns: THREAD_COLUMNS,
  report({ total, rows }, { options }) {
    if (total === 0) return [options.name ? 'Nothing to list.' : 'This heap records no threads.'];
    return options.brief ? tableLines(THREAD_COLUMNS, rows) : rows.flatMap(threadLines).slice(1);
  },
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
  async ask(trace, options) {
    const answer = await trace.query('strings', options);
    if (answer.note) printNote(`note: ${answer.note}`);
    return answer;
  },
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

export const HEAP_COMMANDS = [leaks, types, objects, chain, holders, dominators, threads, roots, references, strings];
