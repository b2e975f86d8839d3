// SQL on 5 million slices, beside Perfetto's trace processor.
import type { Page } from '@playwright/test';
import type { SqlAnswer } from '../../client/sql/types.ts';
import { input } from './inputs.ts';
import { metered } from './meter.ts';
import { perfettoSite } from './peers.ts';
import { quantile } from './probes.ts';
import { inTab, POLLING } from './tab.ts';
import { row } from './table.ts';

declare const tideroot: { query(command: 'sql', options: { query: string }): Promise<SqlAnswer> };
declare const app: { trace: { engine: { query(sql: string): Promise<{ numRows(): number }> } } };

/** Both interpolate, and both give every row to the page. */
const groupedWith = (p95: string) => `SELECT name, count(*) AS n, ${p95} AS p95 FROM slice GROUP BY name`;
const REPEATS = 5;

const askUs = (page: Page) =>
  page.evaluate(
    async (query) => (await tideroot.query('sql', { query })).rows.length,
    groupedWith('quantile_cont(dur, 0.95)'),
  );

const askPerfetto = (page: Page) =>
  page.evaluate(async (sql) => (await app.trace.engine.query(sql)).numRows(), groupedWith('percentile(dur, 95)'));

/** The median of several runs. */
async function repeated(ask: () => Promise<number>): Promise<{ names: number; seconds: number }> {
  const [seconds, names] = [[] as number[], await ask()];
  while (seconds.length < REPEATS) {
    const start = performance.now();
    await ask();
    seconds.push((performance.now() - start) / 1000);
  }
  return { names, seconds: quantile(seconds, 0.5) };
}

export async function benchmarkSql(slices = 5e6): Promise<void> {
  const file = await input('json', slices);
  const ours = await inTab('dist', '', async (page) => ({
    first: await metered(async () => {
      await page.setInputFiles('input[type=file]', file);
      await page.waitForFunction(() => document.documentElement.dataset.state !== 'empty', null, POLLING);
      await askUs(page);
    }),
    later: await repeated(() => askUs(page)),
  }));
  const theirs = await inTab(perfettoSite(), '#!/viewer', async (page) => ({
    opening: await metered(async () => {
      await page.setInputFiles('input.trace_file', file);
      const isUsable = 'app.trace && !app.isLoadingTrace && app.trace.engine.numRequestsPending === 0';
      await page.waitForFunction(isUsable, null, { ...POLLING, polling: 100 });
    }),
    later: await repeated(() => askPerfetto(page)),
  }));
  if (ours.later.names !== theirs.later.names) {
    throw new Error(`we found ${ours.later.names} names, and Perfetto ${theirs.later.names}`);
  }
  const text = ({ seconds }: { seconds: number }) => `${seconds.toFixed(2)} s`;
  const faster = theirs.later.seconds / ours.later.seconds;
  row(
    'SQL: from the drop to the first answer, engine and loading included',
    `${text(ours.first)}, ${ours.first.mib.toFixed(0)} MiB; Perfetto opens the file in ${text(theirs.opening)}`,
    'before Perfetto has opened it',
    ours.first.seconds < theirs.opening.seconds,
  );
  row(
    'SQL: `GROUP BY name` with a percentile, once loaded',
    `${text(ours.later)}; Perfetto ${text(theirs.later)}: ${faster.toFixed(1)}x the speed`,
    '10x',
    faster >= 10,
  );
}
