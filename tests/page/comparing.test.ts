// Several files: which is which, what changed between them, and their clocks.
import { mkdirSync, writeFileSync } from 'node:fs';
import { button, column, game, rows, slice, tab } from './analysis-support.ts';
import { drop, expect, expectAccessible, inline, query, test, untilState } from './support.ts';
import { fact, pointOn, thread, track } from './timeline-support.ts';

const HOUR_MS = 3_600_000;
/** How long the machine has been up: clocks that start near zero are each file's own. */
const UPTIME_MS = 1000 * HOUR_MS;
const later = (events, byMs) => events.map((event) => ({ ...event, ts: event.ts + byMs * 1000 }));
const picked = (page, side) => page.getByRole('combobox', { name: new RegExp(`^${side}`) }).locator('option:checked');
const alignment = (page) => page.getByLabel('How the files are aligned');
const durationMs = async (page) => (await query(page, 'summary')).timeline.durationNs / 1e6;

test('the older run is Before, the change in self time leads, and a row leads on', async ({ page }) => {
  const markup = '<img src=x onerror=alert(1)>';
  await drop(page, [
    inline('new.json', later([...game(12), slice(markup, 50, 1)], UPTIME_MS + HOUR_MS)),
    inline('old.json', later(game(), UPTIME_MS)),
  ]);
  await tab(page, 'Compare').click();
  await expect(picked(page, 'Before')).toHaveText('old.json');
  const first = rows(page, 'Comparison').first();
  await expect(first.locator('td')).toHaveText(['Draw', '1 s', '1.2 s', '+200 ms', '+20.0%', '+200 ms', '0']);
  await expect(rows(page, 'Comparison').nth(1)).toContainText([`${markup}0 ns1 ms+1 msnew`]);
  await first.dblclick();
  await expect(column(page, 'Slices', 3).first()).toHaveText('12 ms');
  await button(page, 'Before').click();
  await expect(column(page, 'Slices', 3).first()).toHaveText('10 ms');
  await button(page, 'Callers').click();
  await expect(column(page, 'Callers', 1)).toHaveText(['Frame']);
  await expectAccessible(page);

  await button(page, 'Swap the two files').click();
  await button(page, 'Δ self').click();
  await tab(page, 'Statistics').click();
  await tab(page, 'Compare').click();
  await expect(picked(page, 'Before')).toHaveText('new.json');
  await expect(column(page, 'Comparison', 4).first()).toHaveText('-200 ms');
});

test('files of one name are told apart, none is left out unsaid, and a track narrows the table', async ({ page }) => {
  const run = (hours) => [
    thread(1, 'main'),
    thread(2, 'io'),
    ...later([slice('draw', 0, 5 + hours), slice('read', 0, 3, { tid: 2 })], hours * HOUR_MS),
  ];
  await drop(
    page,
    [0, 1, 2].map((hours) => inline('trace.json', run(hours))),
  );
  await tab(page, 'Compare').click();
  await expect(picked(page, 'Before')).toHaveText('trace.json #1');
  await expect(picked(page, 'After')).toHaveText('trace.json #3');
  await expect(page.getByText('1 file left out: trace.json #2')).toBeVisible();
  await expect(column(page, 'Comparison', 1)).toHaveText(['draw', 'read']);
  await track(page, 'io').first().getByRole('button', { name: 'io', exact: true }).click();
  await expect(rows(page, 'Comparison').locator('td:nth-child(-n+3)')).toHaveText(['read', '3 ms', '3 ms']);
});

test('the page says that files are aligned at their starts, and switches', async ({ page }) => {
  await drop(page, [inline('a.json', [slice('a', 0, 10)]), inline('b.json', [slice('b', HOUR_MS, 10)])]);
  await expect(alignment(page).locator('option:checked')).toHaveText('Aligned at their starts');
  await alignment(page).selectOption('On one clock');
  await expect(page).toHaveURL(/align=clock/);
  await untilState(page, 'ready');
  expect(await durationMs(page)).toBe(HOUR_MS + 10);
  await page.goBack();
  await expect(alignment(page)).toHaveValue('start');
  expect(await durationMs(page)).toBe(10);
});

