import { printable } from './printable.ts';

export type CsvValue = string | number | boolean | null | undefined;

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers stay numbers. */
function cell(value: CsvValue): string {
  if (typeof value !== 'string') return String(value ?? '');
  const text = (/^\s*[=+\-@＝＋－＠]/.test(value) ? "'" : '') + printable(value);
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export const csvLine = (values: CsvValue[]) => `${values.map(cell).join(',')}\r\n`;
