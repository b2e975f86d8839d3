// The Logs tab.
import { drop, expect, expectAccessible, fixture, test } from './support.ts';

test('the log follows the view, filters, and shows a chosen line whole', async ({ page }) => {
  await drop(page, fixture('perfetto/log.pftrace'));
  await page.getByRole('tab', { name: 'Logs' }).click();
  const tags = page.getByRole('grid', { name: 'Log' }).locator('tbody td:nth-child(4)');
  await expect(tags).toHaveText(['Cache', 'am_pss', 'Cache', 'Net']);

  await page.evaluate(() => window.tideroot.show({ fromNs: 3e6, toNs: 8e6 }));
  await expect(tags).toHaveText(['am_pss', 'Cache']);
  await page.getByLabel('Least level').selectOption('error');
  await page.getByRole('button', { name: 'Show them' }).click();
  await tags.filter({ hasText: 'Net' }).click();
  await expect(page.getByRole('region', { name: 'Chosen line' })).toContainText('at Client.get');
  await expectAccessible(page);

  // The click has brought the line's moment into view.
  await page.getByRole('button', { name: 'In view' }).click();
  await page.getByLabel('Least level').selectOption('verbose');
  await expect(tags.last()).toHaveText('Net');

  await page.getByRole('button', { name: 'Whole trace', exact: true }).click();
  await tags.first().click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Only the tag Cache' }).click();
  await expect(tags).toHaveText(['Cache', 'Cache']);
  await page.getByLabel('Filter by message or tag').fill('SLOW');
  await expect(tags).toHaveText(['Cache']);
});
