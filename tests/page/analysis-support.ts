// A game's trace, and the time panels' parts.
import { readFileSync } from 'node:fs';
import { drop, inline } from './support.ts';

export const slice = (name, startMs, lengthMs, more = {}) => ({
  ph: 'X',
  name,
  pid: 1,
  tid: 1,
  ts: startMs * 1000,
  dur: lengthMs * 1000,
  ...more,
});

/** 100 frames, 100 ms apart, of 20 ms each. In frame 70 physics takes 75 ms instead of 5. */
export const game = (drawMs = 10) =>
  Array.from({ length: 100 }, (_, frame) => {
    const [start, physicsMs] = [frame * 100, frame === 70 ? 75 : 5];
    return [
      slice('Frame', start, physicsMs + drawMs + 5, { args: { level: frame < 98 ? 'forest' : 'cave' } }),
      slice('Physics', start + 1, physicsMs),
      slice('Draw', start + 2 + physicsMs, drawMs, { cat: 'gpu' }),
    ];
  }).flat();

export async function openStatistics(page, files) {
  await drop(page, files);
  await tab(page, 'Statistics').click();
}

export const openGame = (page) => openStatistics(page, inline('game.json', game()));
export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const tab = (page, name) => page.getByRole('tab', { name });
export const rows = (page, table) => page.getByRole('grid', { name: table }).locator('tbody tr');
export const column = (page, table, place) => rows(page, table).locator(`td:nth-child(${place})`);
export const searchBox = (page) => page.getByRole('searchbox', { name: 'Search slices' });
export const hitCount = (page) => page.locator('.search-box output');

/** The lines of a table's saved CSV. */
export async function savedCsv(page, table) {
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, `Save ${table} as CSV`).click()]);
  return readFileSync(await download.path(), 'utf8')
    .trim()
    .split('\r\n');
}
