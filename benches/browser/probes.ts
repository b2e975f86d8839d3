// Measurements of Tideroot in a tab.
import { statSync } from 'node:fs';
import type { Page } from '@playwright/test';
import type { Summary } from '../../pkg/tideroot.js';
import type { hooks } from '../../www/share/hooks.ts';
import type { TimeRange } from '../../www/state/state.ts';
import { seededRandom } from '../inputs/text-file.ts';
import { type Cost, metered } from './meter.ts';
import { inTab, POLLING, painted } from './tab.ts';

declare const tideroot: typeof hooks;
declare const watched: { droppedAt: number; readyAt: number; findingsAt: number; longTasks: number[] };

export interface Load extends Cost {
  megabytes: number;
  firstPaintMs: number;
  summary: Summary;
  /** The paths of our own files that the page has asked for so far. */
  fetched: string[];
}

export const quantile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? Number.NaN;

function watch(): void {
  const watched = { droppedAt: 0, readyAt: 0, findingsAt: 0, longTasks: [] as number[] };
  Object.assign(window, { watched });
  addEventListener('change', () => Object.assign(watched, { droppedAt: performance.now() }), true);
  const observer = new PerformanceObserver((list) =>
    watched.longTasks.push(...list.getEntries().map((task) => task.duration)),
  );
  observer.observe({ type: 'longtask' });
  const changes = new MutationObserver(() => {
    if (document.documentElement.dataset.state === 'ready') watched.readyAt ||= performance.now();
    if (document.querySelector('.findings > :is(ol, .notice)')) watched.findingsAt ||= performance.now();
    if (watched.readyAt && watched.findingsAt) changes.disconnect();
  });
  changes.observe(document, { subtree: true, childList: true, attributeFilter: ['data-state'] });
}

/** The main thread's tasks of over 50 ms so far. */
export const longTasks = (page: Page) => page.evaluate(() => watched.longTasks);

/** Fails unless the whole file opens. */
export function withLoaded<T>(file: string, use: (load: Load, page: Page) => Promise<T>): Promise<T> {
  return inTab('dist', '', async (page, fetched) => {
    await page.evaluate(watch);
    const cost = await metered(async () => {
      await page.setInputFiles('input[type=file]', file);
      await page.waitForFunction(() => /ready|error/.test(document.documentElement.dataset.state ?? ''), null, POLLING);
      await painted(page);
    });
    const summary = await page.evaluate(() => tideroot.query('summary'));
    const loss = summary.warnings.find(({ kind }) => kind === 'memory-limit' || kind === 'truncated');
    if (loss) throw new Error(`${file}: ${loss.message}`);
    const firstPaintMs = await page.evaluate(
      () => (performance.getEntriesByName('tideroot:first-paint')[0]?.startTime ?? Number.NaN) - watched.droppedAt,
    );
    return use({ ...cost, megabytes: statSync(file).size / 1e6, firstPaintMs, summary, fetched }, page);
  });
}

export async function medianLoad(file: string, runs = 3): Promise<Load & { longTasks: number[] }> {
  const loads: (Load & { longTasks: number[] })[] = [];
  while (loads.length < runs)
    loads.push(await withLoaded(file, async (load, page) => ({ ...load, longTasks: await longTasks(page) })));
  const median = (key: 'seconds' | 'mib' | 'firstPaintMs') =>
    quantile(
      loads.map((load) => load[key]),
      0.5,
    );
  const medians = { seconds: median('seconds'), mib: median('mib'), firstPaintMs: median('firstPaintMs') };
  return { ...(loads[0] as Load), ...medians, longTasks: loads.flatMap((load) => load.longTasks) };
}

/** How fast the browser hands over a file's bytes, in MB/s. */
export function readSpeed(file: string): Promise<number> {
  return inTab('dist', '', async (page) => {
    await page.evaluate(() =>
      document.body.append(Object.assign(document.createElement('input'), { type: 'file', id: 'plain' })),
    );
    await page.setInputFiles('#plain', file);
    return page.evaluate(async () => {
      const file = document.querySelector<HTMLInputElement>('#plain')?.files?.[0] as File;
      const [reader, start] = [file.stream().getReader({ mode: 'byob' }), performance.now()];
      for (let buffer: ArrayBuffer | undefined = new ArrayBuffer(1 << 20); buffer; ) {
        const chunk: ReadableStreamReadResult<Uint8Array<ArrayBuffer>> = await reader.read(new Uint8Array(buffer));
        buffer = chunk.done ? undefined : chunk.value.buffer;
      }
      return file.size / 1000 / (performance.now() - start);
    });
  });
}

/** From the whole trace down to a millionth of it. */
export function seededRanges(durationNs: number, count: number, narrowest = 1e-6) {
  const random = seededRandom();
  return Array.from({ length: count }, () => {
    const width = Math.ceil(durationNs * narrowest ** random());
    const fromNs = Math.floor((durationNs - width) * random());
    return { fromNs, toNs: fromNs + width };
  });
}

/** Milliseconds for each of the calls `tideroot[method](...args)`, one after another. */
export const timeCalls = (page: Page, method: keyof typeof hooks, calls: unknown[][]) =>
  page.evaluate(
    async ([method, calls]) => {
      const times = [];
      for (const args of calls) {
        const start = performance.now();
        await Reflect.apply(tideroot[method], tideroot, args);
        times.push(performance.now() - start);
      }
      return times;
    },
    [method, calls] as const,
  );

export const ask = <T>(page: Page, command: string, options: object) =>
  page.evaluate((args) => Reflect.apply(tideroot.query, tideroot, args) as Promise<T>, [command, options]);

/** The page starts on its findings, which take seconds for a huge trace. Gives the milliseconds since `ready`. */
export async function findingsShown(page: Page): Promise<number> {
  await page.locator('.findings > :is(ol, .notice)').waitFor();
  return page.evaluate(() => Math.max(0, watched.findingsAt - watched.readyAt));
}

/** Milliseconds to show each of `views`, while the core sums one of `summed` after another. */
export const paintsDuringStatistics = (page: Page, views: TimeRange[], summed: TimeRange[]) =>
  page.evaluate(
    async ([views, summed]) => {
      const times: number[] = [];
      const summing = (async () => {
        // No range comes twice, since the core remembers its latest answers.
        for (let round = 1; times.length < views.length; round++) {
          const { fromNs = 0, toNs } = summed[round % summed.length] ?? {};
          await tideroot.query('stats', { fromNs: fromNs + round, toNs });
        }
      })();
      for (const view of views) {
        const start = performance.now();
        await tideroot.show(view);
        times.push(performance.now() - start);
      }
      await summing;
      return times;
    },
    [views, summed] as const,
  );
