// Stack profiles: measures, functions, labels, steps, comparison and export.
import { readFileSync } from 'node:fs';
import { button, column, game, rows, slice, tab } from './analysis-support.ts';
import { drop, expect, expectAccessible, fixture, inline, query, test, untilState } from './support.ts';
import { drag, pointOnRuler } from './timeline-support.ts';

const folded = (name, stacks) =>
  inline(
    name,
    Object.entries(stacks)
      .map((entry) => `${entry.join(' ')}\n`)
      .join(''),
  );

const SHOP = {
  'shop.Main.run;shop.Cart.total;shop.Cart.total;java.util.HashMap.get': 40,
  'shop.Main.run;shop.Cart.total': 10,
  'shop.Main.run;shop.Mail.send;java.util.HashMap.get': 20,
  'shop.Main.run;shop.Mail.send': 5,
  'shop.Idle.sleep': 25,
};

const box = (page) => page.getByLabel('Box', { exact: true });
const graph = (page) => page.getByRole('application', { name: /^Flame graph/ });
const item = (page, name) => page.getByRole('menuitem', { name });
const measure = (page, name) =>
  page.getByRole('group', { name: 'Measure' }).getByRole('button', { name: new RegExp(`^${name}\\b`) });
const names = (page, table) => rows(page, table).locator('.function-name > .clipped:not(.source)');
const selfByName = (page) => rows(page, 'Functions').first().locator('td:nth-child(-n+2)');

async function exported(page, title) {
  await button(page, 'Export').click();
  const [download] = await Promise.all([page.waitForEvent('download'), item(page, title).click()]);
  return readFileSync(await download.path());
}

test('a profile opens on its flame graph, which leads to callers and callees', async ({ page }) => {
  await drop(page, folded('shop.folded', SHOP));
  await expect(page.getByRole('region', { name: 'Timeline' })).toBeHidden();
  await expect(page.getByRole('tab')).toHaveText(['Flame graph', 'Functions', 'SQL']);
  await expect(measure(page, 'samples')).toHaveText('samples 100');
  await graph(page).hover({ position: { x: 50, y: 45 } });
  await expect(page.getByRole('tooltip')).toHaveText('shop.Cart.total50 (50.0%) · self 10');
  await expectAccessible(page);
  await graph(page).click({ position: { x: 50, y: 63 + 18 }, button: 'right' });
  await expectAccessible(page);
  await item(page, 'Callers, callees and lines').click();
  await expect(rows(page, 'Functions').first().locator('td')).toHaveText([
    'java.util.HashMap.get',
    '60',
    '60.0%',
    '60',
    '60.0%',
  ]);
  await expect(rows(page, 'Callers').locator('td')).toHaveText([
    'shop.Cart.total',
    '40',
    '66.7%',
    'shop.Mail.send',
    '20',
    '33.3%',
  ]);
  await rows(page, 'Callers').last().dblclick();
  await expect(names(page, 'Callers')).toHaveText(['shop.Main.run']);
  await expect(names(page, 'Callees')).toHaveText(['java.util.HashMap.get']);
  await page.keyboard.press('/');
  await page.keyboard.type('idle');
  await expect(names(page, 'Functions')).toHaveText(['shop.Idle.sleep']);
  await expectAccessible(page);
});

test('steps apply to every view, are undone, and live in the link', async ({ page, context }) => {
  const file = folded('shop.folded', SHOP);
  await drop(page, file);
  await tab(page, 'Functions').click();
  await button(page, 'Reshape').click();
  await item(page, "Hide the runtime's own code").click();
  await expect(selfByName(page)).toHaveText(['shop.Cart.total', '50']);
  await button(page, 'Reshape').click();
  await item(page, 'By name, file or package').click();
  await page.getByLabel('Action').selectOption('drop');
  await page.getByLabel('Text').fill('cart');
  await page.keyboard.press('Enter');
  await expect(names(page, 'Functions')).not.toContainText(['Cart']);
  await rows(page, 'Functions').filter({ hasText: 'Mail' }).click({ button: 'right' });
  await item(page, 'Focus on').click();
  await tab(page, 'Flame graph').click();
  await expect(box(page)).toHaveText('All 25');
  await button(page, 'Bottom up').click();
  await expect(page).toHaveURL(/up=1/);

  const other = await context.newPage();
  await other.goto(page.url());
  await untilState(other, 'empty');
  await drop(other, file);
  await expect(other.locator('.measure-bar .chip')).toHaveText([
    "Hide the runtime's own code",
    'Drop samples with “cart”',
    'Focus on shop.Mail.send',
  ]);
  await expect(button(other, 'Bottom up')).toHaveAttribute('aria-pressed', 'true');
  await button(other, 'Undo: Focus on shop.Mail.send').click();
  await expect(box(other)).toHaveText('All 50');
  await button(other, 'Undo all').click();
  await expect(box(other)).toHaveText('All 100');
  await other.goBack();
  await expect(box(other)).toHaveText('All 50');
});

