// The first screen of a dump: what leaks, and which field holds it.
import { readFileSync } from 'node:fs';
import {
  button,
  chain,
  copiedBy,
  HPROF_PAIR,
  historyBars,
  objectTitle,
  openTab,
  row,
  rows,
  selectedSuspect,
  suspects,
  V8_PAIR,
  verdict,
} from './heap-support.ts';
import { drop, expect, expectAccessible, fixture, query, test, untilState } from './support.ts';

test('two JVM dumps show the planted leak without a click', async ({ page }) => {
  await drop(page, HPROF_PAIR);
  await expect(verdict(page)).toContainText(/^Grew .* third heap/);
  await expect(selectedSuspect(page)).toContainText(/Leaks\.LIST holds 30 InList.*20 more.*\d+%$/);
  await expect(selectedSuspect(page).getByRole('img')).toHaveAccessibleName(/^Heap 0: 10 objects.*Heap 1: 30 objects/);
  await expect(chain(page)).toContainText(['static field', /Leaks\.LIST\[\d+\] → Leaks\$InList/]);
  await expect(historyBars(page)).toHaveText(['10', '30']);
  await expectAccessible(page);

  const report = await copiedBy(page, 'Copy report');
  expect(report).toMatch(/^Tideroot leak report\nHeap 0: jdk17-before\.hprof\.gz.*\nHeap 1: jdk17-after/);
  expect(report).toMatch(
    /Leaks\.LIST holds 30 .*\n {2}in each heap: 10 .* → 30 .*\n {2}static field\n {4}Leaks\.LIST\[/,
  );
  await button(page, 'List objects').click();
  await expect(page.getByText('30 rows')).toBeVisible();
  await rows(page, 'Objects').nth(2).click();
  const id = await rows(page, 'Objects').nth(2).locator('td').first().innerText();
  await expect(objectTitle(page)).toContainText(`Leaks$InList ${id.trim()}`);
  await expect(selectedSuspect(page)).toContainText('InList');

  await openTab(page, 'Types');
  await expect(row(page, 'Growth by type', 'Leaks$InList').locator('td')).toContainText(['Leaks$InList', '30', '+20']);
  await expectAccessible(page);
});

test('two Node snapshots show each planted leak in one click, in the dark theme too', async ({ page }) => {
  await page.emulateMedia({ colorScheme: 'dark' });
  await drop(page, V8_PAIR);
  await suspects(page).filter({ hasText: 'MapLeak' }).click();
  await expect(selectedSuspect(page)).toContainText(/App\.cache holds \d+ MapLeak.*10 more/);
  await expect(chain(page).last()).toContainText(/cache\["key\d"\] → MapLeak/);
  await suspects(page).filter({ hasText: 'ListenerLeak' }).click();
  await expect(chain(page)).toContainText(['app → App', 'bus → EventEmitter', 'subscriber → ListenerLeak']);
  await expectAccessible(page);
});

test('the picker compares any two heaps or none, and Back undoes it', async ({ page }) => {
  await drop(page, HPROF_PAIR);
  const inList = suspects(page).filter({ hasText: 'Leaks.LIST holds' });
  await page.getByLabel('Compare with').selectOption('Nothing');
  await expect(inList).toContainText(/Leaks\.LIST holds 30 InList/);
  await expect(verdict(page)).toContainText(/^Unknown/);
  await page.getByLabel('Heap', { exact: true }).selectOption('0');
  await expect(inList).toContainText('holds 10 InList');
  await page.getByLabel('Compare with').selectOption('1');
  await expect(verdict(page)).toContainText(/^No leak/);
  await expect(page).toHaveURL(/heap=0&base=1/);
  await page.goBack();
  await expect(inList).toContainText('holds 10 InList');
  await expectAccessible(page);
});

test('a row stays selected in an earlier heap, and the chart leads back', async ({ page }) => {
  await drop(page, HPROF_PAIR);
  await suspects(page).filter({ hasText: 'OnClick' }).click();
  await historyBars(page).first().click();
  await expect(verdict(page)).toContainText(/^Unknown/);
  await expect(selectedSuspect(page)).toContainText('holds 2 OnClick');
  await historyBars(page).last().click();
  await expect(selectedSuspect(page)).toContainText(/holds 5 OnClick.*3 more/);
});

test('trivial rows are folded away until they are asked for', async ({ page }) => {
  await drop(page, V8_PAIR);
  const { total, folded } = await query(page, 'leaks');
  await expect(suspects(page)).toHaveCount(total);
  await page.getByRole('button', { name: `Show ${folded.rows} trivial row` }).click();
  await expect(suspects(page)).toHaveCount(total + folded.rows);
  await expectAccessible(page);
  await button(page, 'Hide the trivial rows').click();
  await expect(suspects(page)).toHaveCount(total);
});

test('a link restores the suspect and its object, and arrow keys leave no trail', async ({ page, context }) => {
  await drop(page, V8_PAIR);
  await suspects(page).nth(1).click();
  await expect(page).toHaveURL(/type=(Map|Closure)Leak&object=@\d+/);
  const steps = await page.evaluate(() => history.length);
  await page.keyboard.press('ArrowDown');
  await expect(page).toHaveURL(/type=ListenerLeak/);
  expect(await page.evaluate(() => history.length)).toBe(steps);

  const other = await context.newPage();
  await other.goto(page.url());
  await untilState(other, 'empty');
  await drop(other, V8_PAIR);
  await expect(selectedSuspect(other)).toContainText('ListenerLeak');
  await expect(objectTitle(other)).toHaveText(await objectTitle(page).textContent());
  await expectAccessible(other);
});

for (const [file, flag] of [
  ['jvm/art-handmade.hprof.gz', 'destroyed Activity'],
  ['v8/chromium-detached.heapsnapshot.gz', 'detached DOM node'],
]) {
  test(`a ${flag} is flagged and comes first`, async ({ page }) => {
    await drop(page, fixture(file));
    await expect(suspects(page).first()).toContainText(flag);
    await expect(chain(page).last()).toContainText(flag);
    await expectAccessible(page);
  });
}

test('a pasted ART log says what fills the table', async ({ page }) => {
  await page.evaluate(
    (text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData('text/plain', text);
      document.body.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
    },
    readFileSync(fixture('jvm/threadtime-interleaved.txt'), 'utf8'),
  );
  await untilState(page, 'ready');
  await expect(page.getByRole('tab')).toHaveText(['References']);
  await expect(page.getByRole('note', { name: 'Verdict' })).toContainText(
    /overflowed at 51,200 25,721 entries are only 356 java\.lang\.Class .* again and again/,
  );
  await expect(rows(page, 'References').nth(1).locator('td')).toHaveText(['double[] length 2', '25,258', '2']);
  await expect(rows(page, 'Newest entries')).toHaveCount(10);
  await expectAccessible(page);
  await button(page, 'Totals per type').click();
  await expect(rows(page, 'Totals per type').nth(1).locator('td')).toHaveText(['double[]', '25,258', '2']);
});

test('each step down at the memory limit is said, and leaves no dead tab', async ({ page, site }) => {
  test.slow();
  // One small heap needs more room to be read than to be indexed. Many together do not.
  const dumps = Array(8).fill(fixture('dotnet/coreclr-heap-round3.gcdump.gz'));
  const tabs = page.getByRole('tab');
  /** Lowers the limit until a tab is gone. */
  let memoryBytes = 6_500_000;
  const openWithout = async (tab) => {
    do {
      memoryBytes = Math.round(memoryBytes * 0.95);
      await page.evaluate((bytes) => localStorage.setItem('tideroot.v1.memoryBytes', bytes), memoryBytes);
      await page.goto(site);
      await untilState(page, 'empty');
      await drop(page, dumps);
    } while ((await tabs.allInnerTexts()).includes(tab));
  };

  await openWithout('Dominators');
  await expect(verdict(page)).toContainText('No leak');
  await page.getByLabel('Compare with').selectOption({ label: 'Nothing' });
  await expect(suspects(page).filter({ hasText: 'ChainNode' }).first()).toBeVisible();
  await openTab(page, 'Types');
  await expect(page.getByRole('note')).toContainText([/retained sizes are missing/i]);
  await button(page, 'All').click();
  await expect(chain(page).first()).toContainText('root');
  await expect(page.getByText('Retained', { exact: true })).toHaveCount(0);
  await expectAccessible(page);

  await openWithout('Leaks');
  await expect(tabs).toHaveText(['Types', 'Objects', 'SQL']);
  await expect(page.getByRole('note')).toContainText(['only types were kept']);
  await button(page, 'All').click();
  await expect(rows(page, 'Types').first()).toContainText('System.Byte[]');
});
