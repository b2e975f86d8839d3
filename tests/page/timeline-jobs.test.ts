// Whole jobs, as users come to do them.
import { drop, example, expect, expectAccessible, fixture, inline, query, test } from './support.ts';
import {
  canvas,
  drag,
  fact,
  pointOn,
  pointOnRuler,
  selectedName,
  show,
  slice,
  thread,
  track,
  trackNames,
} from './timeline-support.ts';

test('zooms to a Fib call in the example and selects it', async ({ page }) => {
  await drop(page, example('mono-leaks-calls.mlpd.gz'));
  await expect(page.locator('.group-name').first()).toHaveText('Memory');
  const [fib] = (await query(page, 'slices', { name: 'Fib', limit: 1 })).rows;
  await page.getByLabel('Filter tracks').fill(fib.track);
  await expect(trackNames(page).first()).toHaveText(fib.track);
  await show(page, fib.startNs, fib.endNs);
  await page.mouse.click(...(await pointOn(page, fib.track, fib.row, 0.5)));
  await expect(selectedName(page)).toHaveText(fib.name);
  await expect(fact(page, 'Duration')).toContainText(`(${(fib.endNs - fib.startNs).toLocaleString('en-US')} ns)`);
  await expect(page.getByRole('region', { name: 'Children' })).toContainText('Fib');
  await expectAccessible(page);
});

test('finds the worst frame of a game and what took its time', async ({ page }) => {
  await drop(page, fixture('unreal/synthetic-game.utrace'));
  await page.getByRole('button', { name: /^Worst/ }).click();
  await expect(fact(page, 'frame')).toHaveText('187');
  const cause = page.getByRole('region', { name: 'Causes' }).getByRole('row').nth(1);
  await expect(cause).toHaveText(/^CollectGarbage\s*70 ms/);
  await page.keyboard.press('c');
  await expect(fact(page, 'Track')).toHaveText('GameThread');
  await cause.getByRole('button').click();
  await expect(selectedName(page)).toHaveText('CollectGarbage');
  await expectAccessible(page);
});

test('charts a chosen name as frames, and a click on the tallest bar goes there', async ({ page }) => {
  const ticks = [10, 10, 10, 40, 10, 20].map((length, n, all) =>
    slice(
      1,
      'tick',
      all.slice(0, n).reduce((a, b) => a + b, 0),
      length,
      { args: { n } },
    ),
  );
  await drop(page, inline('game.json', [thread(1, 'main'), ...ticks]));
  await page.mouse.click(...(await pointOn(page, 'main', 0, 0.05)));
  await page.getByRole('button', { name: 'Use as frame' }).click();
  const worst = page.getByRole('button', { name: 'Worst 40 ms' });
  const [plot, strip] = [await canvas(page).boundingBox(), await worst.boundingBox()];
  await page.mouse.click(plot.x + plot.width / 2, strip.y + strip.height / 2);
  await expect(fact(page, 'n')).toHaveText('3');
  await worst.click();
  await expect(fact(page, 'n')).toHaveText('5');
});

test('follows a flow to a thread that is off screen, and back', async ({ page }) => {
  const idle = Array.from({ length: 80 }, (_, index) => slice(2 + index, 'idle', 0, 100));
  const flow = { name: 'job', cat: 'c', id: 7, pid: 1 };
  await drop(
    page,
    inline('flow.json', [
      ...[thread(1, 'ui'), slice(1, 'post', 10, 10), { ...flow, ph: 's', tid: 1, ts: 15_000 }],
      ...idle,
      ...[thread(99, 'worker'), slice(99, 'run', 60, 20), { ...flow, ph: 'f', bp: 'e', tid: 99, ts: 60_000 }],
    ]),
  );
  await page.mouse.click(...(await pointOn(page, 'ui', 0, 0.12)));
  await expect(page.getByRole('region', { name: 'Flows out' })).toContainText(/run on worker\s*45 ms later/);
  await expect(track(page, 'worker')).toBeHidden();
  await page.keyboard.press(']');
  await expect(selectedName(page)).toHaveText('run');
  await expect(track(page, 'worker')).toBeInViewport();
  await page.keyboard.press('[');
  await expect(selectedName(page)).toHaveText('post');
  await expect(track(page, 'ui')).toBeInViewport();
  await page.goBack();
  await expect(selectedName(page)).toHaveText('run');
  await expect(track(page, 'worker')).toBeInViewport();
});

test('heap markers choose a heap, and two of them a comparison', async ({ page }) => {
  await drop(page, example('mono-leaks-calls.mlpd.gz'));
  const marker = (heap) => page.getByRole('button', { name: `Heap ${heap}`, exact: true });
  const chosen = () =>
    page.locator('.heap-marker[aria-pressed=true]').evaluateAll((all) => all.map((marker) => marker.ariaLabel));
  await marker(1).click();
  await expect.poll(chosen).toEqual(['Heap 1']);
  await marker(0).click({ modifiers: ['Shift'] });
  await expect.poll(chosen).toEqual(['Heap 0', 'Heap 1']);
  await expect(page.getByRole('tab', { selected: true })).toHaveText('Leaks');

  const { heaps, timeline } = await query(page, 'summary');
  const between = (heaps[0].timeNs + heaps[1].timeNs) / 2 / timeline.durationNs;
  await drag(page, await pointOnRuler(page, between), await pointOnRuler(page, 1));
  await expect.poll(chosen).toEqual(['Heap 1', 'Heap 3']);
});

test('an old object is drawn where it was made, and a click selects it', async ({ page }) => {
  await drop(page, fixture('jvm/jdk17-leaks.jfr.gz'));
  const { timeNs, type, object } = (await query(page, 'allocations', { pixels: 10_000 })).rows.at(-1);
  await show(page, timeNs - 1000, timeNs + 1000);
  const [plot, strip] = [
    await canvas(page).boundingBox(),
    await page.getByText('Objects alive in heap 0').boundingBox(),
  ];
  await page.mouse.move(plot.x + plot.width / 2, strip.y + strip.height / 2);
  await expect(page.getByRole('tooltip')).toContainText(type);
  await page.mouse.down();
  await page.mouse.up();
  await expect(page).toHaveURL(new RegExp(`object=${object}`));
});

test('frames that were hidden can be shown again', async ({ page }) => {
  await drop(page, fixture('unreal/synthetic-game.utrace'));
  const [worst, showFrames] = [/^Worst/, 'Show frames'].map((name) => page.getByRole('button', { name }));
  await page.getByRole('combobox', { name: 'Frames' }).selectOption('Hide frames');
  await expect(worst).toBeHidden();
  await showFrames.click();
  await expect(worst).toBeVisible();
  await expect(showFrames).toBeHidden();
});

test('a very long name leaves the flows in view', async ({ page }) => {
  const flow = { name: 'job', cat: 'c', id: 7, pid: 1 };
  const from = [slice(1, 'post', 0, 10), { ...flow, ph: 's', tid: 1, ts: 5000 }];
  const to = [slice(2, 'run '.repeat(500), 60, 40), { ...flow, ph: 'f', bp: 'e', tid: 2, ts: 60_000 }];
  await drop(page, inline('flow.json', [thread(2, 'worker'), ...from, ...to]));
  await page.mouse.click(...(await pointOn(page, 'worker', 0, 0.8)));
  await expect(page.getByRole('region', { name: 'Flows in' })).toBeInViewport({ ratio: 1 });
});