test('recursion folds, packages group, and what is shown is exported', async ({ page }) => {
  await drop(page, folded('shop.folded', SHOP));
  await button(page, 'Reshape').click();
  await item(page, 'Fold recursion').click();
  expect(String(await exported(page, 'Folded stacks'))).toContain(
    'shop.Main.run;shop.Cart.total;java.util.HashMap.get 40\n',
  );
  expect(String(await exported(page, 'SVG'))).toMatch(/<svg.*shop\.Idle\.sleep/s);
  await drop(page, inline('again.pb', await exported(page, 'pprof')));
  await expect(box(page)).toHaveText('All 100');
  await button(page, 'Reshape').click();
  await item(page, 'Group by package').click();
  await tab(page, 'Functions').click();
  await expect(names(page, 'Functions')).toHaveText(['java.util', 'shop']);
});

test('measures are one click apart, and a function has its lines', async ({ page }) => {
  await drop(page, fixture('stacks/go-heap.pb.gz'));
  const objects = await query(page, 'top', { measure: 'alloc_objects' });
  await measure(page, 'alloc_objects').click();
  await expect(box(page)).toHaveText(`All ${objects.sum.toLocaleString('en-US')}`);
  await button(page, 'Who allocates?').click();
  await expect(measure(page, 'alloc_space')).toHaveAttribute('aria-pressed', 'true');
  const view = { measure: 'alloc_space', steps: [{ hide: { platform: true } }] };
  const [first] = (await query(page, 'top', view)).rows;
  await expect(names(page, 'Functions').first()).toHaveText(first.name);
  expect(first.name).toMatch(/^main\./);
  await button(page, 'Lines').click();
  const [line] = (await query(page, 'lines', { ...view, key: first.key })).rows;
  await expect(column(page, 'Lines', 1).first()).toHaveText(String(line.line));
});

/** A pprof file with two measures, of which the default is zero, and one sample for each of two locks. */
function mutexProfile() {
  const field = (number, value) =>
    typeof value === 'number' ? [number << 3, value] : [(number << 3) | 2, value.length, ...value];
  const message = (number, ...values) =>
    field(
      number,
      values.flatMap((value, index) => field(index + 1, value)),
    );
  const strings = ['', 'delay', 'nanoseconds', 'idle', 'count', 'lock', 'Rates', 'Log', 'convert', 'write'];
  const sample = (location, weight, lock) =>
    field(2, [...field(1, location), ...field(2, [weight, 0]), ...message(3, 5, lock)]);
  const location = (id) => field(4, [...field(1, id), ...message(4, id)]);
  const parts = [
    message(1, 1, 2),
    message(1, 3, 4),
    sample(1, 90, 6),
    sample(2, 10, 7),
    location(1),
    location(2),
    message(5, 1, 8),
    message(5, 2, 9),
    ...strings.map((text) => field(6, [...Buffer.from(text)])),
  ];
  return { name: 'mutex.pb', mimeType: 'application/octet-stream', buffer: Buffer.from(parts.flat()) };
}

test('an empty measure names another, and "Which lock?" leads to the lock and who waits for it', async ({ page }) => {
  await drop(page, mutexProfile());
  await expect(page.getByText('Everything is zero in idle')).toBeVisible();
  await expect(button(page, 'Show delay, which has 100 ns')).toBeVisible();
  await button(page, 'Which lock?').click();
  await expect(rows(page, 'Labels').first().locator('td')).toHaveText(['Rates', '90 ns', '90.0%', '1']);
  await expect(names(page, 'Its functions')).toHaveText(['convert']);
  await expectAccessible(page);
  await rows(page, 'Labels').last().dblclick();
  await expect(box(page)).toHaveText('All 10 ns');
  await expect(page).toHaveURL(/label=lock%3DLog/);
  await button(page, 'Undo: lock: Log').click();
  await page.getByLabel('Group by').selectOption('By lock');
  await expect(page).toHaveURL(/group=lock/);
  await graph(page).hover({ position: { x: 50, y: 27 } });
  await expect(box(page)).toContainText('Rates 90 ns');
});

