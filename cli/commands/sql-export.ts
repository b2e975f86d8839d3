// `export --format parquet`.
import { unreadable, usageError } from '../../client/commands.ts';
import { plural } from '../../client/format.ts';
import { warningText } from '../../client/summary.ts';
import { type LOAD_FLAGS, loadOptions, type Values } from '../terminal/flags.ts';
import { printJson, printNote, showProgress } from '../terminal/print.ts';

/** `given` has all flags of `export` but the format. */
export async function exportParquet(
  paths: string[],
  given: Values<typeof LOAD_FLAGS> & { output?: string; json?: boolean },
): Promise<void> {
  const [settings, { output, json, ...others }] = loadOptions(given);
  if (paths.length === 0) throw usageError('no file was given');
  if (!output || output === '-') throw usageError('Parquet needs a folder: give -o DIR');
  if (Object.values(others).some((value) => value !== undefined)) {
    throw usageError('Parquet holds whole tables, so it takes no range or filter: narrow them in your query');
  }
  const { exportFleet } = await import('../host/parquet-fleet.ts');
  const [tables, counts] = [{} as Record<string, number>, { written: 0, failed: 0, replaced: 0, rows: 0 }];
  for await (const exported of exportFleet(paths, output, { ...settings, onProgress: showProgress })) {
    if (exported.outcome === 'passed over') printNote(`${exported.path} is no recording, and was passed over`);
    else if (exported.outcome === 'failed') {
      if (exported.path === paths[0] && paths.length === 1) throw exported.error;
      printNote(`error: ${exported.error.message}`);
      counts.failed++;
    } else {
      const { summary, file, rows, isReplaced } = exported;
      for (const warning of summary.warnings) printNote(`warning: ${file}: ${warningText(summary, warning)}`);
      for (const [table, count] of Object.entries(rows)) {
        tables[table] = (tables[table] ?? 0) + count;
        counts.rows += count;
      }
      counts.written++;
      counts.replaced += Number(isReplaced);
    }
  }
  if (counts.written + counts.failed === 0) throw usageError('none of these files is a recording');
  const replaced = counts.replaced > 0 ? `, in place of the earlier export of ${counts.replaced}` : '';
  const what = `${plural(counts.rows, 'row')} of ${plural(counts.written, 'recording')}`;
  printNote(`Wrote ${what} to ${output}${replaced}: ${Object.keys(tables).join(', ')}`);
  if (counts.failed > 0) throw unreadable(`${plural(counts.failed, 'file')} could not be read`);
  if (json) printJson({ output, files: counts.written, tables });
}
