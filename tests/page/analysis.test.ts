import { readFileSync } from 'node:fs';
import { drop, expect, expectAccessible, fixture, inline, test, untilState } from './support.ts';

const slice = (name, startMs, lengthMs, more = {}) => ({
  ph: 'X',
  name,
  pid: 1,
  tid: 1,
  ts: startMs * 1000,
  dur: lengthMs * 1000,
  ...more,
});

/** 100 frames, 100 ms apart, of 20 ms each. In frame 70 physics takes 75 ms instead of 5. */
const game = (drawMs = 10) =>
  Array.from({ length: 100 }, (_, frame) => {
    const [start, physicsMs] = [frame * 100, frame === 70 ? 75 : 5];
    return [
      slice('Frame', start, physicsMs + drawMs + 5, { args: { level: frame < 98 ? 'forest' : 'cave' } }),
      slice('Physics', start + 1, physicsMs),
      slice('Draw', start + 2 + physicsMs, drawMs, { cat: 'gpu' }),
    ];
  }).flat();

const openGame = (page) => drop(page, inline('game.json', game()));
const button = (page, name) => page.getByRole('button', { name, exact: true });
const tab = (page, name) => page.getByRole('tab', { name });
const rows = (page, table) => page.getByRole('grid', { name: table }).locator('tbody tr');
const column = (page, table, place) => rows(page, table).locator(`td:nth-child(${place})`);
const searchBox = (page) => page.getByRole('searchbox', { name: 'Search slices' });
const hitCount = (page) => page.locator('.search-box output');

test('finds the function with most self time in a CPU profile, and who calls it', async ({ page }) => {
  await drop(page, fixture('v8/report.cpuprofile'));
  await expect(page.getByText('Estimated from samples')).toBeVisible();
  await expect(column(page, 'Statistics', 1).first()).not.toContainText('checksum');
  await button(page, 'Self').click();
  await expect(column(page, 'Statistics', 1).first()).toContainText('checksum');
  await rows(page, 'Statistics').first().click();
  await button(page, 'Callers').click();
  await expect(column(page, 'Callers', 1)).toContainText(['saveRows', 'buildReport']);
  await expectAccessible(page);
});

test('the slow tail of a name leads to its slice, and its callees say why', async ({ page }) => {
  await openGame(page);
  await expect(rows(page, 'Statistics').first().locator('td')).toHaveText([
    'Frame',
    '100',
    '2.07 s',
    '500 ms',
    '24.2%',
    '20.7 ms',
    '90 ms',
  ]);
  await expect(button(page, 'Median 20 ms')).toBeVisible();
  await expectAccessible(page);
  await page.getByRole('button', { name: /^1 slice of .*90 ms$/ }).click();
  await expect(column(page, 'Slices', 3)).toHaveText(['90 ms']);
  await rows(page, 'Slices').click();
  await expect(rows(page, 'Slices')).toHaveAttribute('aria-selected', 'true');
  await expect(page).toHaveURL(/7000000000/);
  await button(page, 'List slices of any length').click();
  await expect(column(page, 'Slices', 3).nth(1)).toHaveText('20 ms');

  await button(page, 'Callees').click();
  await expect(column(page, 'Callees', 1)).toHaveText(['Draw', 'Physics']);
  await rows(page, 'Callees').last().dblclick();
  await expect(page.getByRole('heading', { name: 'Physics' })).toBeVisible();
});

test('statistics follow the area, which can be saved and opened again', async ({ page }) => {
  await openGame(page);
  await expect(page).toHaveURL(/game\.json/);
  await page.evaluate(() => {
    location.hash += '&area=7000000000,7050000000';
  });
  await expect(page.getByText('50 ms of all tracks')).toBeVisible();
  await expect(column(page, 'Statistics', 3)).toHaveText(['50 ms', '49 ms']);
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Save range').click()]);
  await button(page, 'Back to the whole trace').click();
  await page.getByRole('searchbox', { name: 'Filter by name' }).fill('dr');
  await expect(column(page, 'Statistics', 3)).toHaveText(['1 s']);

  await drop(page, inline(download.suggestedFilename(), readFileSync(await download.path(), 'utf8')));
  await expect(page.getByRole('heading', { name: 'game-range.json' })).toBeVisible();
  await untilState(page, 'ready');
  await expect(column(page, 'Statistics', 3)).toHaveText(['50 ms', '49 ms']);
});

