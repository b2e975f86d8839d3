// Answers about heaps as lines of text, for the terminal and for the page's clipboard.
import type { HolderList } from '../pkg/tideroot.js';
import { plural } from './format.ts';

export const indented = (lines: string[]) => lines.map((line) => `  ${line}`);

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
