import { readFileSync, writeFileSync } from 'node:fs';
import { writeChromeJson } from '../../benches/inputs/chrome-json.ts';
import { drop, expect, expectAccessible, fixture, inline, query, serve, slice, test, untilState } from './support.ts';

const GAME = inline('game.json', [slice('Frame', 0, 16000), slice('Physics', 1000, 4000)]);

/** Sends the start of a trace and then nothing, so that its load never ends. */
const stalling = () =>
  serve((_, response) => {
    response.writeHead(200, { 'access-control-allow-origin': '*', 'content-length': 1e7 });
    response.write(`[${Array.from({ length: 60_000 }, (_, n) => JSON.stringify(slice('Early', n * 10, 5)))}`);
  });

test('the start page and its dialogs are accessible in both themes', async ({ page }) => {
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    await expectAccessible(page);
    await page.keyboard.press('?');
    await expect(page.getByRole('dialog')).toContainText('Open files');
    await expectAccessible(page);
    await page.keyboard.press('Escape');
  }
});

test('every example opens in one click', async ({ page }) => {
  const examples = page.locator('.examples button');
  expect(await examples.count()).toBeGreaterThan(1);
  for (const example of await examples.all()) {
    await example.click();
    await untilState(page, 'ready');
    expect(await page.evaluate(() => performance.getEntriesByName('tideroot:first-paint').length)).toBe(1);
    await page.goBack();
    await untilState(page, 'empty');
  }
});

test('a real drop opens the file', async ({ page }) => {
  await page.evaluate((text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], 'dropped.json'));
    document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
  }, String(GAME.buffer));
  await untilState(page, 'ready');
  await expect(page).toHaveTitle('dropped.json – Tideroot');
});

test('a bad file says why, and the next drop works', async ({ page }) => {
  await drop(page, inline('notes.txt', 'a shopping list'), 'error');
  await expect(page.getByRole('alert')).toContainText('notes.txt: this is not a recording');
  await expectAccessible(page);
  await drop(page, inline('nothing.json', ''), 'error');
  await expect(page.getByRole('alert')).toContainText('empty');
  await drop(page, GAME);
  expect((await query(page, 'summary')).timeline.threadSlices).toBe(2);
});

test('a file that is cut short shows what it has and says so', async ({ page }) => {
  await drop(page, inline('cut.json', GAME.buffer.subarray(0, -10)));
  expect((await query(page, 'summary')).timeline.threadSlices).toBe(1);
  await expect(page.locator('.banner')).toContainText('byte');
  await page.getByRole('button', { name: '1 warning' }).click();
  await expectAccessible(page);
});

test('slices are drawn while loading, which can be cancelled', async ({ page, site }) => {
  const server = await stalling();
  await page.goto(`${site}#url=${server.url}slow.json`);
  await page.waitForFunction(() => performance.getEntriesByName('tideroot:first-paint').length > 0);
  await untilState(page, 'loading');
  await expect(page.locator('.loading')).toContainText(/Downloading [1-4]\d%/);
  await page.getByRole('button', { name: 'Cancel' }).click();
  await untilState(page, 'empty');
  await expect.poll(() => page.workers().length).toBe(0);
  server.close();
});

test('a second drop cancels the first load', async ({ page, site }) => {
  const server = await stalling();
  await page.goto(`${site}#url=${server.url}slow.json`);
  await untilState(page, 'loading');
  await drop(page, GAME);
  expect((await query(page, 'summary')).files.map(({ name }) => name)).toEqual(['game.json']);
  await expect.poll(() => page.workers().length).toBe(1);
  server.close();
});

for (const [how, death] of Object.entries({ throws: 'throw new Error("broken")', 'ends silently': 'close()' })) {
  test(`a worker that ${how} is reported, and the next file opens`, async ({ page }) => {
    await drop(page, GAME);
    await page.workers()[0].evaluate(`setTimeout(() => { ${death} }, 50)`);
    await untilState(page, 'error');
    await expect(page.getByRole('alert')).toContainText('stopped unexpectedly');
    await drop(page, GAME);
  });
}

