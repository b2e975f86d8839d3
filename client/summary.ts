// A summary in words, for the page and the terminal.
import type { Summary, WarningRow } from '../pkg/tideroot.js';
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
