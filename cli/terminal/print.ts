// Everything that is printed goes through here, so that text from a file cannot drive the terminal.
import type { LoadProgress } from '../../client/commands.ts';
import { type CsvValue, csvLine } from '../../client/csv.ts';
import { printable } from '../../client/printable.ts';
import { reasonOf } from '../host/files.ts';
import { isReaderGone } from '../host/output.ts';

export function printLines(lines: string[]): void {
  process.stdout.write(lines.map((line) => `${printable(line)}\n`).join(''));
}

/** The escapes that `printable` writes are JSON's own. */
export function printJson(value: unknown): void {
  const plain = (_: string, field: unknown) => (ArrayBuffer.isView(field) ? Array.from(field as Uint8Array) : field);
  printLines(JSON.stringify(value, plain, 2).split('\n'));
}

export function printCsv(rows: CsvValue[][]): void {
  process.stdout.write(rows.map(csvLine).join(''));
}

const CLEAR_LINE = process.stderr.isTTY ? '\r\x1b[K' : '';

export function printNote(note: string): void {
  process.stderr.write(`${CLEAR_LINE}${printable(note)}\n`);
}

/** The reader of a pipe, such as `head`, may leave early. That, or a note that is lost, changes no exit status. */
export function watchStandardStreams(): void {
  process.stderr.on('error', () => undefined);
  process.stdout.on('error', (error) => {
    if (isReaderGone(error)) return;
    printNote(`tideroot: standard output: ${reasonOf(error)}`);
    process.exit(2);
  });
}

export function showProgress(progress?: LoadProgress): void {
  const text = progress ? `${progress.stage} ${Math.floor((progress.done ?? 0) * 100)}%` : '';
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE + text);
}

/** Pads cells so that they line up; columns for which `isRight` holds are aligned right. */
export function aligned(rows: string[][], isRight: (column: number) => boolean = () => false): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells) {
    // One very long name must not push the other rows apart.
    for (const [column, cell] of row.entries())
      widths[column] = Math.max(widths[column] ?? 0, Math.min(cell.length, 80));
  }
  const pad = (cell: string, column: number) => cell[isRight(column) ? 'padStart' : 'padEnd'](widths[column] ?? 0);
  return cells.map((row) => row.map(pad).join('  ').trimEnd());
}
