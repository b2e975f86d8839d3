// The core arrives in parts.
import { game, openGame, rows, tab } from './analysis-support.ts';
import { drop, expect, fixture, inline, query, test } from './support.ts';

const HEAP = fixture('jvm/jdk17-after.hprof.gz');
const NOT_DOWNLOADED = /A part of Tideroot could not be downloaded: /i;

/** Grows by the name of each later part that is asked for. */
function fetchedParts(page) {
  const names = [];
  page.context().on('request', (request) => names.push(...(/\/core\/(.+)-/.exec(request.url())?.slice(1) ?? [])));
  return names;
}

test('a JSON trace opens with the first part, and its other tabs then work offline', async ({ page }) => {
  const fetched = fetchedParts(page);
  // What is fetched ahead cannot help the first tabs.
  let allow: () => void;
  const allowed = new Promise<void>((resolve) => {
    allow = resolve;
  });
  await page.context().route('**/core/views-*', (route) => allowed.then(() => route.continue()));
  await drop(page, inline('game.json', game()));
  await expect(page.getByRole('tabpanel')).toContainText('Physics');
  await tab(page, 'Statistics').click();
  await expect(rows(page, 'Statistics').first()).toContainText('Frame');
  const [slice] = (await query(page, 'slices', { name: 'Physics', limit: 1 })).rows;
  await page.evaluate(({ startNs, endNs }) => window.tideroot.show({ fromNs: startNs, toNs: endNs }), slice);

  const arrived = page.context().waitForEvent('requestfinished', (request) => request.url().includes('/core/'));
  allow();
  await arrived;
  await page.context().setOffline(true);
  await tab(page, 'Flame graph').click();
  expect((await query(page, 'flame', {})).boxes.length).toBeGreaterThan(1);
  await expect(page.getByRole('alert')).toHaveCount(0);
  expect(fetched).toEqual(['views']);
});

test('a heap fetches its own parts, once for the life of the page', async ({ page }) => {
  await openGame(page);
  const fetched = fetchedParts(page);
  await drop(page, HEAP);
  await expect(page.getByRole('tabpanel')).toContainText('Leaks');
  expect(fetched.filter((name) => name !== 'views').sort()).toEqual(['heaps', 'jvm']);
  await page.context().setOffline(true);
  await drop(page, HEAP);
  await expect(page.getByRole('tabpanel')).toContainText('Leaks');
});

test('a part that a file needs and that does not arrive is named as the cause, and is fetched again', async ({
  page,
}) => {
  const failures = [
    [(route) => route.abort(), /the network is down/],
    [(route) => route.fulfill({ status: 404 }), /answered 404 .* reload the page/],
    [(route) => route.fulfill({ body: '<h1>Sign in</h1>' }), /sent something else/],
  ];
  for (const [answer, cause] of failures) {
    await page.context().route('**/core/*', answer);
    await drop(page, HEAP, 'error');
    await expect(page.getByRole('alert')).toContainText(NOT_DOWNLOADED);
    await expect(page.getByRole('alert')).toContainText(cause);
    await page.context().unrouteAll();
  }
  await page.getByRole('button', { name: 'Try again' }).click();
  await expect(page.getByRole('tabpanel')).toContainText('Leaks');
});

test('a tab whose part does not arrive says so, and the trace stays open', async ({ page }) => {
  await page.context().route('**/core/*', (route) => route.abort());
  await openGame(page);
  await tab(page, 'Flame graph').click();
  await expect(page.getByRole('alert')).toContainText(NOT_DOWNLOADED);
  await page.context().unrouteAll();
  await tab(page, 'Statistics').click();
  await expect(rows(page, 'Statistics').first()).toContainText('Frame');
  await tab(page, 'Flame graph').click();
  expect((await query(page, 'flame', {})).boxes.length).toBeGreaterThan(1);
  await expect(page.getByRole('alert')).toHaveCount(0);
});
