import { readFileSync } from 'node:fs';
import {
  button,
  column,
  game,
  hitCount,
  openGame,
  openStatistics,
  rows,
  savedCsv,
  searchBox,
  slice,
  tab,
} from './analysis-support.ts';
import { drop, expect, expectAccessible, fixture, inline, query, test, untilState } from './support.ts';

test('finds the function with most self time in a CPU profile, and who calls it', async ({ page }) => {
  await drop(page, fixture('v8/report.cpuprofile'));
  await tab(page, 'Functions').click();
  await expect(column(page, 'Functions', 1).first()).toContainText('checksum');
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

  await openStatistics(page, inline(download.suggestedFilename(), readFileSync(await download.path(), 'utf8')));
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
  await expect(box).toContainText('Draw self 1 s (48.3%)');
  await button(page, 'This box').click();
  await page.getByRole('menuitem', { name: 'List slices' }).click();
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

const details = (page) => page.getByRole('tabpanel').getByRole('heading', { level: 3 });

test('a row lists the slices that it counts, and all kinds can be summed', async ({ page }) => {
  const span = (ph, ts) => ({ ph, name: 'zlib', cat: 'node', id: 1, pid: 1, tid: 1, ts });
  await openStatistics(page, inline('node.json', [slice('zlib', 1, 2), span('b', 0), span('e', 9000)]));
  await rows(page, 'Statistics').dblclick();
  await expect(column(page, 'Slices', 3)).toHaveText(['2 ms']);
  await page.getByLabel('Kind of slices').selectOption('All slices');
  await expect(column(page, 'Slices', 3)).toHaveText(['9 ms', '2 ms']);
});

test('the details are of a row that is shown, and the order outlasts the tab', async ({ page }) => {
  await openGame(page);
  await rows(page, 'Statistics').filter({ hasText: 'Physics' }).click();
  await expect(details(page)).toHaveText('Physics');
  await page.getByLabel('Filter by name').fill('ra');
  await expect(details(page)).toHaveText('Frame');
  await button(page, 'Self').click();
  await tab(page, 'Flame graph').click();
  await tab(page, 'Statistics').click();
  await expect(column(page, 'Statistics', 1)).toHaveText(['Draw', 'Frame']);
  await expect(details(page)).toHaveText('Draw');
  await page.getByLabel('Filter by name').fill('no such name');
  await expect(details(page)).toBeHidden();
});

test('recursion counts once, unfinished slices are marked, and CSV has what is shown', async ({ page }) => {
  const hung = { ph: 'B', name: 'hung', pid: 1, tid: 2, ts: 4000 };
  await openStatistics(page, inline('a.json', [slice('fib', 0, 10), slice('fib', 1, 8), hung]));
  await expect(column(page, 'Statistics', 1)).toHaveText(['fib', 'hung1 unfinished']);
  await expect(column(page, 'Statistics', 3)).toHaveText(['10 ms', '6 ms']);
  expect(await savedCsv(page, 'Statistics')).toEqual([
    'Name,Count,Total (ns),Self (ns),Self %,Mean (ns),Max (ns),Sum (ns),Unfinished',
    'fib,2,10000000,10000000,62.5,9000000,10000000,18000000,0',
    'hung,1,6000000,6000000,37.5,6000000,6000000,6000000,1',
  ]);
  await rows(page, 'Statistics').last().dblclick();
  await expect(column(page, 'Slices', 3)).toHaveText(['≥ 6 ms']);
  await expectAccessible(page);
});

test("the histogram's labels keep apart in a narrow window", async ({ page }) => {
  await page.setViewportSize({ width: 1024, height: 720 });
  const spread = Array.from({ length: 200 }, (_, n) => slice('work', n * 1000, 0.0123 * 1.05 ** n));
  await openStatistics(page, inline('spread.json', spread));
  const labels = page.locator('.bars-axis span:visible');
  await expect(labels.nth(2)).toBeVisible();
  const boxes = await labels.evaluateAll((all) => all.map((label) => label.getBoundingClientRect().toJSON()));
  for (const [index, box] of boxes.slice(1).entries()) expect(box.left).toBeGreaterThanOrEqual(boxes[index].right);
});

test('a flame graph of thousands of small names shows their time, and opens up', async ({ page }) => {
  await drop(
    page,
    inline(
      'many.json',
      Array.from({ length: 6000 }, (_, n) => slice(`job ${n}`, n, 1)),
    ),
  );
  await tab(page, 'Flame graph').click();
  const [graph, box] = [page.getByRole('application'), page.getByLabel('Box', { exact: true })];
  await expect(box).toHaveText('All 6 s');
  await graph.press('ArrowDown');
  await expect(box).toHaveText(/^[\d,]+ names [^·]+ · [\d,]+ slices$/);
  await graph.press('Enter');
  await expect(button(page, 'Zoom out')).toBeVisible();
  await expect(button(page, 'This box')).toBeHidden();
  await graph.press('ArrowDown');
  await expect(box).toContainText(/^job \d+ 1 ms/);
});

test('stepping goes on from a late one of many hits with one start', async ({ page }) => {
  await drop(
    page,
    inline(
      'ties.json',
      Array.from({ length: 300 }, (_, tid) => slice('tie', 0, 5, { tid })),
    ),
  );
  const { trackId, row } = (await query(page, 'search', { text: 'tie', offset: 250, limit: 1 })).rows[0];
  await expect(page).toHaveURL(/ties\.json/);
  await page.evaluate((place) => {
    location.hash += place;
  }, `&search=tie&slice=${trackId},${row},0`);
  await expect(hitCount(page)).toHaveText('300 hits');
  await searchBox(page).press('Enter');
  await expect(hitCount(page)).toHaveText('252 / 300');
});

test('statistics fold, group and follow the search, and a row leads to its own slices', async ({ page }) => {
  await drop(
    page,
    inline(
      'game.json',
      game().map((event, at) => ({ ...event, name: `${event.name} ${at}` })),
    ),
  );
  await tab(page, 'Statistics').click();
  await button(page, 'Fold numbers').click();
  await expect(column(page, 'Statistics', 1)).toHaveText(['Frame #', 'Draw #', 'Physics #']);
  await page.getByRole('combobox', { name: 'Group by' }).selectOption('By argument');
  const cave = rows(page, 'Statistics').nth(1);
  await expect(cave.locator('td')).toHaveText(['Frame #', 'cave', '2', '40 ms', '10 ms', ...Array(4).fill('20 ms')]);
  await cave.dblclick();
  await expect(rows(page, 'Slices')).toHaveCount(2);
  await expectAccessible(page);

  await searchBox(page).fill('forest');
  await expect(hitCount(page)).toHaveText('98 hits');
  await tab(page, 'Statistics').click();
  await expect(column(page, 'Statistics', 2)).toHaveText(['forest']);
  await button(page, 'All').click();
  await expect(column(page, 'Statistics', 2)).toHaveText(['forest', 'cave']);
});
