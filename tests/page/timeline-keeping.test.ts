// What the user does to the timeline, and writes on it, comes back from a link.
import { keptFields } from '../../client/link-kept.ts';
import { drop, expect, expectAccessible, inline, test, untilState } from './support.ts';
import {
  canvas,
  expectView,
  pointOn,
  pointOnRuler,
  selectedName,
  slice,
  thread,
  track,
  trackNames,
} from './timeline-support.ts';

const WORKERS = Array.from({ length: 60 }, (_, n) => [thread(n, `worker ${n}`, 3), slice(n, 'job', 0, 9, { pid: 3 })]);
const APP = inline('app.json', [
  ...[thread(1, 'main'), slice(1, 'frame', 0, 100), slice(1, 'layout', 20, 60)],
  ...[thread(2, 'io'), slice(2, 'read', 40, 20), slice(2, 'copy', 45, 5), thread(3, 'audio'), slice(3, 'mix', 0, 30)],
  ...[thread(1, 'server', 2), slice(1, 'serve', 10, 80, { pid: 2 })],
  ...WORKERS.flat(),
]);

async function follow(page, link) {
  const reader = await page.context().newPage();
  await reader.goto(link);
  await untilState(reader, 'empty');
  await drop(reader, APP);
  return reader;
}

const layout = (page) =>
  page
    .locator('.track-name, .group-name')
    .evaluateAll((all) => all.map((name) => [name.textContent, name.getBoundingClientRect().top, name.ariaExpanded]));

test('pins, order, folds and scroll come back, though the selected slice is off screen', async ({ page }) => {
  await drop(page, APP);
  await page.mouse.click(...(await pointOn(page, 'main', 1, 0.5)));
  await expect(selectedName(page)).toHaveText('layout');
  await page.getByRole('button', { name: 'Rows of io' }).click();
  await page.getByRole('button', { name: 'Pin io' }).click();
  await page.locator('.group-name').nth(1).press('Alt+ArrowUp');
  await expect(trackNames(page).nth(1)).toHaveText('server');
  await page.locator('.group-name').first().click();
  await page.getByRole('button', { name: 'Pin worker 1', exact: true }).press('Alt+ArrowDown');
  await page.mouse.move(...(await pointOn(page, 'audio', 0, 0.5)));
  await page.mouse.wheel(0, 130);
  await expect(track(page, 'main')).toBeHidden();
  await page.getByRole('button', { name: 'Colour by category' }).click();
  await expect(page).toHaveURL(/timeline\.colour/);

  const reader = await follow(page, page.url());
  await expect(selectedName(reader)).toHaveText('layout');
  expect(await layout(reader)).toEqual(await layout(page));
  await canvas(reader).press('Home');
  await expect(reader.locator('.group-name').first()).toHaveAttribute('aria-expanded', 'false');
  await expect(trackNames(reader).nth(1)).toHaveText('main');
  await expect(reader.getByText(/^worker [12]$/)).toHaveText(['worker 2', 'worker 1']);
});

test('tracks and groups that the trace lacks are passed over', async ({ page }) => {
  await drop(page, APP);
  await expect(page).toHaveURL(/file=/);
  const unknown = {
    pins: [900],
    refolded: [900],
    trackMoves: [[900, 0]],
    groupMoves: [[900, 0]],
    scroll: [900, 900, 5],
    frames: { track: 900 },
    marks: 'no list',
  };
  const entries = Object.entries(unknown).map(([key, value]) => [`timeline.${key}`, { value }]);
  const reader = await follow(page, `${page.url()}&${new URLSearchParams(keptFields(Object.fromEntries(entries)))}`);
  expect(await layout(reader)).toEqual(await layout(page));
  await expect(reader.getByRole('alert')).toBeHidden();
});

test('notes are written on a slice and a moment, edited, listed, sent and deleted', async ({ page }) => {
  await drop(page, APP);
  await page.mouse.move(...(await pointOnRuler(page, 0.9)));
  await page.keyboard.press('n');
  await page.keyboard.type('gone & done');
  await page.keyboard.press('Enter');
  await page.mouse.click(...(await pointOn(page, 'main', 1, 0.5)));
  await expect(selectedName(page)).toHaveText('layout');
  await page.getByRole('button', { name: 'Write a note (N)' }).click();
  await page.getByLabel('Text of the note').fill('<b>slow</b>');
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await page.locator('.note').first().click();
  await page.getByLabel('Text of the note').fill('<b>slow</b> here');
  await page.keyboard.press('Enter');
  await page.goBack();
  await page.keyboard.press('Escape');
  await expect(page.locator('.note')).toHaveText(['<b>slow</b> here', 'gone & done']);
  await page.getByRole('tab', { name: 'Notes' }).click();
  await expect(page).toHaveURL(/tab=notes/);

  const reader = await follow(page, page.url());
  const rows = reader.getByRole('tabpanel').getByRole('listitem');
  await expect(rows).toHaveText([/60 ms from 0.020 s<b>slow<\/b> here/, /^At 0.0(89|90).*gone & done/]);
  await rows
    .first()
    .getByRole('button', { name: /^60 ms/ })
    .click();
  await expectView(reader, 16.4, 83.6);
  await rows
    .last()
    .getByRole('button', { name: /^Delete/ })
    .click();
  await reader.locator('.note').click();
  await reader.getByRole('button', { name: 'Delete', exact: true }).click();
  await expect(reader.locator('.note, .mark')).toHaveCount(0);
  await expect(reader.getByRole('tab', { name: 'Notes' })).toBeHidden();
});
