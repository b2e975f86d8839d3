// Why a slice was slow, and what stands out in a recording.
import { formatCount, formatDuration, formatTime, signed } from '../../client/format.ts';
import type { Branch, Cause, Party, Place, Wait, Why } from '../../pkg/tideroot.js';
import { countFlag, textFlag } from '../terminal/flags.ts';
import { aligned } from '../terminal/print.ts';
import { answerCommand, type ListColumn, tableLines } from './command.ts';

/** What is printed of each list. `--json` has them whole. */
const PRINTED_CAUSES = 10;
const PRINTED_WAITS = 5;
const PRINTED_BRANCHES = 25;

const FILE_FLAG = { file: countFlag('only this file, from 0') };

const where = (place: Place) => `${place.track}, at ${formatTime(place.startNs)}`;

function nameOf({ name, source, from }: Cause | Branch): string {
  return from === 'samples' ? `${name} (sampled${source ? `, ${source}` : ''})` : name;
}

function facts({ slice, peers, typicalNs, work, phases, states, cpuNs, gpu, pauses }: Why): [string, string][] {
  const times = (parts: [string, number][]) => parts.map(([name, ns]) => `${name} ${formatDuration(ns)}`).join(', ');
  const rows: [string, string | null][] = [
    ['Slice', `${slice.name} on ${where(slice)}`],
    ['Peers', typicalNs === null ? 'none' : `${formatCount(peers)}, typically ${formatDuration(typicalNs)}`],
    ['Work', work.map(({ name, track, slice }) => (slice ? `${name} on ${track}` : track)).join(', ')],
    ['Phases', times(phases.map(({ name, durationNs }) => [name, durationNs]))],
    [
      'Thread',
      states &&
        times([
          ['running', states.runningNs],
          ['runnable', states.runnableNs],
          ['sleeping', states.sleepingNs],
          ['blocked', states.blockedNs],
        ]),
    ],
    ['CPU time', cpuNs === null ? null : formatDuration(cpuNs)],
    [
      'GPU',
      gpu &&
        times([
          ['busy', gpu.busyNs],
          ['idle', gpu.idleNs],
        ]),
    ],
    ['Pauses', times(pauses.slice(0, PRINTED_WAITS).map(({ name, durationNs }) => [name, durationNs]))],
  ];
  return rows.flatMap(([title, text]) => (text ? [[title, text]] : []));
}

function causeLines({ causes, peers }: Why): string[] {
  const compared: ListColumn<Cause>[] = [
    { title: 'Excess', value: (cause) => cause.excessNs, format: signed(formatDuration) },
    { title: 'Typical', value: (cause) => cause.typicalSelfNs, format: formatDuration },
  ];
  const columns: ListColumn<Cause>[] = [
    ...(peers > 0 ? compared : []),
    { title: 'Self', value: (cause) => cause.selfNs, format: formatDuration },
    { title: 'Cause', value: nameOf },
  ];
  return causes.length > 0 ? tableLines(columns, causes.slice(0, PRINTED_CAUSES)) : [];
}

/** The largest branches, which come with their ancestors. */
function treeLines({ tree, peers }: Why): string[] {
  const size = (branch: Branch) => Math.max(branch.totalNs, branch.typicalTotalNs);
  const largest = new Set(tree.toSorted((a, b) => size(b) - size(a)).slice(0, PRINTED_BRANCHES));
  const typical: ListColumn<Branch> = { title: 'Typical', value: (row) => row.typicalTotalNs, format: formatDuration };
  const calls = (branch: Branch) => (branch.count > 1 ? ` × ${formatCount(branch.count)}` : '');
  const columns: ListColumn<Branch>[] = [
    { title: 'This one', value: (branch) => branch.totalNs, format: formatDuration },
    ...(peers > 0 ? [typical] : []),
    { title: 'Call tree', value: (branch) => `${'  '.repeat(branch.depth)}${nameOf(branch)}${calls(branch)}` },
  ];
  const shown = tree.filter((branch) => largest.has(branch));
  return shown.length > 1 ? tableLines(columns, shown) : [];
}

function waitLines({ text, place, chain }: Wait): string[] {
  const link = ({ thread, doing }: Party) => `    which waited for ${thread}${doing ? `, in ${doing}` : ''}`;
  return [`  ${place.name ? `In ${place.name}, ` : ''}${place.track} ${text}`, ...chain.map(link)];
}

const why = answerCommand({
  name: 'why',
  about: 'Why the worst frame, or the longest slice of a name, was slow',
  flags: {
    name: textFlag('NAME', 'the whole name of a slice (default: the worst frame)'),
    tid: countFlag('the slice and its peers are on this thread'),
    ...FILE_FLAG,
    limit: countFlag('at most so many causes and waits (default 50, of which the first are printed)'),
  },
  ask: (trace, options) => trace.query('why', options),
  describe: (answer) => {
    const waits = answer.waits.slice(0, PRINTED_WAITS).flatMap(waitLines);
    const parts = [
      aligned(facts(answer)),
      causeLines(answer),
      waits.length > 0 ? ['Longest waits', ...waits] : [],
      treeLines(answer),
    ];
    return [answer.sentence, ...parts.flatMap((lines) => (lines.length > 0 ? ['', ...lines] : []))];
  },
});

const findings = answerCommand({
  name: 'findings',
  about: 'What stands out in a timeline, by the time that it lost',
  flags: FILE_FLAG,
  ask: (trace, options) => trace.query('findings', options),
  describe: ({ rows, sentence }) => [
    ...(sentence ? [sentence] : []),
    ...rows.flatMap(({ sentence, lostNs, count, place }, index) => [
      ...(index > 0 ? [''] : []),
      `${index + 1}. ${sentence}`,
      `   ${formatDuration(lostNs)} lost${count > 1 ? ` in all; the worst of ${formatCount(count)} is` : ''} on ${where(place)}`,
    ]),
  ],
});

export const WHY_COMMANDS = [findings, why];
