import { useState } from 'preact/hooks';
import { csvLine } from '../../../client/csv.ts';
import { formatCount, plural } from '../../../client/format.ts';
import { IconButton } from '../icon.tsx';
import { copyText, saveFile } from '../output.ts';
import { toast, toastFailure } from '../toast.tsx';
import type { Column } from './columns.ts';
import type { RowCache } from './rows.ts';

const BATCH_ROWS = 2000;
const MOST_COPIED_ROWS = 100_000;
/** With its heading, what a spreadsheet holds. */
const MOST_SAVED_ROWS = 1_048_575;

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  total?: number;
  fetch: RowCache<Row>['fetch'];
}

export function CsvButtons<Row>({ label, columns, total = 0, fetch }: Props<Row>) {
  const [busy, setBusy] = useState(false);

  async function gather(most: number, deliver: (parts: string[], what: string) => unknown): Promise<void> {
    const count = Math.min(total, most);
    const parts = [
      csvLine(columns.map(({ title, unit }) => (unit && !title.endsWith(unit) ? `${title} (${unit})` : title))),
    ];
    setBusy(true);
    try {
      for (let offset = 0; offset < count; offset += BATCH_ROWS) {
        const { rows } = await fetch(offset, Math.min(BATCH_ROWS, count - offset), {});
        parts.push(rows.map((row) => csvLine(columns.map((column) => column.value(row)))).join(''));
        if (offset > 0) toast(`Gathering rows: ${formatCount(offset)} of ${formatCount(count)}`);
      }
      await deliver(parts, `${count < total ? `the first ${formatCount(count)} of ` : ''}${plural(total, 'row')}`);
    } catch (thrown) {
      toastFailure(thrown);
    }
    setBusy(false);
  }

  const copy = () => gather(MOST_COPIED_ROWS, (parts, what) => copyText(parts.join(''), what));
  const save = () =>
    gather(MOST_SAVED_ROWS, (parts, what) => {
      // Excel takes a file without the mark to be in a legacy encoding.
      saveFile(`${label.toLowerCase().replace(/\W+/g, '-')}.csv`, ['\ufeff', ...parts], 'text/csv');
      toast(`Saved ${what}`);
    });
  return (
    <>
      <IconButton icon="copy" label={`Copy ${label} as CSV`} disabled={busy || !total} onClick={copy} />
      <IconButton icon="save" label={`Save ${label} as CSV`} disabled={busy || !total} onClick={save} />
    </>
  );
}