test('two profiles are compared in totals and in shares, as a table and a graph', async ({ page }) => {
  await drop(page, [
    folded('a.folded', { 'main;parse': 50, 'main;draw': 50 }),
    folded('b.folded', { 'main;parse': 140, 'main;draw': 60 }),
  ]);
  await expect(page.getByText('2 files added up')).toBeVisible();
  await tab(page, 'Compare').click();
  await expect(rows(page, 'Comparison').first().locator('td')).toHaveText([
    'parse',
    '50',
    '140',
    '+90',
    '+180.0%',
    '+90',
  ]);
  await button(page, 'Shares').click();
  await expect(column(page, 'Comparison', 4)).toHaveText(['+40', '0', '-40']);
  await expectAccessible(page);
  await button(page, 'Graph').click();
  await graph(page).hover({ position: { x: 50, y: 45 } });
  await expect(box(page)).toHaveText('parse 100 → 140 · +40 (+40.0%)');
  const redOverBlue = (share) =>
    graph(page)
      .locator('canvas')
      .evaluate((canvas, share) => {
        const [red, , blue] = canvas
          .getContext('2d')
          .getImageData(canvas.width * share, 45 * devicePixelRatio, 1, 1).data;
        return Math.sign(red - blue);
      }, share);
  expect([await redOverBlue(0.3), await redOverBlue(0.9)]).toEqual([1, -1]);
});

/** A CPU profile of 100 ms: `load` for the first half, then `draw`. */
function cpuProfile() {
  const node = (id, functionName, children) => ({
    id,
    callFrame: { functionName, url: 'file:///app.js', lineNumber: id, columnNumber: 0 },
    children,
  });
  const samples = Array.from({ length: 100 }, (_, at) => (at < 50 ? 2 : 3));
  const nodes = [node(1, '(root)', [2, 3]), node(2, 'load'), node(3, 'draw')];
  return inline(
    'app.cpuprofile',
    JSON.stringify({
      nodes,
      startTime: 0,
      endTime: 100_000,
      samples,
      timeDeltas: samples.map((_, at) => (at ? 1000 : 0)),
    }),
  );
}

async function compareRanges(page, before, after) {
  await drag(page, await pointOnRuler(page, before[0]), await pointOnRuler(page, before[1]));
  await button(page, 'Compare this range with another').click();
  await expect(page.getByText('Now select the range')).toBeVisible();
  await drag(page, await pointOnRuler(page, after[0]), await pointOnRuler(page, after[1]));
}

test('a range narrows the samples, and two ranges are compared', async ({ page }) => {
  await drop(page, cpuProfile());
  await expect(page.getByRole('tab', { selected: true })).toHaveText('Flame graph');
  await tab(page, 'Functions').click();
  await drag(page, await pointOnRuler(page, 0.6), await pointOnRuler(page, 0.7));
  await expect(names(page, 'Functions')).toHaveText(['draw']);
  await compareRanges(page, [0.1, 0.3], [0.6, 0.9]);
  await expect(names(page, 'Comparison')).toHaveText(['draw', 'load']);
  await expect(column(page, 'Comparison', 5)).toHaveText(['new', 'gone']);
  await button(page, 'Swap the two ranges').click();
  await expect(names(page, 'Comparison')).toHaveText(['load', 'draw']);
});

test('two ranges of slices are compared, also as a graph', async ({ page }) => {
  await drop(page, inline('game.json', [...game(), slice('End', 10_000, 0)]));
  await compareRanges(page, [0.205, 0.405], [0.605, 0.805]);
  await expect(column(page, 'Comparison', 1).first()).toHaveText('Physics');
  await expect(column(page, 'Comparison', 4).first()).toHaveText('+70 ms');
  await button(page, 'Graph').click();
  await expect(box(page)).toContainText('All 400 ms → 470 ms');
});

test('a mapping that is dropped on a profile joins it', async ({ page }) => {
  await drop(page, folded('app.folded', { 'main;a.b.c': 5 }));
  await tab(page, 'Functions').click();
  await drop(page, inline('mapping.txt', 'shop.Cart -> a.b:\n    int total() -> c\n'));
  await expect(page).toHaveTitle('app.folded, mapping.txt – Tideroot');
  await expect(names(page, 'Functions')).toHaveText(['shop.Cart.total', 'main']);
});

test('a source map that is dropped on a profile gives names and source', async ({ page }) => {
  await drop(page, cpuProfile());
  await tab(page, 'Functions').click();
  const sourcesContent = ['function loadOrders() {\n  return "<b>";\n}\nfunction drawOrders() {}\n'];
  const map = {
    version: 3,
    file: 'app.js',
    sources: ['orders.js'],
    sourcesContent,
    names: ['loadOrders', 'drawOrders'],
    mappings: ';;AAASA;AAGAC',
  };
  await drop(page, inline('app.js.map', JSON.stringify(map)));
  await rows(page, 'Functions').filter({ hasText: 'loadOrders' }).click();
  await button(page, 'Source').click();
  const source = page.getByRole('region', { name: /^Source of/ });
  await expect(source.locator('[aria-current=true]')).toHaveText('1function loadOrders() {');
  await expect(source).toContainText('return "<b>";');
});
