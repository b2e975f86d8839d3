// Questions on a loaded trace, profiles, and the growth of every format.
import type { Answer } from '../../client/commands.ts';
import { formatCount } from '../../client/format.ts';
import { benchmarkLeaks } from '../leaks/main.ts';
import { tenTimes } from './headline.ts';
import { EXTENSIONS, input, schedulerTrace } from './inputs.ts';
import { loadInSpeedscope, secondsOf, topInPprof } from './peers.ts';
import {
  ask,
  findingsShown,
  medianLoad,
  paintsDuringStatistics,
  quantile,
  seededRanges,
  timeCalls,
  withLoaded,
} from './probes.ts';
import { benchmarkSql } from './sql.ts';
import { beside, ms, type Parts, rate, row, sized } from './table.ts';
import { views } from './views.ts';

export const DETAILS: Parts = {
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

  sql: () => benchmarkSql(),

  async profiles() {
    const top = (file: string) => secondsOf(process.execPath, 'lib/tideroot.js', 'top', file);
    const pprof = await input('pprof', 1e6);
    const [ours, theirs] = [top(pprof), topInPprof(pprof)];
    const measured = `${ours.toFixed(2)} s against ${theirs.seconds.toFixed(2)} s, ${(theirs.seconds / ours).toFixed(1)}x`;
    row(`\`top\` of a million samples of pprof, beside ${theirs.version}`, measured, '3x', theirs.seconds >= 3 * ours);
    for (const samples of [1e5, 1e6]) {
      const [folded, work] = [await input('folded', samples), `${formatCount(samples)} samples of folded stacks`];
      const [load, peer] = [await medianLoad(folded), await loadInSpeedscope(folded)];
      row(sized(work, load), rate(load) + (peer ? '' : "; speedscope's tab crashes"));
      if (peer) beside(load, peer, [3, 1]);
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

  async scaling() {
    for (const extension of EXTENSIONS) await tenTimes(extension, 1);
  },
};
