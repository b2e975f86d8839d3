// Each example opens on the fault that its program in examples/programs has.
import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { example, expect, query, test, untilState } from './support.ts';

const FIRST_SENTENCES = {
  'A slow click': /click.*averageRating \(ratings\.ts:4\)/,
  'A leaking service': /priceList holds 1,500 Cart.*repriceCart/,
  'A contended lock': /lock on Bank\$Ledger.*auditor held it/,
  'A frame spike': /Frame.*RebuildRoutes/,
  'Time and heaps': /Leaks\.Registry.*StaticLeak/,
};

test('every example opens in one click, on its answer', async ({ page }) => {
  await expect(page.locator('.examples strong')).toHaveText(Object.keys(FIRST_SENTENCES));
  for (const [name, sentence] of Object.entries(FIRST_SENTENCES)) {
    await page.getByRole('button', { name }).click();
    await untilState(page, 'ready');
    const first = page.locator('.finding, .suspects [role=option]').first();
    await expect(first).toContainText(sentence);
    await expect(first).toBeInViewport();
    expect(await page.evaluate(() => performance.getEntriesByName('tideroot:first-paint').length)).toBe(1);
    await page.getByRole('button', { name: 'Tideroot' }).click();
    await untilState(page, 'empty');
  }
});

test('a link to the example that has left the start page still opens', async ({ page, site }) => {
  await page.goto(`${site}#v=1&url=examples/mono-leaks-calls.mlpd.gz`);
  await untilState(page, 'ready');
  expect((await query(page, 'summary')).files).toMatchObject([{ name: 'mono-leaks-calls.mlpd.gz' }]);
});

test("the recorded examples hold no script of Node's, and no path of the machine that made them", () => {
  const names = readdirSync(example('')).filter((name) => !name.startsWith('mono-'));
  expect(names).toContain('orders-1.heapsnapshot.gz');
  for (const name of names) {
    const text = gunzipSync(readFileSync(example(name))).toString('latin1');
    expect(/use strict';|Copyright|\/(home|root|tmp|usr|Users)\/[\w.-]+\//.exec(text)?.[0], name).toBeUndefined();
  }
});
