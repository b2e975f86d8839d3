// Why one object is alive, what else holds it, and what it holds.
import {
  button,
  chain,
  chooseType,
  copiedBy,
  holders,
  noChain,
  objectPane,
  objectTitle,
  openTab,
  row,
  rows,
  table,
} from './heap-support.ts';
import { drop, expect, expectAccessible, fixture, test } from './support.ts';

test.beforeEach(async ({ page }) => {
  await drop(page, fixture('jvm/jdk17-after.hprof.gz'));
  await openTab(page, 'Types');
});

test('collections and runs fold, unfold, and are copied as text', async ({ page }) => {
  await chooseType(page, 'Leaks$InList');
  const steps = page.getByRole('list', { name: 'Steps' }).getByRole('listitem');
  await button(page, 'in ArrayList').click();
  await expect(steps).toContainText(['LIST → ArrayList', 'elementData → Object[]', '] → Leaks$InList']);
  await expectAccessible(page);
  await button(page, 'in ArrayList').click();
  await expect(steps).toHaveCount(0);
  expect(await copiedBy(page, 'Copy as text')).toMatch(/^static field\n {2}Leaks\.LIST\[\d+\] → Leaks\$InList 0x/);

  await chooseType(page, 'Leaks$Node');
  await rows(page, 'Objects').first().waitFor();
  await table(page, 'Objects').press('End');
  const run = chain(page).filter({ hasText: 'next ×' });
  await expect(run).toContainText(/next × [\d,]+ → Leaks\$Node/);
  await run.getByRole('button', { name: /steps$/ }).click();
  await expect(steps.first()).toContainText('Steps 1 to 50 of');
  await button(page, 'Last').click();
  await expect(steps.first()).toContainText(/to ([\d,]+) of \1/);
  await expect(steps.last()).toContainText(await run.getByRole('link').first().textContent());
});

test('all holders are shown at once, and stay through a visit to another tab', async ({ page }) => {
  await chooseType(page, 'Leaks$TwoPaths');
  await button(page, 'What else holds it?').click();
  await expect(objectPane(page)).toContainText('It has 2 holders');
  await expect(holders(page)).toContainText([
    /1\. Leaks\$Hop\.to.*Leaks\.SHORT_WAY/,
    /2\. Leaks\$Hop\.to.*Leaks\.LONG_WAY/,
  ]);
  await expectAccessible(page);
  expect(await copiedBy(page, 'Copy as text')).toMatch(
    /^Leaks\$TwoPaths 0x.*\n\n1\. Leaks\$Hop\.to\n {2}static field/s,
  );
  await openTab(page, 'Roots');
  await openTab(page, 'Types');
  await expect(holders(page)).toHaveCount(2);

  await chooseType(page, 'Leaks$InList');
  await expect(chain(page).nth(1)).toContainText('Leaks.LIST');
  await button(page, 'What else holds it?').click();
  await expect(objectPane(page)).toContainText('Nothing else holds it');
  await button(page, 'in ArrayList').click();
  await expect(page.getByRole('list', { name: 'Steps' })).toContainText('elementData → Object[]');
  await button(page, 'Shortest chain').click();
  await expect(chain(page).nth(1)).toContainText('Leaks.LIST');
});

test('a missing chain is explained, weak references are followed on request, and a stack names its frame', async ({
  page,
}) => {
  await chooseType(page, 'Leaks$SoftOnly');
  await expect(noChain(page)).toContainText('Only weak, soft or phantom references reach it');
  await expectAccessible(page);
  await page.getByLabel('Follow weak references').check();
  await expect(chain(page).last()).toContainText(/referent → Leaks\$SoftOnly \w+ soft/);

  await chooseType(page, 'Leaks$OnStack');
  await expect(chain(page).first()).toContainText(/stack of thread stack-holder.*Leaks\.holdOnStack/);
  await page.getByRole('button', { name: /^All \d+ frames/ }).click();
  await expect(chain(page).first()).toContainText('java.lang.Thread.run');
});

test('the inspector shows values and follows references both ways, back and forward', async ({ page }) => {
  await chooseType(page, 'Leaks$AllTypes');
  await expect(row(page, 'Contents', 'über𝒜').locator('td')).toContainText(['über𝒜', '7']);
  await expect(row(page, 'Contents', '72623859790382856')).toBeVisible();

  await chooseType(page, 'Leaks$InList');
  await row(page, 'Contents', 'length 100,001').getByRole('link').click();
  await expect(objectTitle(page)).toContainText('byte[]');
  await expect(objectPane(page).getByText('100,001 rows')).toBeVisible();
  await table(page, 'Contents').press('End');
  await expect(rows(page, 'Contents').last().locator('td')).toContainText(['[100000]', '0']);

  await button(page, 'Referrers').click();
  await expect(rows(page, 'Referrers')).toContainText([/data\s*Leaks\$InList.*on the chain/]);
  await expectAccessible(page);
  await button(page, 'Previous object').click();
  await expect(objectTitle(page)).toContainText('Leaks$InList');
  await button(page, 'Next object').click();
  await expect(objectTitle(page)).toContainText('byte[]');
  await expect(rows(page, 'Referrers')).toContainText(['Leaks$InList']);
  await table(page, 'Referrers').press('ArrowDown');
  await table(page, 'Referrers').press('Enter');
  await expect(objectTitle(page)).toContainText('Leaks$InList');
  await expect(button(page, 'Next object')).toBeDisabled();
});
