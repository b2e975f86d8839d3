// From what stands out to its cause, and on to the thread that is to blame.
import { drop, example, expect, expectAccessible, inline, query, test } from './support.ts';
import {
  canvas,
  colorAt,
  expectView,
  fact,
  MS,
  selectedName,
  show,
  slice,
  thread,
  track,
  trackNames,
} from './timeline-support.ts';

test.use({ permissions: ['clipboard-read', 'clipboard-write'] });

const openTab = (page) => page.getByRole('tab', { selected: true });
const findings = (page) => page.getByRole('tabpanel', { name: 'Findings' }).getByRole('listitem');
const part = (page, name) => page.getByRole('region', { name, exact: true });
const copied = (page) => page.evaluate(() => navigator.clipboard.readText());

/** Frames of 6 ms, and one in which the AI takes 70 ms more. */
function game() {
  const frames = Array.from({ length: 40 }, (_, n) => {
    const [start, spike] = [100 * n, n === 25 ? 70 : 0];
    const usual = [
      slice(1, 'Frame', start, 6 + spike),
      slice(1, 'Draw', start + 1, 2),
      slice(1, 'AI', start + 3, 2 + spike),
    ];
    return spike ? [...usual, slice(1, 'RebuildRoutes', start + 4, spike)] : usual;
  });
  return inline('game.json', [thread(1, 'main'), ...frames.flat()]);
}

test('a spike opens on its finding, which leads to its cause and back', async ({ page }) => {
  await drop(page, game());
  await expect(findings(page).first()).toContainText(/76 ms.*RebuildRoutes/);
  await expectAccessible(page);
  await expect(page.getByRole('button', { name: 'Worst 76 ms' })).toBeVisible();
  const [first] = (await query(page, 'findings')).rows;
  await page.getByRole('button', { name: 'Copy the findings' }).click();
  await expect.poll(() => copied(page)).toContain(`Findings in game.json\n\n1. ${first.sentence}`);

  await findings(page).first().click();
  await expect(selectedName(page)).toHaveText('Frame');
  await expectView(page, 2495.4, 2580.6);
  await expect(part(page, 'Length')).toContainText(/This one\s*76 ms\s*Median of 39 peers/);
  await expect(part(page, 'Causes').getByRole('row').nth(1)).toHaveText(/^RebuildRoutes\s*70 ms–\+70 ms$/);
  const inTrees = part(page, 'Call tree').getByRole('row', { name: /RebuildRoutes/ });
  await expect(inTrees.getByRole('cell')).toHaveText([/RebuildRoutes\s*70 ms/, '–', '+70 ms']);
  await expect(part(page, 'Call tree').getByRole('row', { name: /AI/ }).getByRole('cell')).toHaveText([
    /72 ms/,
    /AI\s*2 ms/,
    '+70 ms',
  ]);
  await page.getByRole('button', { name: 'Copy the sentence' }).click();
  await expect.poll(() => copied(page)).toBe((await query(page, 'why', { slice: first.place.slice })).sentence);
  await page.emulateMedia({ colorScheme: 'dark' });
  await expectAccessible(page);

  await part(page, 'Causes').getByRole('button', { name: 'RebuildRoutes' }).click();
  await expect(selectedName(page)).toHaveText('RebuildRoutes');
  await page.goBack();
  await expect(selectedName(page)).toHaveText('Frame');
  await page.goBack();
  await expect(openTab(page)).toHaveText('Findings');
});

test('a steady trace says that nothing stands out', async ({ page }) => {
  const ticks = Array.from({ length: 50 }, (_, n) => slice(1, 'tick', 10 * n, 5));
  await drop(page, inline('steady.json', [thread(1, 'main'), ...ticks]));
  await expect(page.getByRole('tabpanel', { name: 'Findings' })).toContainText(/nothing stands out/i);
  await expect(findings(page)).toHaveCount(0);
});

