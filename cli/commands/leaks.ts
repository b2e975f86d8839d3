// What leaks, and all that holds one object.
import { formatBytes, formatCount, plural } from '../../client/format.ts';
import { holderLines, leakLines } from '../../client/heap-text.ts';
import type { HolderRow, LeakRow, Leaks } from '../../pkg/tideroot.js';
import { BASE_FLAG, HEAP_FLAG, RANGE_FLAGS, switchFlag, textFlag } from '../terminal/flags.ts';
import { printNote } from '../terminal/print.ts';
import { type ListColumn, listCommand } from './command.ts';

export const TARGET_FLAGS = {
  object: textFlag('ID', 'the object: 0xf04fe4f8, @83849'),
  type: textFlag('NAME', 'or the largest object of this type, a live one if there is any'),
};

const LEAK_COLUMNS: ListColumn<LeakRow>[] = [
  { title: 'Type', value: (row) => row.type },
  { title: 'Count', value: (row) => row.count, format: formatCount },
  { title: 'Bytes', value: (row) => row.bytes, format: formatBytes },
  { title: 'Count change', value: (row) => row.countDelta, format: formatCount },
  { title: 'Bytes change', value: (row) => row.bytesDelta, format: formatBytes },
  { title: 'Held by', value: (row) => row.blame },
  { title: 'Example', value: (row) => row.example.id },
  { title: 'Kind', value: (row) => row.kind },
];

function foldedLines({ folded: { rows, bytes } }: Leaks): string[] {
  return rows > 0 ? ['', `Left out: ${plural(rows, 'trivial row')}, ${formatBytes(bytes)} in all. See --all.`] : [];
}

export const leaks = listCommand({
  name: 'leaks',
  about: 'Whether a program leaks, and each leak with its chain',
  flags: {
    ...HEAP_FLAG,
    ...BASE_FLAG,
    all: switchFlag('list the trivial rows too'),
    fromNs: { ...RANGE_FLAGS.fromNs, help: 'list the survivors among the objects made from this time on: 1.5ms, 2s' },
    toNs: { ...RANGE_FLAGS.toNs, help: 'and up to this time' },
  },
  async ask(trace, options) {
    const answer: Leaks = await trace.query('leaks', options);
    if (answer.note) printNote(`note: ${answer.note}`);
    return answer;
  },
  columns: LEAK_COLUMNS,
  async report(answer, { trace, summary }) {
    // The verdict stands without these remarks, for which memory may be too short.
    const ways = await trace.query('held', { heap: answer.heap }).catch(() => undefined);
    return [...leakLines(answer, summary, ways?.rows ?? []), ...foldedLines(answer)];
  },
});

const HOLDER_COLUMNS: ListColumn<HolderRow>[] = [
  { title: 'Holder', value: (row) => row.name },
  { title: 'References', value: (row) => row.references, format: formatCount },
  { title: 'Root', value: ({ chain }) => chain.staticField ?? chain.root?.label ?? null },
];

export const holders = listCommand({
  name: 'holders',
  about: 'All that must let go of an object before it is freed, each with its chain',
  flags: { ...HEAP_FLAG, ...TARGET_FLAGS },
  ask: (trace, options) => trace.query('holders', options),
  columns: HOLDER_COLUMNS,
  report: (answer, { options }) => holderLines(answer, options.offset),
});
