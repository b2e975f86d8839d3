// `npm run bench -- [PART...] [TRACE.json...]`: the figures of docs/performance.md.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { Page } from '@playwright/test';
import type { Answer } from '../../client/commands.ts';
import { formatCount } from '../../client/format.ts';
import type { Band } from '../../pkg/tideroot.js';
import { needBrowsers } from '../../scripts/browsers.ts';
import { fail } from '../../scripts/shell.ts';
import { benchmarkLeaks } from '../leaks/main.ts';
import { EXTENSIONS, gzipped, input, repeated, schedulerTrace } from './inputs.ts';
import type { Cost } from './meter.ts';
import { loadInDevTools, loadInPerfetto, loadInSpeedscope, secondsOf, topInPprof } from './peers.ts';
import {
  ask,
  findingsShown,
  type Load,
  longTasks,
  medianLoad,
  paintsDuringStatistics,
  quantile,
  readSpeed,
  seededRanges,
  timeCalls,
  withLoaded,
} from './probes.ts';
import { benchmarkSql } from './sql.ts';

function row(work: string, measured: string, target = '', isMet = true): void {
  console.log(`| ${work} | ${measured} | ${target}${isMet ? '' : ' **missed**'} |`);
}

const cost = ({ seconds, mib }: Cost) => `${seconds.toFixed(2)} s, ${formatCount(mib)} MiB`;
const rate = (load: Load) => `${cost(load)}, ${formatCount(load.megabytes / load.seconds)} MB/s`;
const ms = (value: number) => `${value.toFixed(value < 100 ? 1 : 0)} ms`;

function versus(work: string, ours: Load, theirs: Cost & { version: string }, speed: number, memory: number): void {
  const [faster, smaller] = [theirs.seconds / ours.seconds, theirs.mib / ours.mib];
  row(`${work} (${formatCount(ours.megabytes)} MB)`, rate(ours));
  row(`The same in ${theirs.version}`, cost(theirs));
  const measured = `${faster.toFixed(1)}x the speed, ${smaller.toFixed(1)}x less memory`;
  row('Beside it', measured, `${speed}x, ${memory}x`, faster >= speed && smaller >= memory);
}

const firstPaint = (what: string, { firstPaintMs }: Load) =>
  row(`First slices on screen, ${what}`, ms(firstPaintMs), 'under 500 ms', firstPaintMs < 500);

function mainThread(what: string, tasks: number[]): void {
  const measured = tasks.length > 0 ? `${tasks.length}, the longest ${ms(Math.max(...tasks))}` : 'none';
  row(`Main-thread tasks over 50 ms, ${what}`, measured, 'none', tasks.length === 0);
}

/** What 1,080 pixels have room for. */
const SCREEN_ROWS = 60;

function firstRows(bands: Band[], count: number): Band[] {
  let left = count;
  return bands.flatMap((band) => {
    const rows = Math.min(band.rows, left);
    left -= rows;
    return rows > 0 ? [{ ...band, rows }] : [];
  });
}

async function views(page: Page, what: string, durationNs: number): Promise<void> {
  const ranges = seededRanges(durationNs, 300);
  await findingsShown(page);
  const { ids, rows } = await ask<Answer<'tracks'>>(page, 'tracks', {});
  const bands = Array.from(ids, (track, index) => ({ track, firstRow: 0, rows: rows[index] ?? 0 }));
  const paints = await timeCalls(
    page,
    'show',
    ranges.map((range) => [range]),
  );
  const queryP99 = async (asked: Band[]) => {
    const calls = ranges.map((range) => ['view', { ...range, pixels: 1400, bands: asked }]);
    return quantile(await timeCalls(page, 'query', calls), 0.99);
  };
  const [screenful, all] = [await queryP99(firstRows(bands, SCREEN_ROWS)), await queryP99(bands)];
  const [paint, rowCount] = [quantile(paints, 0.95), rows.reduce((sum, count) => sum + count, 0)];
  row(`A view of ${what}, ${SCREEN_ROWS} rows: core query p99`, ms(screenful), 'under 10 ms', screenful < 10);
  row(`The same with all ${rowCount} rows`, ms(all), 'under 10 ms', all < 10);
  row(`A view of ${what}: painted p95`, ms(paint), 'under 35 ms', paint < 35);
}