/** In the eleventh `frame`, ui sleeps until decoder wakes it, which in turn has slept until reader did. */
function chainOfWaits() {
  const names = { 100: 'ui', 101: 'decoder', 102: 'reader' };
  const lines = [];
  const log = (tid, ms, event) =>
    lines.push([ms, `${names[tid]}-${tid} (100) [00${tid - 100}] .... ${(10 + ms / 1000).toFixed(6)}: ${event}`]);
  const change = (from, state, to) =>
    `sched_switch: prev_comm=${names[from] ?? 'idle'} prev_pid=${from} prev_prio=120 prev_state=${state} ==> next_comm=${names[to] ?? 'idle'} next_pid=${to} next_prio=120`;
  const runs = (tid, from, to) => {
    log(tid, from, change(0, 'R', tid));
    log(tid, to, change(tid, 'S', 0));
  };
  const span = (tid, name, from, to) => {
    log(tid, from, `tracing_mark_write: B|100|${name}`);
    log(tid, to, 'tracing_mark_write: E|100');
  };
  const wakes = (tid, ms, woken) =>
    log(tid, ms, `sched_waking: comm=${names[woken]} pid=${woken} prio=120 target_cpu=000`);
  runs(100, 0, 52);
  runs(100, 92, 100);
  for (let n = 0; n < 10; n++) span(100, 'frame', 1 + 5 * n, 5 + 5 * n);
  span(100, 'frame', 51, 95);
  runs(101, 50, 55);
  runs(101, 86, 94);
  span(101, 'decode', 53, 93);
  wakes(101, 90, 100);
  runs(102, 50, 88);
  span(102, 'read', 56, 87);
  wakes(102, 85, 101);
  return inline(
    'waits.txt',
    `# tracer: nop\n${lines
      .sort(([a], [b]) => a - b)
      .map(([, line]) => line)
      .join('\n')}\n`,
  );
}

test('a wait leads from waker to waker, and a strip shows each state', async ({ page }) => {
  await drop(page, chainOfWaits());
  await findings(page).first().click();
  await expect(part(page, 'Its thread')).toContainText(/Running 4 ms\s*Runnable 2 ms\s*Sleeping 38 ms/);
  await part(page, 'Waits').getByRole('button', { name: 'decoder, in decode' }).click();
  await expect(selectedName(page)).toHaveText('decode');
  await part(page, 'Waits').getByRole('button', { name: 'reader, in read' }).click();
  await expect(selectedName(page)).toHaveText('read');
  await page.goBack();
  await expect(selectedName(page)).toHaveText('decode');

  await show(page, 0, 100 * MS);
  const [plot, ui] = [await canvas(page).boundingBox(), await track(page, 'ui').boundingBox()];
  const onStrip = (ms): [number, number] => [plot.x + (plot.width * ms) / 100, ui.y + 6];
  const colors = await Promise.all([20, 70, 91].map((ms) => colorAt(page, onStrip(ms))));
  expect(colors).toEqual(['#2f9463', '#d5dbe0', '#e3b341']);
  await page.mouse.click(...onStrip(70));
  await expect(page.getByRole('tooltip')).toContainText('38 ms Sleeping');
  await expect(selectedName(page)).toHaveText('Sleeping: ui');
  await expect(part(page, 'Threads involved')).toContainText(/woken by decoder, in decode/);
  await expectAccessible(page);
  await page.keyboard.press('.');
  await expect(fact(page, 'State')).toHaveText('Awake, and waiting for a CPU');
  await part(page, 'Threads involved').getByRole('button', { name: 'decoder, in decode' }).click();
  await expect(selectedName(page)).toHaveText('decode');
  await expect(page).not.toHaveURL(/area=/);

  await page.getByRole('button', { name: 'More of the timeline' }).click();
  await page.getByRole('menuitem', { name: 'Hide thread states' }).click();
  await expect(track(page, 'ui')).toHaveCSS('height', '23px');
});

test("a web page opens on its renderer, with its screenshots and a slow click's function", async ({ page }) => {
  await drop(page, [example('shop.json.gz'), example('shop.min.js.map.gz')]);
  await expect(page.locator('.group-name').first()).toContainText('http');
  await expect(trackNames(page).filter({ hasText: 'CrRendererMain' }).first()).toBeInViewport();
  await findings(page).first().click();
  await expect(part(page, 'Causes').getByRole('row').nth(1)).toContainText('averageRating');
  await expect(part(page, 'Phases').getByRole('listitem')).toHaveCount(3);

  const [plot, strip] = [await canvas(page).boundingBox(), await page.getByText('Screenshots').boundingBox()];
  await page.mouse.move(plot.x + plot.width / 2, strip.y);
  await expect(page.getByRole('tooltip')).toContainText('Screenshot at');
  await expect
    .poll(async () => (await page.getByRole('img', { name: 'Screenshot' }).boundingBox())?.height)
    .toBeGreaterThan(100);
  await page.getByRole('button', { name: 'Hide screenshots' }).click();
  await expect(page.getByText('Screenshots')).toBeHidden();
});

test('a contended lock opens on its finding, and a heap still on its leaks', async ({ page }) => {
  await drop(page, example('bank.jfr.gz'));
  await expect(findings(page).first()).toContainText('Ledger');
  await findings(page).first().getByRole('button', { name: 'Flame graph' }).click();
  await expect(openTab(page)).toHaveText('Flame graph');
  await drop(page, example('mono-leaks-calls.mlpd.gz'));
  await expect(openTab(page)).toHaveText('Leaks');
});
