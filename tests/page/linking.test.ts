// From the timeline to a heap, and back.
import {
  button,
  chain,
  historyBars,
  objectPane,
  objectTitle,
  openTab,
  row,
  rows,
  selectedSuspect,
  suspects,
  table,
} from './heap-support.ts';
import { drop, example, expect, expectAccessible, fixture, query, test } from './support.ts';
import { canvas, drag, selectedName, show, track } from './timeline-support.ts';

const marker = (page, heap) => button(page, `Heap ${heap}`);
const allocationStack = (page) => page.getByRole('list', { name: 'Allocation stack' });

/** The point on the strip of objects that lies `share` of the way across the view. */
async function pointOnObjects(page, share): Promise<[number, number]> {
  const [plot, name] = [await canvas(page).boundingBox(), await page.getByText(/^Objects alive in heap/).boundingBox()];
  return [plot.x + plot.width * share, name.y + name.height / 2];
}

test('in the example, a heap marker leads to a type, an object and its chain', async ({ page }) => {
  await drop(page, example('mono-leaks-calls.mlpd.gz'));
  await expect(selectedSuspect(page)).toContainText(/Leaks\.Registry”? holds 300 .*StaticLeak.*200 more/);
  await marker(page, 1).click();
  await expect(page.getByLabel('Heap', { exact: true })).toHaveValue('1');
  await expect(page.getByRole('tab', { selected: true })).toHaveText('Leaks');
  await openTab(page, 'Roots');
  await marker(page, 2).click();
  await expect(page.getByRole('tab', { selected: true })).toHaveText('Types');
  await row(page, 'Types', /^Leaks\.StaticLeak300/).click();
  await expect(rows(page, 'Objects').nth(3)).toBeVisible();
  await expect(page.getByText('300 rows')).toBeVisible();
  await rows(page, 'Objects').nth(3).click();
  const id = await rows(page, 'Objects').nth(3).locator('td').first().innerText();
  await expect(chain(page)).toContainText(['static of Leaks.Registry', `Leaks.StaticLeak ${id.trim()}`]);
  await expect(historyBars(page)).toHaveText(['100', '200', '300', '300']);
  await expectAccessible(page);

  await chain(page)
    .getByRole('button', { name: /^registered since/ })
    .click();
  await expect(track(page, 'Root ranges')).toBeInViewport();
  await openTab(page, 'Selection');
  await expect(selectedName(page)).toContainText('static of Leaks.Registry');
});

test('an old object of a flight recording leads to its stack, its static field and its thread', async ({ page }) => {
  await drop(page, fixture('jvm/jdk17-leaks.jfr.gz'));
  await expect(selectedSuspect(page)).toContainText(/Leaks\.LIST holds \d+ InList/);
  await expect(objectPane(page)).toContainText('A sampled byte[] under it was allocated');
  const { timeNs } = (await query(page, 'chain', { object: '0xffd98860' })).allocation;
  await show(page, timeNs - 500, timeNs + 500);
  await page.mouse.click(...(await pointOnObjects(page, 0.5)));
  await expect(objectTitle(page)).toContainText('byte[]');
  await expect(chain(page)).toContainText(['static field', 'Leaks.RING', 'byte[] 0xffd98860']);
  await expect(allocationStack(page)).toContainText('Leaks.plant');
  await expect(page.getByRole('note')).toContainText(['samples']);
  await expect(page.getByRole('tabpanel')).not.toContainText(/Retained|retains/);
  await expect(page.getByRole('tab', { name: 'Dominators' })).toBeHidden();
  await expectAccessible(page);

  await show(page, 4e9, 5e9);
  await objectPane(page)
    .getByRole('button', { name: /^at .* on main$/ })
    .click();
  await expect(page.locator('.markers .mark')).toHaveCount(1);
  await expect(track(page, 'main').first()).toBeInViewport();
});

test('a dragged range leads to the objects made in it that survive, and their root', async ({ page }) => {
  await drop(page, example('mono-leaks-alloc-sample.mlpd.gz'));
  const { heaps } = await query(page, 'summary');
  await show(page, heaps[0].timeNs, heaps[1].timeNs);
  await drag(page, await pointOnObjects(page, 0.01), await pointOnObjects(page, 0.9));
  await expect(selectedSuspect(page)).toContainText(/Leaks\.Registry”? holds 100 .*StaticLeak made in this range/);
  await expect(chain(page).first()).toContainText('static of Leaks.Registry');
  await expect(objectPane(page).getByRole('heading', { name: /^Allocated/ })).toContainText('on plant-2');
  await expect(allocationStack(page)).toContainText('PlantRound');
  await button(page, 'List objects').click();
  await expect(page.getByText('100 rows')).toBeVisible();
  await expectAccessible(page);

  await page.getByLabel('Heap', { exact: true }).selectOption('0');
  await button(page, 'Look in heap 3').click();
  await expect(selectedSuspect(page)).toContainText(/100 .*StaticLeak made in this range/);
  await button(page, 'Clear the range').click();
  await expect(suspects(page).first()).toContainText(/StaticLeak.*200 more/);
});

test('comparing two markers and selecting a range replace each other', async ({ page }) => {
  await drop(page, example('mono-leaks-alloc-sample.mlpd.gz'));
  const heading = (name) => page.getByRole('heading', { name });
  const selectAll = async () => drag(page, await pointOnObjects(page, 0.01), await pointOnObjects(page, 0.99));
  const { heaps } = await query(page, 'summary');
  await show(page, heaps[0].timeNs - 1e8, heaps[2].timeNs + 1e8);
  await selectAll();
  await expect(heading('Still alive')).toBeVisible();
  await marker(page, 0).click();
  await marker(page, 2).click({ modifiers: ['Shift'] });
  await expect(heading('Growth since heap 0')).toBeVisible();
  await selectAll();
  await expect(heading('Still alive')).toBeVisible();

  await button(page, 'Clear the range').click();
  await openTab(page, 'Types');
  await button(page, 'Growth').click();
  const { width } = await table(page, 'Growth by type').getByRole('columnheader').first().boundingBox();
  expect(width).toBeGreaterThan(200);
});

test('a selected thread narrows the survivors to those that it made', async ({ page }) => {
  await drop(page, example('mono-leaks-alloc-sample.mlpd.gz'));
  const allocated = objectPane(page).getByRole('heading', { name: /^Allocated/ });
  await expect(allocated).toContainText(/on plant-[23]/);
  await page.getByLabel('Filter tracks').fill('Main');
  await page.locator('.track-name').filter({ hasText: /^Main/ }).first().click();
  await expect(page.getByText(/^made from .* on the selected threads/)).toBeVisible();
  await expect(allocated).toContainText('on Main');
  await expect(suspects(page).filter({ hasText: /holds \d+ .*StaticLeak / })).toHaveCount(0);
});

test('two markers of a .NET trace lead to the chain that grew between them', async ({ page }) => {
  await drop(page, fixture('dotnet/coreclr-timeline-3dumps.nettrace.gz'));
  await openTab(page, 'Types');
  await marker(page, 1).click();
  await marker(page, 2).click({ modifiers: ['Shift'] });
  await expect(page.getByRole('heading', { name: 'Growth since heap 1' })).toBeVisible();
  await expect(selectedSuspect(page)).toContainText(/Items”? holds 300 .*StaticLeak.*100 more/);
  await expect(chain(page)).toContainText(['Items', 'Leaks.StaticLeak']);
  await expect(historyBars(page)).toHaveText(['100', '200', '300']);
  await expectAccessible(page);
});
