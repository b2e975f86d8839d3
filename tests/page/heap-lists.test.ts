// Types, merged chains, dominators, roots, reference tables, strings and search.
import {
  button,
  chain,
  chooseType,
  noChain,
  objectPane,
  objectTitle,
  openTab,
  row,
  rows,
  table,
} from './heap-support.ts';
import { beforeAnswers, drop, expect, expectAccessible, fixture, query, test } from './support.ts';

test.beforeEach(({ page }) => drop(page, fixture('jvm/jdk17-after.hprof.gz')));

test('while a list is being replaced, a click means the row in sight and a key the list to come', async ({ page }) => {
  await openTab(page, 'Types');
  await chooseType(page, 'Leaks$InList');
  await expect(objectTitle(page)).toContainText('Leaks$InList');
  await page.getByLabel('Filter types').fill('Leaks$');
  await row(page, 'Types', 'Leaks$Node').waitFor();
  await beforeAnswers(page, async () => {
    await chooseType(page, 'Leaks$Node');
    await table(page, 'Objects').press('End');
  });
  await expect(objectTitle(page)).toContainText('Leaks$Node');
  const { total } = await query(page, 'objects', { type: 'Leaks$Node', limit: 0 });
  await expect(table(page, 'Objects').locator('[aria-selected=true]')).toHaveAttribute('aria-rowindex', `${total + 1}`);
});

test('a filter that hides the selected type selects one that it shows', async ({ page }) => {
  await openTab(page, 'Types');
  await chooseType(page, 'Leaks$InList');
  await rows(page, 'Objects').nth(1).click();
  await page.getByLabel('Filter types').fill('AllTypes');
  await expect(table(page, 'Types').locator('[aria-selected=true]')).toContainText('Leaks$AllTypes');
  await expect(objectTitle(page)).toContainText('Leaks$AllTypes');
});

test('types are grouped by package and by loader, and narrowed by how they are held', async ({ page }) => {
  await openTab(page, 'Types');
  await page.getByLabel('Group by').selectOption('package');
  await page.getByLabel('Filter types').fill('java.util.concurrent');
  await page.locator('td[title="java.util.concurrent"]').dblclick();
  await expect(row(page, 'Types', 'CopyOnWriteArrayList')).toBeVisible();
  await expect(rows(page, 'Types').filter({ hasNotText: 'java.util.concurrent.' })).toHaveCount(0);
  await expectAccessible(page);

  await page.getByLabel('Group by').selectOption('loader');
  await row(page, 'Types by loader', 'AppClassLoader').getByRole('button').click();
  await expect(row(page, 'Types', 'Leaks$InList')).toBeVisible();
  await page.getByLabel('How they are held').selectOption('soft');
  await expect(rows(page, 'Types')).toContainText(['Leaks$SoftOnly']);
  await expect(noChain(page)).toContainText('Only weak, soft or phantom');
  await button(page, 'Back to the groups').click();
  await expect(rows(page, 'Types by loader')).toContainText(['AppClassLoader']);
});

test('a thread leads to its frames, their locals and why each is alive', async ({ page }) => {
  await openTab(page, 'Threads');
  await page.getByLabel('Filter threads').fill('stack-holder');
  await expect(rows(page, 'Threads')).toContainText([/stack-holder.*Leaks\.park/]);
  await expect(row(page, 'Stack', 'Leaks$OnStack')).toHaveAttribute('aria-selected', 'true');
  await expect(chain(page).first()).toContainText('stack of thread stack-holder');
  await expectAccessible(page);
  await row(page, 'Stack', 'Leaks.holdOnStack').locator('.twisty').click();
  await expect(row(page, 'Stack', 'Leaks$OnStack')).toBeHidden();
  await row(page, 'Stack', 'the thread').click();
  await expect(objectTitle(page)).toContainText('java.lang.Thread');
});

test('merged chains count a type by what holds it, and lead to those objects', async ({ page }) => {
  await openTab(page, 'Types');
  await button(page, 'Own').click();
  await expect(rows(page, 'Types').filter({ hasNotText: 'Leaks' })).toHaveCount(0);
  await chooseType(page, 'Leaks$Node');
  await button(page, 'Merged chains').click();
  const top = rows(page, 'Merged chains').first();
  await expect(top).toContainText('13,300');
  await expect(row(page, 'Merged chains', 'DEEP_3000')).toContainText('3,000');
  await expectAccessible(page);
  await top.locator('.twisty').click();
  await expect(rows(page, 'Merged chains')).toHaveCount(1);
  await table(page, 'Merged chains').press('ArrowRight');
  await row(page, 'Merged chains', 'DEEP_3000').getByRole('button', { name: '3,000' }).click();
  await expect(page.getByText('3,000 rows')).toBeVisible();
  await expect(chain(page).nth(1)).toContainText('Leaks.DEEP_3000');
  await button(page, 'List all again').click();
  await expect(page.getByText('13,300 rows')).toBeVisible();
});

