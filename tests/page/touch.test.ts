// The timeline on a phone.
import { drop, expect, inline, test } from './support.ts';
import { expectView, pointOn, selectedName, slice, thread, track, trackNames } from './timeline-support.ts';

test.use({ viewport: { width: 390, height: 780 }, hasTouch: true });

const WORKERS = Array.from({ length: 40 }, (_, n) => [thread(10 + n, `worker ${n}`), slice(10 + n, 'job', 0, 9)]);
const APP = inline('app.json', [
  ...[thread(1, 'RenderThread'), slice(1, 'frame', 0, 100), slice(1, 'thin', 60, 0.2)],
  ...WORKERS.flat(),
]);

/** Each step holds a point for each finger. The fingers rest before they lift, so that nothing is flung. */
async function gesture(page, ...steps) {
  const session = await page.context().newCDPSession(page);
  let timestamp = Date.now() / 1000;
  for (const [index, points] of [...steps, []].entries()) {
    const type = index === 0 ? 'touchStart' : points.length > 0 ? 'touchMove' : 'touchEnd';
    const touchPoints = points.map(([x, y], id) => ({ x, y, id }));
    timestamp += 0.2;
    await session.send('Input.dispatchTouchEvent', { type, touchPoints, timestamp });
  }
}

test('fingers pinch, pan, tap and scroll, and every control is in reach', async ({ page }) => {
  await drop(page, APP);
  const at = (share, row = 0) => pointOn(page, 'RenderThread', row, share);
  await gesture(page, [await at(0.4), await at(0.6)], [await at(0.3), await at(0.7)]);
  await expectView(page, 25, 75);
  await gesture(page, [await at(0.7)], [await at(0.5)]);
  await expectView(page, 35, 85);

  // Beside the slice, and not quite still.
  const [x, y] = await at(0.5, 1);
  await gesture(page, [[x - 8, y]], [[x - 4, y + 3]]);
  await expect(selectedName(page)).toHaveText('thin');

  const name = trackNames(page).first();
  expect(await name.evaluate((name) => name.scrollWidth <= name.clientWidth)).toBe(true);
  for (const control of await page.locator('.timeline-corner :is(button, input):visible').all()) {
    const box = await control.boundingBox();
    expect(box.x + box.width).toBeLessThanOrEqual((await at(0))[0]);
  }

  const [, low] = await pointOn(page, 'worker 5', 0, 0);
  await gesture(page, [[60, low]], [[60, low - 20]], [[60, low - 100]]);
  await expect(track(page, 'RenderThread')).toBeHidden();
  await expect(page).not.toHaveURL(/area=/);
  await gesture(page, [[250, low - 100]], [[250, low]]);
  await expect(track(page, 'RenderThread')).toBeVisible();

  await page.getByRole('button', { name: 'More of the timeline' }).tap();
  await page.getByRole('menuitem', { name: 'Write a note' }).tap();
  await page.getByLabel('Text of the note').fill('why so thin?');
  await page.getByRole('button', { name: 'Save', exact: true }).tap();
  await expect(page.locator('.note')).toBeInViewport({ ratio: 1 });
  await page.getByRole('tab', { name: 'Notes' }).tap();
  await expect(page.getByRole('tab', { name: 'Notes' })).toBeInViewport({ ratio: 1 });
});
