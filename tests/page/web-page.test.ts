import { drop, expect, expectAccessible, fixture, query, test } from './support.ts';

test('the Page tab gives the vitals and lists, and each leads to its place', async ({ page }) => {
  await drop(page, [fixture('chrome/shop.json')]);
  await page.getByRole('tab', { name: 'Page' }).click();
  const vitals = page.getByRole('list', { name: 'Web vitals' });
  await expect(vitals).toContainText('LCP 1.82 s good');
  await expect(vitals).toContainText('CLS 0.187 needs work');
  await expectAccessible(page);

  await vitals.getByRole('button', { name: /^INP 1.43 s poor/ }).click();
  await expect(page.getByRole('row', { selected: true })).toContainText('1.43 s');

  await page.getByRole('button', { name: 'Requests 3' }).click();
  await page.getByRole('searchbox', { name: 'Filter', exact: true }).fill('broken');
  await page.getByRole('row', { name: /failed/ }).dblclick();
  await expect(page.getByRole('tab', { name: 'Selection' })).toHaveAttribute('aria-selected', 'true');
  await expect(page.getByRole('tabpanel')).toContainText('/broken');
  expect((await query(page, 'filmstrip')).strips[0].timesNs).toHaveLength(2);
});
