// Markdown in which text from a file stays text.
import { printable } from './printable.ts';

/** One line that stays text: it makes no link, tag or table cell, and on GitHub mentions nobody and no issue. */
export const markdownText = (text: string) =>
  printable(text)
    .replace(/[\\`*_[\]<>|~&$!]|^[-+=]|(?<=^\d+)[.)]/g, '\\$&')
    .replace(/[@#]|:(?=\/\/|\w+:)|(?<=www)\./g, '$&\u2060')
    .replace(/^#/, '\\#');

/** Longer than any run of backticks in the text, so that the text cannot end it. */
function fence(text: string, shortest: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), shortest));
}

/** In code, nothing is a link, a mention or a tag. */
export function code(text: string): string {
  const ticks = fence(text, 1);
  return /^[^` ](.*[^` ])?$/s.test(text) ? ticks + printable(text) + ticks : `${ticks} ${printable(text)} ${ticks}`;
}

export function codeBlock(lines: string[]): string[] {
  const ticks = fence(lines.join(' '), 3);
  return [`${ticks}text`, ...lines.map(printable), ticks];
}

/** A title that ends in a colon is that of a column of numbers. */
export function table(titles: string[], rows: string[][]): string[] {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  const rules = titles.map((title) => (title.endsWith(':') ? '--:' : '---'));
  return [titles.map((title) => title.replace(/:$/, '')), rules, ...rows].map(line);
}

/** The lines of some blocks, with an empty one between them. */
export const blocks = (...each: (string | string[] | false | null | undefined)[]) =>
  each.flatMap((block) => (block && block.length > 0 ? ['', ...[block].flat()] : [])).slice(1);
