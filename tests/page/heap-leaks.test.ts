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
} from './heap-support.ts';
import { drop, expect, expectAccessible, fixture, test, untilState } from './support.ts';

test('two JVM dumps show the planted leak without a click', async ({ page }) => {
  await drop(page, HPROF_PAIR);
  await expect(selectedSuspect(page)).toContainText('20 more Leaks$InList under Leaks.LIST');
  await expect(chain(page)).toContainText(['static field', /Leaks\.LIST\[\d+\] → Leaks\$InList/]);
  await expect(historyBars(page)).toHaveText(['10', '30']);
  await expectAccessible(page);

  const report = await copiedBy(page, 'Copy report');
  expect(report).toMatch(/^20 more Leaks\$InList under Leaks\.LIST.*\nstatic field\n {2}Leaks\.LIST\[/);
  await button(page, 'List objects').click();
  await expect(page.getByText('30 rows')).toBeVisible();
  await rows(page, 'Objects').nth(2).click();
  const id = await rows(page, 'Objects').nth(2).locator('td').first().innerText();
  await expect(objectTitle(page)).toContainText(`Leaks$InList ${id.trim()}`);
  await expect(selectedSuspect(page)).toContainText('Leaks$InList');

  await openTab(page, 'Types');
  await expect(row(page, 'Growth by type', 'Leaks$InList').locator('td')).toContainText(['Leaks$InList', '30', '+20']);
  await expectAccessible(page);
});

test('two Node snapshots show each planted leak in one click, in the dark theme too', async ({ page }) => {
  await page.emulateMedia({ colorScheme: 'dark' });
  await drop(page, V8_PAIR);
  await expect(selectedSuspect(page)).toContainText('10 more MapLeak under App.cache');
  await expect(chain(page).last()).toContainText(/cache\["key\d"\] → MapLeak/);
  await suspects(page).filter({ hasText: '3 more ListenerLeak' }).click();
  await expect(chain(page)).toContainText(['app → App', 'bus → EventEmitter', 'subscriber → ListenerLeak']);
  await expectAccessible(page);
});

test('the picker compares any two heaps or none, and Back undoes it', async ({ page }) => {
  await drop(page, HPROF_PAIR);
  const inList = suspects(page).filter({ hasText: 'Leaks$InList' });
  await page.getByLabel('Compare with').selectOption('Nothing');
  await expect(inList).toContainText(/^30 Leaks\$InList retain .* held by Leaks\.LIST/);
  await page.getByLabel('Heap', { exact: true }).selectOption('0');
  await expect(inList).toContainText(/^10 Leaks\$InList retain/);
  await page.getByLabel('Compare with').selectOption('1');
  await expect(page.getByText('No chain holds more in heap 0 than in heap 1.')).toBeVisible();
  await expect(page).toHaveURL(/heap=0&base=1/);
  await page.goBack();
  await expect(inList).toContainText(/^10 Leaks\$InList retain/);
  await inList.click();
  await historyBars(page).last().click();
  await expect(selectedSuspect(page)).toContainText(/^30 Leaks\$InList retain/);
  await expectAccessible(page);
});

test('a link restores the suspect and its object, and arrow keys leave no trail', async ({ page, context }) => {
  await drop(page, V8_PAIR);
  await suspects(page).filter({ hasText: 'ClosureLeak' }).click();
  await expect(page).toHaveURL(/type=ClosureLeak&object=@\d+/);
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
  const dump = fixture('dotnet/coreclr-heap-round3.gcdump.gz');
  const tabs = page.getByRole('tab');
  /** Lowers the limit until a tab is gone. */
  let memoryBytes = 2_400_000;
  const openWithout = async (tab) => {
    do {
      memoryBytes = Math.round(memoryBytes * 0.92);
      await page.evaluate((bytes) => localStorage.setItem('tideroot.v1.memoryBytes', bytes), memoryBytes);
      await page.goto(site);
      await untilState(page, 'empty');
      await drop(page, dump);
    } while ((await tabs.allInnerTexts()).includes(tab));
  };

  await openWithout('Dominators');
  await expect(suspects(page).filter({ hasText: 'Leaks.StaticLeak' }).first()).toContainText('account for');
  await openTab(page, 'Types');
  await expect(page.getByRole('note')).toContainText([/retained sizes are missing/i]);
  await expect(chain(page).first()).toContainText('root');
  await expect(page.getByText('Retained', { exact: true })).toHaveCount(0);
  await expectAccessible(page);

  await openWithout('Leaks');
  await expect(tabs).toHaveText(['Types', 'Objects']);
  await expect(page.getByRole('note')).toContainText(['only types were kept']);
  await expect(rows(page, 'Types').first()).toContainText('System.Byte[]');
});
