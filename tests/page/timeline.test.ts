// Moving through the timeline, reading it and arranging it.
import { createServer } from 'node:http';
import { drop, expect, expectAccessible, inline, test, untilState } from './support.ts';
import {
  canvas,
  colorAt,
  drag,
  expectView,
  fact,
  MS,
  pointOn,
  pointOnRuler,
  quartiles,
  selectedName,
  show,
  slice,
  thread,
  track,
  trackNames,
} from './timeline-support.ts';

const APP = inline('app.json', [
  ...[thread(1, 'main'), slice(1, 'frame', 0, 100), slice(1, 'input', 0, 20)],
  ...[slice(1, 'layout', 20, 60, { cat: 'ui', args: { node: { id: '<b>7</b>' } } }), slice(1, 'measure', 30, 15)],
  ...[thread(2, 'io'), slice(2, 'read', 40, 20), slice(2, 'failed', 70, 20, { cname: 'black' })],
  ...[thread(3, 'audio'), slice(3, 'read', 0, 30), { ph: 'B', pid: 1, tid: 3, name: 'mix', ts: 50_000 }],
  ...[thread(1, 'server', 2), slice(1, 'serve', 10, 80, { pid: 2 })],
]);

test('wheel, keys and dragging zoom and pan, within the trace', async ({ page }) => {
  await drop(page, APP);
  await expectView(page, 0, 100);
  await page.mouse.move(...(await pointOn(page, 'main', 0, 0.25)));
  await page.keyboard.down('Control');
  await page.mouse.wheel(0, -100);
  await page.keyboard.up('Control');
  await expect.poll(async () => (await quartiles(page))[1]).toBeLessThan(70);
  expect((await quartiles(page))[0]).toBeCloseTo(25, 0);

  await show(page, 40 * MS, 60 * MS);
  await drag(page, await pointOn(page, 'main', 0, 0.75), await pointOn(page, 'main', 0, 0.25));
  await expectView(page, 50, 70);
  const [length, start] = [([early, late]) => late - early, ([early]) => early];
  for (const [key, measure, way] of [
    ['w', length, -1],
    ['s', length, 1],
    ['a', start, -1],
    ['ArrowRight', start, 1],
  ]) {
    const before = measure(await quartiles(page));
    await page.keyboard.press(key);
    expect(way * (measure(await quartiles(page)) - before), key).toBeGreaterThan(0.5);
  }
  await show(page, 90 * MS, 110 * MS);
  await expectView(page, 80, 100);
  await page.keyboard.press('0');
  await expectView(page, 0, 100);
});

test('the overview draws a window and moves it', async ({ page }) => {
  await drop(page, APP);
  const { x, y, width } = await canvas(page).boundingBox();
  const at = (share) => [x + width * share, y + 20];
  await drag(page, at(0.2), at(0.4));
  await expectView(page, 20, 40);
  await drag(page, at(0.3), at(0.8));
  await expectView(page, 70, 90);
});

test('a slice has a tooltip and details, and keys step from it', async ({ page }) => {
  await drop(page, APP);
  await page.mouse.move(...(await pointOn(page, 'audio', 0, 0.7)));
  await expect(page.getByRole('tooltip')).toContainText(/over 50 ms mix\s*Unfinished/);
  await page.mouse.click(...(await pointOn(page, 'main', 1, 0.6)));
  await expect(page.getByRole('tooltip')).toHaveText(/60 ms layout\s*ui/);
  await expect(fact(page, 'Self time')).toHaveText('45 ms (75.0%)');
  await expect(fact(page, 'node.id')).toHaveText('<b>7</b>');
  const steps = { 'Shift+ArrowDown': 'measure', 'Shift+ArrowUp': 'layout', ',': 'input', '.': 'layout' };
  for (const [key, name] of Object.entries(steps)) {
    await page.keyboard.press(key);
    await expect(selectedName(page)).toHaveText(name);
  }
  await page.keyboard.press('f');
  await expectView(page, 16.4, 83.6);
  await page.keyboard.press('Escape');
  await expect(page.getByRole('tab', { name: 'Selection' })).toBeHidden();
  await canvas(page).press('Enter');
  await expect(selectedName(page)).toHaveText('frame');
  await page.emulateMedia({ colorScheme: 'dark' });
  await expectAccessible(page);
});

test('a click on a merged block selects its longest member', async ({ page }) => {
  const crowd = [slice(1, 'short', 500, 0.01), slice(1, 'long', 500.02, 0.05), slice(1, 'short', 500.08, 0.01)];
  await drop(page, inline('crowd.json', [thread(1, 'main'), slice(1, 'all', 0, 1000), ...crowd]));
  await page.mouse.click(...(await pointOn(page, 'main', 1, 0.5)));
  await expect(page.getByRole('tooltip')).toContainText('and 2 shorter slices');
  await expect(selectedName(page)).toHaveText('long');
});