test('a link of version 1 has its files aligned as they were then', async ({ page }) => {
  const files = [inline('a.json', [slice('a', UPTIME_MS, 10)]), inline('b.json', [slice('b', UPTIME_MS + 11, 10)])];
  await drop(page, files);
  expect(await durationMs(page)).toBe(21);
  await expect(page).toHaveURL(/b\.json/);
  await page.evaluate(() => {
    location.hash = `${location.hash.replace(/v=\d/, 'v=1')}&area=0,4000000`;
  });
  await expect(column(page, 'Statistics', 3)).toHaveText(['4 ms', '4 ms']);
});

test('times are read in another unit, and shown on the file’s clock or as dates', async ({ page }) => {
  await drop(page, inline('epoch.json', [thread(1, 'main'), slice('work', Date.UTC(2024, 4, 6, 12), 10)]));
  await page.mouse.click(...(await pointOn(page, 'main', 0, 0.5)));
  await expect(fact(page, 'Start')).toHaveText('0.000 s');
  await button(page, 'Clock and time unit').click();
  await button(page, "On the file's own clock").click();
  await expect(fact(page, 'Start')).toContainText('1714996800');
  await button(page, 'As date and time').click();
  await expect(fact(page, 'Start')).toContainText('2024-05-06');
  await expectAccessible(page);
  await button(page, 'ns').click();
  await expect(page).toHaveURL(/unit=ns/);
  await untilState(page, 'ready');
  await button(page, 'Close').click();
  await tab(page, 'Statistics').click();
  await expect(column(page, 'Statistics', 3)).toHaveText(['10 µs']);
});

test('a folder opens with its recordings, dropped or chosen', async ({ page, context }, { outputDir }) => {
  const folder = `${outputDir}/ranks`;
  mkdirSync(`${folder}/more`, { recursive: true });
  for (const name of ['rank10.json', 'rank2.json', 'more/rank1.json', '.hidden.json']) {
    writeFileSync(`${folder}/${name}`, JSON.stringify([slice(name, 0, 5)]));
  }
  writeFileSync(`${folder}/README`, 'What these runs were for');
  const expectRanks = async () => {
    await untilState(page, 'ready');
    await expect(page).toHaveTitle('ranks/ – Tideroot');
    const { files } = await query(page, 'summary');
    expect(files.map(({ name }) => name)).toEqual(['ranks/more/rank1.json', 'ranks/rank2.json', 'ranks/rank10.json']);
    await button(page, 'About this recording').click();
    await expect(page.getByRole('dialog')).toContainText('No recording was found in ranks/README');
    await button(page, 'Close').click();
  };
  const session = await context.newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    const data = { items: [], files: [folder], dragOperationsMask: 1 };
    await session.send('Input.dispatchDragEvent', { type, x: 300, y: 200, data });
  }
  await expectRanks();

  await button(page, 'Tideroot').click();
  await untilState(page, 'empty');
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button(page, 'choose').click()]);
  await chooser.setFiles(folder);
  await expectRanks();
});

test('runs find their sides by name, tell a change from noise, and lead to one run', async ({ page }) => {
  const run = (drawMs, physicsMs) => [
    slice('Frame', 0, drawMs + 30),
    slice('Draw', 1, drawMs),
    slice('Physics', 100, physicsMs),
  ];
  await drop(page, [
    ...[20, 21, 22, 23].map((drawMs, at) => inline(`new-${at}.json`, run(drawMs, [5, 9, 6, 8][at]))),
    ...[10, 11, 12, 13].map((drawMs, at) => inline(`base-${at}.json`, run(drawMs, [7, 4, 8, 5][at]))),
  ]);
  await tab(page, 'Compare').click();
  await expect(column(page, 'Runs', 1)).toHaveText(['Draw', 'Physics', 'Frame']);
  await expect(column(page, 'Runs', 3).first()).toHaveText('+87%+54% to +130%');
  await expect(column(page, 'Runs', 3).nth(1)).toHaveText('+17%noise');
  await rows(page, 'Runs').last().click();
  await expect(page.getByRole('region', { name: 'What grew' })).toContainText('+10 msDrawslower');
  await expectAccessible(page);
  await button(page, 'new-3.json: 53 ms').click();
  await expect(button(page, '1 slice of 53 ms')).toBeVisible();

  await page.getByRole('button', { name: /^Before/ }).click();
  await page.getByRole('group', { name: 'base-0.json' }).getByRole('button', { name: 'Left out' }).click();
  await button(page, 'Close').click();
  await expect(page.getByText('too few runs to tell a change from noise: 3 before and 4 after')).toBeVisible();
});