test('the flame graph is walked by keys, zoomed by a click and turned bottom up', async ({ page }) => {
  await openGame(page);
  await tab(page, 'Flame graph').click();
  const [graph, box] = [
    page.getByRole('application', { name: /^Flame graph/ }),
    page.getByLabel('Box', { exact: true }),
  ];
  await expect(box).toHaveText('All 2.07 s');
  for (const key of ['ArrowDown', 'ArrowDown', 'ArrowRight']) await graph.press(key);
  await expect(box).toHaveText('Physics 570 ms (27.5%) · self 570 ms · 100 slices');
  await graph.press('Enter');
  await expect(button(page, 'Zoom out')).toBeVisible();
  await graph.press('Backspace');
  await expect(box).toContainText('Frame 2.07 s');
  await expectAccessible(page);

  await button(page, 'Bottom up').click();
  await expect(box).toHaveText('All 2.07 s');
  await graph.click({ position: { x: 50, y: 27 } });
  await expect(box).toContainText('Draw 1 s (48.3%) of self time');
  await button(page, 'List slices').click();
  await expect(column(page, 'Slices', 3).first()).toHaveText('10 ms');
});

test('search counts, lists and steps through hits, and wraps around', async ({ page }) => {
  await openGame(page);
  await page.keyboard.press('/');
  await page.keyboard.type('CAVE');
  await expect(hitCount(page)).toHaveText('2 hits');
  await expect(column(page, 'Hits', 3)).toHaveText(['"level":"cave"', '"level":"cave"']);
  for (const [key, count] of [
    ['Enter', '1 / 2'],
    ['Enter', '2 / 2'],
    ['Enter', '1 / 2'],
    ['Shift+Enter', '2 / 2'],
  ]) {
    await page.keyboard.press(key);
    await expect(hitCount(page)).toHaveText(count);
  }
  await expect(rows(page, 'Hits').last()).toHaveAttribute('aria-selected', 'true');
  await expectAccessible(page);

  await searchBox(page).fill('draw');
  await searchBox(page).press('Enter');
  await expect(hitCount(page)).toHaveText('100 / 100');
  await expect(rows(page, 'Hits').and(page.locator('[aria-selected=true]'))).toContainText('9.907 s');
  await button(page, 'Category').click();
  await expect(hitCount(page)).toHaveText('0 hits');
  await searchBox(page).press('Escape');
  await expect(tab(page, 'Search')).toBeHidden();
});

test('a wrong regular expression is explained, and a right one finds', async ({ page }) => {
  await openGame(page);
  await button(page, 'Regular expression').click();
  await searchBox(page).fill('^(gpu|phys');
  await expect(hitCount(page)).toHaveText('Not valid');
  await expect(page.getByRole('alert')).toContainText('The regular expression is wrong');
  await searchBox(page).fill('^(gpu|phys)');
  await expect(hitCount(page)).toHaveText('200 hits');
});

test('two files are compared by name, and markup in a name stays text', async ({ page }) => {
  const markup = '<img src=x onerror=alert(1)>';
  await drop(page, [inline('before.json', game()), inline('after.json', [...game(12), slice(markup, 50, 1)])]);
  await tab(page, 'Compare').click();
  await button(page, 'Δ self').click();
  await expect(rows(page, 'Comparison').first().locator('td')).toHaveText([
    'Draw',
    '1 s',
    '1.2 s',
    '+200 ms',
    '+20.0%',
    '+200 ms',
    '100',
    '100',
    '0',
  ]);
  await expect(rows(page, 'Comparison').nth(1)).toContainText([`${markup}0 ns1 ms+1 msnew`]);
  await expectAccessible(page);
  await page.getByRole('combobox', { name: /^Before/ }).selectOption('after.json');
  await page.getByRole('combobox', { name: /^After/ }).selectOption('before.json');
  await expect(column(page, 'Comparison', 4).last()).toHaveText('-200 ms');
});