test('a counter shows a spike that is far thinner than a pixel', async ({ page }) => {
  const value = (ts, n) => ({ ph: 'C', pid: 1, name: 'queue', ts, args: { value: n } });
  await drop(page, inline('spike.json', [value(0, 1), value(500_000, 90), value(500_001, 1), value(1e6, 1)]));
  const [{ x, width }, { y }] = [await canvas(page).boundingBox(), await page.locator('.track-name').boundingBox()];
  const colors = await Promise.all([-1, 0, 1].map((offset) => colorAt(page, [x + width / 2 + offset, y + 8])));
  expect(colors).toContain('#4a86b8');
  await page.mouse.move(x + width / 2 + 1, y + 8);
  await expect(page.getByRole('tooltip')).toContainText('1 to 90');
});

test.describe('on a HiDPI screen', () => {
  test.use({ deviceScaleFactor: 2 });

  test('a name keeps its colour, cname wins, and a search dims the rest', async ({ page }) => {
    await drop(page, APP);
    expect(await canvas(page).evaluate((canvas) => canvas.width / canvas.clientWidth)).toBe(2);
    const colorOf = async (name, row, share) => colorAt(page, await pointOn(page, name, row, share));
    const [read, layout] = [await colorOf('io', 0, 0.58), await colorOf('main', 1, 0.7)];
    expect(read).not.toBe('#ffffff');
    expect(await colorOf('audio', 0, 0.28)).toBe(read);
    expect(await colorOf('io', 0, 0.88)).toBe('#000000');
    await page.keyboard.press('/');
    await page.keyboard.type('read');
    await expect.poll(() => colorOf('main', 1, 0.7)).not.toBe(layout);
    expect(await colorOf('io', 0, 0.58)).toBe(read);
  });
});

test('an area over some tracks goes to the statistics, and can be marked', async ({ page }) => {
  await drop(page, APP);
  await page.keyboard.down('Shift');
  await drag(page, await pointOn(page, 'io', 0, 0.1), await pointOn(page, 'audio', 0, 0.45));
  await page.keyboard.up('Shift');
  await expect(page.getByRole('tabpanel')).not.toContainText('layout');
  await expect(page.getByRole('tabpanel')).toContainText('read');
  await page.keyboard.press('Shift+M');
  await page.keyboard.press('Escape');
  await expect(page.locator('.mark')).toHaveText(/^(35|34.9|35.1) ms/);
  await page.mouse.move(...(await pointOnRuler(page, 0.7)));
  await page.keyboard.press('m');
  await expect(page.locator('.mark').last()).toHaveText(/^\+(25|24.9|25.1) ms/);
  await page.getByRole('button', { name: 'Remove the mark' }).first().click();
  await expect(page.locator('.mark')).toHaveCount(1);
});

test("a click on a track's name selects that track, and Shift adds another", async ({ page }) => {
  await drop(page, APP);
  const names = page.getByRole('tabpanel');
  await page.getByRole('button', { name: 'io', exact: true }).click();
  await expect(names).not.toContainText('serve');
  await expect(names).toContainText('failed');
  await page.getByRole('button', { name: 'server', exact: true }).click({ modifiers: ['Shift'] });
  await expect(names).toContainText(/serve.*failed/s);
  await expect(names).not.toContainText('layout');
});

test('tracks are folded, moved, pinned, collapsed and filtered', async ({ page }) => {
  await drop(page, APP);
  const expectTracks = (...names) => expect(trackNames(page)).toHaveText(names.map((name) => new RegExp(`^${name}`)));
  await expectTracks('main', 'io', 'audio', 'server');
  await page.getByRole('button', { name: 'Rows of main' }).click();
  await expect(track(page, 'main')).toHaveCSS('height', '23px');
  await track(page, 'audio').dragTo(track(page, 'main'));
  await expectTracks('audio', 'main', 'io', 'server');
  await page.getByRole('button', { name: 'Pin io' }).press('Alt+ArrowUp');
  await expectTracks('audio', 'io', 'main', 'server');
  await page.locator('.group-name').last().press('Alt+ArrowUp');
  await expectTracks('server', 'audio', 'io', 'main');
  await page.getByRole('button', { name: 'Pin main' }).click();
  await page.locator('.group-name').first().click();
  await expectTracks('main', 'audio', 'io');
  await page.keyboard.press('Control+p');
  await page.keyboard.type('SERV');
  await expectTracks('main', 'server');
  await page.keyboard.press('Escape');
  await page.getByRole('button', { name: 'Collapse all groups' }).click();
  await expectTracks('main');
});

