// How long the timeline takes to show another range.
import type { Page } from '@playwright/test';
import type { Answer } from '../../client/commands.ts';
import type { Band } from '../../pkg/tideroot.js';
import { ask, findingsShown, quantile, seededRanges, timeCalls } from './probes.ts';
import { ms, row } from './table.ts';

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

export async function views(page: Page, what: string, durationNs: number): Promise<void> {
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
