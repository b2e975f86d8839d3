// A summary in words, for the page and the terminal.
import type { FileRow, Summary, WarningRow } from '../pkg/tideroot.js';
import { formatBytes, formatCount, formatDuration, plural } from './format.ts';

export function summaryFacts({ timeline, heaps }: Summary): [string, string][] {
  const facts: [string, string][] = [];
  if (timeline) {
    facts.push(['Duration', formatDuration(timeline.durationNs)]);
    const counts = {
      'Thread slices': timeline.threadSlices,
      'Async slices': timeline.asyncSlices,
      Instants: timeline.instants,
      'Counter samples': timeline.counterSamples,
      Flows: timeline.flows,
      'CPU samples': timeline.cpuSamples,
    };
    for (const [name, count] of Object.entries(counts)) if (count > 0) facts.push([name, formatCount(count)]);
  }
  heaps.forEach(({ objects, bytes, sampled }, index) => {
    facts.push([`Heap ${index}`, `${plural(objects, sampled ? 'sampled object' : 'object')}, ${formatBytes(bytes)}`]);
  });
  return facts;
}

/** Names the file if there are several. */
export function warningText({ files }: Summary, { file, message }: WarningRow): string {
  return files.length > 1 && file !== null ? `${files[file]?.name}: ${message}` : message;
}

const ALIGNMENTS = {
  clock: 'The files keep their distance in time',
  start: 'The files are aligned at their starts',
  mixed: 'Files that ran together keep their distance in time; the others are aligned at their starts',
};

/** How several files came to lie on the timeline. */
export const alignmentText = ({ timeline }: Summary) =>
  timeline?.alignment ? ALIGNMENTS[timeline.alignment] : undefined;

const SECOND_NS = 1_000_000_000n;

/** A time of the trace in seconds on its file's own clock, or as a date in UTC. Undefined if the file does not tell. */
export function momentText(file: FileRow | undefined, ns: number, clock: 'absolute' | 'wall'): string | undefined {
  const origin = clock === 'wall' ? file?.wallClock : file?.origin;
  if (!origin) return undefined;
  const time = BigInt(origin) + BigInt(Math.round(ns));
  const digits = (part: bigint) => String(part).padStart(9, '0');
  if (clock === 'absolute') {
    const size = time < 0n ? -time : time;
    return `${time < 0n ? '-' : ''}${size / SECOND_NS}.${digits(size % SECOND_NS)}`;
  }
  const fraction = ((time % SECOND_NS) + SECOND_NS) % SECOND_NS;
  return new Date(Number((time - fraction) / 1_000_000n)).toISOString().replace('000Z', `${digits(fraction)}Z`);
}