test('twenty files in turn leave one worker and no growth', async ({ page }) => {
  test.slow();
  const file = test.info().outputPath('game.json');
  writeChromeJson(file, 20_000);
  const devtools = await page.context().newCDPSession(page);
  const countAfterOpening = async () => {
    await drop(page, file);
    // The panels fill after the timeline, and the histogram last.
    await expect(page.locator('.durations[aria-busy=false] .percentiles')).toBeVisible();
    await devtools.send('HeapProfiler.collectGarbage');
    return devtools.send('Memory.getDOMCounters');
  };
  const first = await countAfterOpening();
  for (let opened = 1; opened < 19; opened++) await countAfterOpening();
  // The browser holds on to a closed workspace for a few rounds. A leak only grows with each further one.
  await expect(async () => {
    const last = await countAfterOpening();
    expect(last.nodes).toBeLessThan(first.nodes * 1.5);
    expect(last.jsEventListeners).toBeLessThan(first.jsEventListeners + 15);
  }).toPass({ intervals: [0], timeout: 90_000 });
  await expect.poll(() => page.workers().length).toBe(1);
});

test('at the memory budget the page keeps what it has and offers the later part', async ({ page }) => {
  test.slow();
  await page.evaluate(() => localStorage.setItem('tideroot.v1.memoryBytes', String(8 << 20)));
  await page.reload();
  await untilState(page, 'empty');
  const file = test.info().outputPath('big.json');
  writeFileSync(file, JSON.stringify(Array.from({ length: 200_000 }, (_, n) => slice(`slice ${n}`, n * 20, 10))));
  await drop(page, file);
  await expect(page.locator('.banner')).toContainText('memory budget');
  const { total } = await query(page, 'slices');
  await page.getByRole('button', { name: /Open the part after/ }).click();
  await expect(page.locator('.banner')).toContainText('later part');
  expect((await query(page, 'slices')).rows[0].name).toBe(`slice ${total - 1}`);
});

test('markup in names stays text', async ({ page }) => {
  const name = '<img src=x onerror="document.title=1"></script>';
  await drop(page, inline('<b>bold.json', [slice(name, 0, 10), slice('=1+1', 20, 5)]));
  await expect(page.getByRole('gridcell', { name })).toBeVisible();
  await expect(page.locator('main img, b')).toHaveCount(0);
  const download = page.waitForEvent('download');
  await page
    .getByRole('button', { name: /^Save .* as CSV/ })
    .first()
    .click();
  expect(readFileSync(await (await download).path(), 'utf8')).toContain("\r\n'=1+1,");
});

test('opening a local file makes no request beyond our own files', async ({ page, site }) => {
  const requests = [];
  page.context().on('request', (request) => requests.push(request.url()));
  await page.reload();
  await untilState(page, 'empty');
  await drop(page, [fixture('jvm/art-handmade.hprof.gz'), fixture('chrome/flows.json')]);
  const own = (url) => url === site || url.startsWith(`${site}assets/`) || url.startsWith('blob:');
  expect(requests.filter((url) => url.endsWith('.wasm'))).toHaveLength(1);
  expect(requests.filter((url) => !own(url))).toEqual([]);
});

test('the page shows, and takes a file, before the core has arrived', async ({ page }) => {
  let deliver: () => void;
  const delivered = new Promise<void>((resolve) => {
    deliver = resolve;
  });
  await page.route('**/*.wasm', (route) => delivered.then(() => route.continue()));
  await page.reload();
  await expect(page.getByRole('heading', { name: 'Drop a trace or a heap dump' })).toBeVisible();
  await expect(page.locator('html')).not.toHaveAttribute('data-state');
  await drop(page, fixture('chrome/flows.json'), 'loading');
  await expect(page.locator('.loading p')).toHaveText('Starting');
  deliver();
  await untilState(page, 'ready');
});

test('a core that cannot be downloaded is named as the cause, also for a dropped file', async ({ page }) => {
  await page.route('**/*.wasm', (route) => route.fulfill({ status: 404 }));
  await page.reload();
  await expect(page.getByRole('alert')).toContainText('could not start: the server answered 404');
  await drop(page, fixture('chrome/flows.json'), 'error');
  await expect(page.getByRole('alert')).toContainText('could not start: the server answered 404');
});

test('a second pasted text replaces the first, but never a file', async ({ page }) => {
  const paste = (name) =>
    page.evaluate(
      (text) => {
        const clipboardData = new DataTransfer();
        clipboardData.setData('text/plain', text);
        document.body.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
      },
      JSON.stringify([slice(name, 0, 5)]),
    );
  for (const name of ['first', 'second']) {
    await paste(name);
    await expect(page.getByRole('gridcell', { name })).toBeVisible();
  }
  await drop(page, inline('kept.json', [slice('kept', 0, 5)]));
  await paste('third');
  await expect(page.getByText('To open pasted text')).toBeVisible();
  await expect(page.getByRole('gridcell', { name: 'kept' })).toBeVisible();
});
