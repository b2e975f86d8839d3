import { readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { writeChromeJson } from '../../benches/inputs/chrome-json.ts';
import { openStatistics, tab } from './analysis-support.ts';
import {
  drop,
  example,
  expect,
  expectAccessible,
  fixture,
  inline,
  query,
  serve,
  slice,
  test,
  untilState,
} from './support.ts';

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
    await openStatistics(page, file);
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
  await openStatistics(page, inline('<b>bold.json', [slice(name, 0, 10), slice('=1+1', 20, 5)]));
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
  const own = (url) =>
    url === site || [`${site}assets/`, `${site}core/`, 'blob:'].some((start) => url.startsWith(start));
  expect(requests.filter((url) => /assets.*\.wasm$/.test(url))).toHaveLength(1);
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

test('a core that cannot be downloaded is named as the cause, and is fetched again', async ({ page }) => {
  await page.route('**/*.wasm', (route) => route.fulfill({ status: 404 }));
  await page.reload();
  await expect(page.getByRole('alert')).toContainText('could not start: the server answered 404');
  await drop(page, fixture('chrome/flows.json'), 'error');
  await expect(page.getByRole('alert')).toContainText('could not start: the server answered 404');
  await page.unrouteAll();
  await page.getByRole('button', { name: 'Try again' }).click();
  await untilState(page, 'ready');
});

test('a wrong file among several is skipped with a warning, unless all are wrong', async ({ page }) => {
  const notes = inline('notes.txt', 'a shopping list');
  await drop(page, [notes, GAME]);
  await expect(page.locator('.banner')).toContainText('notes.txt: this is not a recording');
  expect(await query(page, 'summary')).toMatchObject({
    files: [{ name: 'game.json' }],
    warnings: [{ kind: 'skipped' }],
  });
  await drop(page, [notes, inline('nothing.json', '')], 'error');
  await expect(page.getByRole('alert')).toContainText('notes.txt: this is not a recording');
});

test('a trace without events says so', async ({ page }) => {
  await drop(page, inline('none.json', '{"traceEvents":[]}'));
  await expect(page.locator('main')).toContainText('holds no events');
  await expect(page.locator('main')).not.toContainText('warning');
  await drop(page, inline('none.json', '[]'), 'error');
  await expect(page.getByRole('alert')).toContainText('holds no events');
});

test('Ctrl+O works in the search box', async ({ page }) => {
  await drop(page, GAME);
  const chooser = page.waitForEvent('filechooser');
  await page.locator('.header input').press('Control+o');
  expect((await chooser).isMultiple()).toBe(true);
});

test('a file that gives names joins what is open, and a recording replaces it, whatever they are called', async ({
  page,
}) => {
  const renamed = (name, path) => inline(name, readFileSync(fixture(path)));
  const formatsAfter = async (file) => {
    await drop(page, file);
    return (await query(page, 'summary')).files.map(({ format }) => format);
  };
  const map = JSON.parse(readFileSync(fixture('source_map/shop-terser.js.map'), 'utf8'));
  // Longer than the start that is looked at.
  const longMap = inline('download', gzipSync(JSON.stringify({ ...map, padding: 'x'.repeat(2 << 20) }), { level: 0 }));
  const profile = renamed('profile.map', 'source_map/shop-terser.cpuprofile');
  const [recorded] = await formatsAfter(profile);
  expect(await formatsAfter(longMap)).toEqual([recorded, 'source-map']);
  expect(await formatsAfter(renamed('names (1).txt', 'jvm/mapping.txt'))).toEqual([
    recorded,
    'source-map',
    'r8-mapping',
  ]);
  expect(await formatsAfter(inline('mapping.txt', GAME.buffer))).toEqual(['chrome-json']);

  await page.getByRole('button', { name: 'Tideroot' }).click();
  await formatsAfter(longMap);
  await expect(page.locator('main')).toContainText('only gives names');
  expect(await formatsAfter(profile)).toEqual([recorded, 'source-map']);
});

test('the start page takes URLs, and keeps one that failed for another try', async ({ page }) => {
  let isUp = false;
  const server = await serve((_, response) =>
    response.writeHead(isUp ? 200 : 503, { 'access-control-allow-origin': '*' }).end(GAME.buffer),
  );
  const [box, urls] = [page.getByLabel('URL of a recording'), `${server.url}a.json ${server.url}b c.json`];
  await box.fill('ftp://127.0.0.1/a.json');
  await box.press('Enter');
  await expect(page.getByRole('alert')).toContainText('not a web address');
  await box.fill(urls);
  await box.press('Enter');
  await expect(page.getByRole('alert')).toContainText('503');
  await expect(box).toHaveValue(urls);
  isUp = true;
  await page.getByRole('button', { name: 'Try again' }).click();
  await untilState(page, 'ready');
  await expect(page).toHaveTitle('a.json, b c.json – Tideroot');
  server.close();
});

test('progress follows the bytes of several downloads, also of a format that is read only when whole', async ({
  page,
  site,
}) => {
  const flight = gunzipSync(readFileSync(example('bank.jfr.gz')));
  const bodies = { '/bank.jfr': flight, '/game.json': Buffer.from(String(GAME.buffer).padEnd(flight.length * 3)) };
  const responses = {};
  const server = await serve(({ url }, response) => {
    responses[url] = response.writeHead(200, {
      'access-control-allow-origin': '*',
      'content-length': bodies[url].length,
    });
    response.flushHeaders();
  });
  await page.goto(`${site}#url=${server.url}bank.jfr&url=${server.url}game.json`);
  const shown = expect(page.locator('.loading p'));
  const half = Math.ceil(flight.length / 2);
  await shown.toContainText('Downloading 0%');
  responses['/bank.jfr'].write(flight.subarray(0, half));
  await shown.toContainText('Downloading 12%');
  responses['/bank.jfr'].end(flight.subarray(half));
  await shown.toContainText('Downloading 25%');
  responses['/game.json'].write(bodies['/game.json'].subarray(0, -flight.length));
  await shown.toContainText('Downloading 75%');
  responses['/game.json'].end(bodies['/game.json'].subarray(-flight.length));
  await untilState(page, 'ready');
  expect((await query(page, 'summary')).files).toHaveLength(2);
  server.close();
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
    await expect(async () => {
      await tab(page, 'Statistics').click();
      await expect(page.getByRole('gridcell', { name })).toBeVisible({ timeout: 1000 });
    }).toPass();
  }
  await openStatistics(page, inline('kept.json', [slice('kept', 0, 5)]));
  await paste('third');
  await expect(page.getByText('To open pasted text')).toBeVisible();
  await expect(page.getByRole('gridcell', { name: 'kept' })).toBeVisible();
});
