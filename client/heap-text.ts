// Answers about heaps as lines of text, for the terminal and for the page's clipboard.
import type { HeldRow, HolderList, LeakRow, Leaks, Summary } from '../pkg/tideroot.js';
import { formatBytes, formatCount, plural } from './format.ts';

const SECTIONS: Partial<Record<LeakRow['kind'], string>> = {
  levelled: 'Levelled off, as caches do',
  once: 'Grew, but not steadily',
  soft: 'Kept only by soft references',
  trivial: 'Trivial',
};

/** With more heaps than this, the middle of a row's course is left out. */
const MOST_HEAPS_WRITTEN = 8;

/** The heading over the rows of this kind. Those that the verdict is about have none. */
export const sectionOf = (row: LeakRow | undefined) => row && SECTIONS[row.kind];

export const shareText = (share: number) => (share < 0.01 ? '<1%' : `${Math.round(share * 100)}%`);

export const indented = (lines: string[]) => lines.map((line) => `  ${line}`);

function courseText({ history }: LeakRow): string {
  const steps = history.map(({ count, bytes }) => `${formatCount(count)} (${formatBytes(bytes)})`);
  const half = MOST_HEAPS_WRITTEN / 2;
  return (steps.length > MOST_HEAPS_WRITTEN ? [...steps.slice(0, half), '…', ...steps.slice(-half)] : steps).join(
    ' → ',
  );
}

function rowLines(row: LeakRow, above: LeakRow | undefined): string[] {
  const section = sectionOf(row);
  return [
    '',
    ...(section && section !== sectionOf(above) ? [`${section}:`, ''] : []),
    row.sentence,
    ...indented([...(row.history.length > 1 ? [`in each heap: ${courseText(row)}`] : []), ...row.text]),
  ];
}

/** The verdict, what else explains the heap's size, and each row with its chain. */
export function leakLines({ headline, heap, rows }: Leaks, summary: Summary | null, ways: HeldRow[]): string[] {
  const thread = summary?.heaps[heap]?.outOfMemoryThread;
  return [
    headline,
    ...(thread ? [`Thread ${thread} threw OutOfMemoryError.`] : []),
    ...ways.flatMap(({ sentence }) => sentence ?? []),
    ...rows.flatMap((row, index) => rowLines(row, rows[index - 1])),
  ];
}

export function holderLines({ object, sentence, note, rows }: HolderList, offset = 0): string[] {
  return [
    `${object.type} ${object.id}`,
    [sentence, note].filter(Boolean).join(' '),
    ...rows.flatMap(({ name, references, chain }, index) => [
      '',
      `${offset + index + 1}. ${name}${references > 1 ? ` (${plural(references, 'reference')})` : ''}`,
      ...indented(chain.text),
    ]),
  ];
}