const PARTS: Record<string, () => Promise<void>> = {
  async download() {
    const files = ['index.html', ...readdirSync('dist/assets').map((name) => `assets/${name}`)];
    const kilobytes =
      files.reduce((sum, name) => sum + gzipSync(readFileSync(`dist/${name}`), { level: 9 }).length, 0) / 1000;
    row('First download, gzipped', `${formatCount(kilobytes)} kB`, 'under 600 kB', kilobytes < 600);
  },

  async json() {
    const file = await input('json', 5e6);
    row('Reading a file and nothing else: the ceiling', `${formatCount(await readSpeed(file))} MB/s`);
    const load = await medianLoad(file);
    versus('5 million slices of Chrome JSON', load, await loadInPerfetto(file), 15, 8);
    firstPaint('5 million', load);
    mainThread('three loads of 5 million', load.longTasks);
    row('5 million slices, gzipped', cost(await medianLoad(await gzipped(file))));
  },

  async stats() {
    await withLoaded(await input('json', 5e6), async ({ summary }, page) => {
      const durationNs = summary.timeline?.durationNs ?? 0;
      const ranges = [{ fromNs: 1, toNs: durationNs }, ...seededRanges(durationNs, 30, 0.1)];
      const calls = ranges.map((range) => ['stats', range]);
      const [first = 0, ...later] = await timeCalls(page, 'query', calls);
      row('Statistics of all 5 million, asked the moment it has loaded', ms(first), 'under 200 ms', first < 200);
      const worst = Math.max(...later);
      row('Statistics of a range after that, worst of 30', ms(worst), 'under 200 ms', worst < 200);
      const paint = quantile(await paintsDuringStatistics(page, seededRanges(durationNs, 100), ranges), 0.95);
      row('A view while statistics run without a break: painted p95', ms(paint), 'under 50 ms', paint < 50);
      await views(page, '5 million', durationNs);
    });
  },

  async why() {
    await withLoaded(await input('json', 5e6), async (_, page) => {
      const findingsMs = await findingsShown(page);
      row('Findings of 5 million slices, after `ready`', ms(findingsMs), 'under 1 s', findingsMs < 1000);
      const names = async (sort: string) =>
        (await ask<Answer<'stats'>>(page, 'stats', { sort, limit: 5 })).rows.map(({ name }) => ['why', { name }]);
      const worst = Math.max(
        ...(await timeCalls(page, 'query', [...(await names('total')), ...(await names('count'))])),
      );
      row('`why` in it, worst of the 5 largest and the 5 commonest names', ms(worst), 'under 300 ms', worst < 300);
    });
  },

  async scheduler() {
    await withLoaded(await schedulerTrace(1e7), async (load, page) => {
      row(`10 million scheduler switches (${formatCount(load.megabytes)} MB)`, rate(load));
      const findingsMs = await findingsShown(page);
      const [states = 0, why = 0] = await timeCalls(page, 'query', [
        ['states', {}],
        ['why', { name: 'Frame' }],
      ]);
      row(
        'In it: findings after `ready`, `states` of all threads, `why`',
        [findingsMs, states, why].map(ms).join(', '),
      );
    });
  },

  sql: () => benchmarkSql(row),

  async perfetto() {
    const load = await medianLoad(await input('pftrace', 5e6));
    row(`5 million events of Perfetto protobuf (${formatCount(load.megabytes)} MB)`, rate(load));
    firstPaint('Perfetto protobuf', load);
  },

  async v8() {
    const file = await input('heapsnapshot', 5e6);
    const load = await medianLoad(file);
    versus('V8 snapshot of 5 million nodes', load, await loadInDevTools(file), 6, 2);
    mainThread('three loads of that snapshot', load.longTasks);
  },

  async profiles() {
    const top = (file: string) => secondsOf(process.execPath, 'lib/tideroot.js', 'top', file);
    const pprof = await input('pprof', 1e6);
    const [ours, theirs] = [top(pprof), topInPprof(pprof)];
    const beside = `${ours.toFixed(2)} s against ${theirs.seconds.toFixed(2)} s, ${(theirs.seconds / ours).toFixed(1)}x`;
    row(`\`top\` of a million samples of pprof, beside ${theirs.version}`, beside, '3x', theirs.seconds >= 3 * ours);
    for (const samples of [1e5, 1e6]) {
      const [folded, work] = [await input('folded', samples), `${formatCount(samples)} samples of folded stacks`];
      const [load, peer] = [await medianLoad(folded), await loadInSpeedscope(folded)];
      if (peer) versus(work, load, peer, 3, 1);
      else row(`${work} (${formatCount(load.megabytes)} MB)`, `${rate(load)}; speedscope's tab crashes`);
    }
    for (const extension of ['pprof', 'folded'] as const) {
      const time = top(await input(extension, 1e6)) / top(await input(extension, 1e5));
      row(`\`top\` of ten times the .${extension}`, `${time.toFixed(1)}x the time`, '12x', time <= 12);
    }
    await withLoaded(pprof, async (_, page) => {
      const views = [
        { measure: 'samples' },
        { labels: [['route', '/route/3']] },
        { steps: [{ hide: { package: 'shop/pkg7' } }] },
        { steps: [{ focus: { name: 'Type12.' } }] },
        { steps: ['groupByPackage'] },
      ];
      const calls = views.map((view) => ['profileFlame', view]);
      const worst = Math.max(...(await timeCalls(page, 'query', calls)));
      row('Its flame graph in another measure, label or shape, worst of 5', ms(worst), 'under 200 ms', worst < 200);
    });
  },

  async leaks() {
    await benchmarkLeaks({});
  },

  async huge() {
    await withLoaded(await input('json', 1e8), async (load, page) => {
      const { threadSlices = 0, durationNs = 0 } = load.summary.timeline ?? {};
      const work = `100 million slices (${(load.megabytes / 1000).toFixed(1)} GB)`;
      row(work, rate(load), 'whole, under 2,560 MiB', threadSlices === 1e8 && load.mib < 2560);
      firstPaint('100 million', load);
      await views(page, '100 million', durationNs);
      mainThread('100 million', await longTasks(page));
    });
  },

  async hprof() {
    await withLoaded(await input('hprof', 4e7), async (load, page) => {
      const { objects = 0, references = 0, hasRetainedSizes } = load.summary.heaps[0] ?? {};
      const work = `HPROF of ${formatCount(objects)} objects and ${formatCount(references)} references`;
      row(`${work} (${formatCount(load.megabytes)} MB)`, rate(load), 'with retained sizes', hasRetainedSizes);
      const { rows } = await ask<Answer<'types'>>(page, 'types', { limit: 30 });
      const worst = Math.max(
        ...(await timeCalls(
          page,
          'query',
          rows.map(({ name }) => ['chain', { type: name }]),
        )),
      );
      row('A chain in it, worst of the 30 largest types', ms(worst), 'under 50 ms', worst < 50);
      mainThread('that dump', await longTasks(page));
    });
  },

  async scaling() {
    for (const extension of EXTENSIONS) {
      const small = await medianLoad(await input(extension, 5e5), 1);
      const large = await medianLoad(await input(extension, 5e6), 1);
      const [time, memory] = [large.seconds / small.seconds, large.mib / small.mib];
      const measured = `${time.toFixed(1)}x the time, ${memory.toFixed(1)}x the memory (${cost(large)})`;
      row(
        `Ten times the .${extension} (${formatCount(large.megabytes)} MB)`,
        measured,
        '12x, 10x',
        time <= 12 && memory <= 10,
      );
    }
  },
};

export async function benchmark(names: string[]): Promise<void> {
  needBrowsers('chromium');
  console.log('| Work | Measured | Target |\n|---|---|---|');
  for (const name of names.length > 0 ? names : Object.keys(PARTS)) {
    if (PARTS[name]) await PARTS[name]();
    else if (existsSync(name))
      row(`${basename(name)}, repeated to 500 MB`, rate(await medianLoad(await repeated(name))));
    else fail(`${name} is neither a file nor one of ${Object.keys(PARTS).join(', ')}`);
  }
}