test('the dominator tree unfolds as a table and zooms as a picture', async ({ page }) => {
  await openTab(page, 'Dominators');
  const unfold = (text) => row(page, 'Dominators', text).locator('.twisty').click();
  await unfold('class Leaks');
  await unfold('LIST ArrayList');
  await unfold('elementData');
  await expect(row(page, 'Dominators', 'Leaks$InList')).toHaveAttribute('aria-level', '4');
  await expectAccessible(page);
  await unfold('LIST ArrayList');
  await expect(row(page, 'Dominators', 'Leaks$InList')).toBeHidden();
  await row(page, 'Dominators', 'BUS').click();
  await objectPane(page).getByRole('button', { name: '18 other objects' }).click();
  await expect(rows(page, 'Dominators')).toContainText(['listeners CopyOnWriteArrayList']);
  await page.goBack();
  await expect(row(page, 'Dominators', 'class Leaks')).toBeVisible();

  await button(page, 'Picture').click();
  const block = page.getByRole('treeitem', { name: /^Leaks\$InList × 30/ });
  const { width } = await page.getByRole('tree').boundingBox();
  const {
    rows: [{ retainedBytes }],
  } = await query(page, 'types', { type: 'Leaks$InList' });
  const [{ bytes }] = (await query(page, 'summary')).heaps;
  expect((await block.boundingBox()).width / width).toBeCloseTo(retainedBytes / bytes, 1);
  await block.dblclick();
  await expect(objectTitle(page)).toContainText('Leaks$InList');
  await expect.poll(async () => (await block.boundingBox()).width).toBe(width);
  await expectAccessible(page);
  await page.keyboard.press('ArrowDown');
  await expect(objectTitle(page)).toContainText('byte[]');
  await button(page, 'Whole heap').click();
  await expect.poll(async () => (await block.boundingBox()).width).toBeLessThan(width / 2);
});

test('roots by kind and rows of a reference table lead to their objects', async ({ page }) => {
  await openTab(page, 'Roots');
  await page.getByLabel('Kind of root').selectOption('jni-local');
  await expect(rows(page, 'Roots').filter({ hasNotText: 'JNI local' })).toHaveCount(0);
  await row(page, 'Roots', 'jni-local-holder').click();
  await expect(row(page, 'Objects', 'Leaks$LocalToken')).toBeVisible();
  await expectAccessible(page);

  await openTab(page, 'References');
  await expect(row(page, 'References', 'Leaks$Token').locator('td')).toHaveText(['Leaks$Token', '5', '2']);
  await row(page, 'References', 'Leaks$Token').click();
  await expect(rows(page, 'Objects')).toHaveCount(2);
  await expect(chain(page)).toContainText(['JNI global references', 'Leaks$Token']);
  await expectAccessible(page);
  await button(page, 'Totals per type').click();
  await expect(row(page, 'Totals per type', 'short[]').locator('td')).toHaveText(['short[]', '6', '5']);
});

test('search finds a type, an id and a string; duplicates and garbage are listed', async ({ page }) => {
  await page.keyboard.press('/');
  await page.keyboard.type('weakandfar');
  await expect(page.getByRole('tab', { selected: true })).toHaveText('Objects');
  await expect(objectTitle(page)).toContainText('Leaks$WeakAndFar 0xf04fe1c0');
  await expect(page).toHaveURL(/search=weakandfar/);
  const search = page.getByLabel('Search by type, id or string content');
  await search.fill('0xf05efcf0');
  await expect(rows(page, 'Objects')).toContainText(['Leaks$AllTypes']);
  await search.fill('f04fe1c0');
  await expect(rows(page, 'Objects')).toContainText(['Leaks$WeakAndFar']);
  await search.fill('stack-holder');
  await row(page, 'Objects', 'java.lang.String').click();
  await expect(objectPane(page).locator('pre')).toHaveText('stack-holder');
  await expectAccessible(page);
  await search.fill('no such thing');
  await expect(page.getByText('No object matches "no such thing".')).toBeVisible();
  await expect(objectPane(page)).toBeHidden();

  await openTab(page, 'Strings');
  await row(page, 'Duplicate strings', 'ANSI_X3.4-1968').click();
  await expect(rows(page, 'Objects')).toContainText(Array(4).fill('ANSI_X3.4-1968'));
  await expectAccessible(page);

  await button(page, 'About this heap').click();
  await expect(page.getByRole('dialog')).toContainText('Object layout');
  await expectAccessible(page);
  await page.locator('dt:text-is("Unreachable") + dd button').click();
  await expect(noChain(page)).toContainText('No root reaches it');
});