test('a track moved by key keeps the focus, and never takes it back later', async ({ page }) => {
  await drop(page, APP);
  const [audio, filter] = [page.getByRole('button', { name: 'Pin audio' }), page.getByLabel('Filter tracks')];
  // In one task, so that nothing is painted between the presses.
  const pressAtOnce = (keys, thenFocus = '') =>
    audio.evaluate(
      (button, [keys, thenFocus]) => {
        button.focus();
        for (const key of keys)
          button.dispatchEvent(new KeyboardEvent('keydown', { key, altKey: true, bubbles: true }));
        if (thenFocus) document.querySelector(thenFocus).focus();
      },
      [keys, thenFocus],
    );
  await pressAtOnce(['ArrowUp', 'ArrowUp']);
  await expect(trackNames(page)).toHaveText(['audio', 'main', 'io', 'server']);
  await expect(audio).toBeFocused();
  await pressAtOnce(['ArrowDown', 'ArrowDown']);
  await expect(trackNames(page)).toHaveText(['main', 'io', 'audio', 'server']);
  await expect(audio).toBeFocused();
  await pressAtOnce(['ArrowUp'], '[aria-label="Filter tracks"]');
  await expect(trackNames(page)).toHaveText(['main', 'audio', 'io', 'server']);
  await show(page, 0, 10 * MS);
  await expect(filter).toBeFocused();
});

test('of twenty thousand threads only those on screen are in the page', async ({ page }) => {
  await drop(
    page,
    inline(
      'many.json',
      Array.from({ length: 20_000 }, (_, tid) => slice(tid, `job ${tid}`, 0, 10)),
    ),
  );
  await canvas(page).press('End');
  await expect(trackNames(page).last()).toContainText('19999');
  expect(await trackNames(page).count()).toBeLessThan(40);
  await page.mouse.click(...(await pointOn(page, await trackNames(page).last().innerText(), 0, 0.5)));
  await expect(selectedName(page)).toHaveText('job 19999');
});

test('the bottom of a very deep stack can be reached', async ({ page }) => {
  const calls = Array.from({ length: 5000 }, (_, depth) => slice(1, `call ${depth}`, depth, 20_000 - 2 * depth));
  await drop(page, inline('deep.json', calls));
  await canvas(page).press('End');
  const { x, y, width, height } = await canvas(page).boundingBox();
  await page.mouse.move(x + width / 2, y + height - 12);
  await expect(page.getByRole('tooltip')).toContainText('call 4999');
});

test('slices are drawn, and can be navigated, before the file has arrived', async ({ page, site }) => {
  const events = Array.from({ length: 60_000 }, (_, index) => slice(1, 'work', index, 1));
  const text = JSON.stringify([thread(1, 'main'), ...events]);
  let finish = () => undefined;
  const server = createServer((_, response) => {
    response.writeHead(200, { 'access-control-allow-origin': '*' }).write(text.slice(0, -100));
    finish = () => response.end(text.slice(-100));
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  try {
    await page.goto(`${site}#url=http://127.0.0.1:${server.address().port}/slow.json`);
    await page.waitForFunction(() => performance.getEntriesByName('tideroot:first-paint').length > 0);
    await show(page, 10 * MS, 20 * MS);
    await page.mouse.move(...(await pointOn(page, 'main', 0, 0.55)));
    await expect(page.getByRole('tooltip')).toHaveText('1 ms work');
    await untilState(page, 'loading');
    finish();
    await untilState(page, 'ready');
    await expectView(page, 10, 20);
  } finally {
    server.close().closeAllConnections();
  }
});

test('F fits what was selected last', async ({ page }) => {
  await drop(page, APP);
  await page.mouse.click(...(await pointOn(page, 'io', 0, 0.5)));
  await expect(selectedName(page)).toHaveText('read');
  await drag(page, await pointOnRuler(page, 0.1), await pointOnRuler(page, 0.35));
  await page.keyboard.press('f');
  await expectView(page, 8.5, 36.5);
  await show(page, 0, 100 * MS);
  await page.mouse.click(...(await pointOn(page, 'io', 0, 0.8)));
  await expect(selectedName(page)).toHaveText('failed');
  await page.keyboard.press('f');
  await expectView(page, 68.8, 91.2);
});

test('a menu that has the focus leaves the letters to the timeline', async ({ page }) => {
  const span = (ph, ts) => ({ ph, name: 'load', cat: 'c', id: 1, pid: 1, tid: 1, ts });
  await drop(page, inline('a.json', [slice(1, 'work', 0, 100), span('b', 0), span('e', 9000)]));
  await page.getByRole('tab', { name: 'Statistics' }).click();
  const menu = page.getByLabel('Kind of slices');
  await menu.press('w');
  await expect(page).toHaveURL(/range=/);
  await menu.press('a');
  await expect(menu).toHaveValue('thread');
  await menu.press('ArrowDown');
  await expect(menu).toHaveValue('async');
});

test('under a filter groups collapse, and a pinned track is a match', async ({ page }) => {
  await drop(page, APP);
  const filter = page.getByLabel('Filter tracks');
  await filter.fill('io');
  await expect(trackNames(page)).toHaveText(['io', 'audio']);
  await page.locator('.group-name').click();
  await expect(trackNames(page)).toHaveCount(0);
  await filter.fill('');
  await expect(trackNames(page)).toHaveCount(4);
  await page.getByRole('button', { name: 'Pin audio' }).click();
  await filter.fill('audio');
  await expect(trackNames(page)).toHaveCount(1);
  await expect(page.getByText('No track matches')).toBeHidden();
  await filter.fill('video');
  await expect(page.getByText('No track matches')).toBeVisible();
});
