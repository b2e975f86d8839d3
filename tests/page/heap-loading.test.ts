// What a heap shows before it is ready.
import { readFileSync } from 'node:fs';
import { HPROF_PAIR, objectTitle, row, rows, table, verdict } from './heap-support.ts';
import { expect, expectAccessible, serve, test, untilState } from './support.ts';

/** Opens two dumps, the second of which lacks its last bytes until `whileWaiting` is over. */
async function openSlowly(page, site, whileWaiting) {
  const [first, second] = HPROF_PAIR.map((path) => readFileSync(path));
  let finish = () => undefined;
  const server = await serve((request, response) => {
    const dump = request.url === '/first.hprof' ? first : second;
    response.writeHead(200, { 'access-control-allow-origin': '*', 'content-length': dump.length });
    if (dump === first) return response.end(first);
    response.write(second.subarray(0, -100));
    finish = () => response.end(second.subarray(-100));
  });
  try {
    await page.goto(`${site}#url=${server.url}first.hprof&url=${server.url}second.hprof`);
    await expect(page.getByText('Types of first.hprof')).toBeVisible();
    await expect(rows(page, 'Types').first()).toContainText('byte[]');
    await whileWaiting();
    await untilState(page, 'loading');
    finish();
    await untilState(page, 'ready');
  } finally {
    server.close();
  }
}

test('types are listed while loading goes on, and then give way to the verdict', async ({ page, site }) => {
  await openSlowly(page, site, async () => {
    await expect(table(page, 'Types')).not.toContainText('Retained');
    await expectAccessible(page);
  });
  await expect(verdict(page)).toContainText('Grew');
});

test('a type that is chosen while loading stays chosen, and its figures fill in', async ({ page, site }) => {
  await openSlowly(page, site, async () => {
    await page.getByLabel('Filter types').fill('InList');
    await expect(rows(page, 'Types')).toHaveText([/InList\s*10/]);
    await row(page, 'Types', 'InList').click();
  });
  await expect(table(page, 'Types')).toContainText('Retained');
  await expect(rows(page, 'Types')).toHaveText([/InList\s*30/]);
  await expect(objectTitle(page)).toContainText('InList');
});
