import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';
import { chain, chooseType, copiedBy } from './heap-support.ts';
import {
  drop,
  example,
  expect,
  expectAccessible,
  inline,
  inProject,
  query,
  serve,
  slice,
  test,
  untilState,
} from './support.ts';

const EVENTS = [slice('Frame', 5000, 16000), slice('Physics', 6000, 4000)];
const GAME = inline('game.json', EVENTS);
const CORS = { 'access-control-allow-origin': '*' };

const tab = (page, name) => page.getByRole('tab', { name, exact: true });
const expectTab = (page, name) => expect(tab(page, name)).toHaveAttribute('aria-selected', 'true');

async function openTab(context, url, state = 'ready') {
  const page = await context.newPage();
  await page.goto(url);
  await untilState(page, state);
  return page;
}

/** The link that the page itself gives for its present view. */
async function sharedLink(page) {
  await page.getByRole('button', { name: 'Share' }).click();
  await expect(page.getByLabel('Link', { exact: true })).toHaveValue(/#v=3/);
  const link = await page.getByLabel('Link', { exact: true }).inputValue();
  await page.keyboard.press('Escape');
  return link;
}

test('the site works under a sub-path of a plain file server', async ({ context }) => {
  const types = { html: 'text/html', js: 'text/javascript', css: 'text/css' };
  const server = await serve(({ url }, response) => {
    const path = inProject(url.replace(/^\/some\/where\//, 'dist/').replace(/\/$/, '/index.html'));
    if (!url.startsWith('/some/where/') || !existsSync(path)) return response.writeHead(404).end();
    response.writeHead(200, { 'content-type': types[path.split('.').pop()] ?? 'application/octet-stream' });
    response.end(readFileSync(path));
  });
  const page = await openTab(context, `${server.url}some/where/`, 'empty');
  await page.locator('.examples button').first().click();
  await untilState(page, 'ready');
  const injected = await page.evaluate(() => {
    document.head.append(Object.assign(document.createElement('script'), { textContent: 'window.injected = true' }));
    return window.injected;
  });
  expect(injected).toBeUndefined();
  server.close();
});

test('a link restores range, selection, search and tab in a new tab', async ({ page, site, context }) => {
  const server = await serve((_, response) =>
    response.writeHead(200, { ...CORS, 'content-encoding': 'gzip' }).end(gzipSync(GAME.buffer)),
  );
  await page.goto(`${site}#url=${server.url}game.json&url=${server.url}again.json&slice=0,1,1000000&search=Phys`);
  await untilState(page, 'ready');
  await page.evaluate(() => window.tideroot.show({ fromNs: 500_000, toNs: 6_000_000 }));
  await tab(page, 'Flame graph').click();
  await expect(page).toHaveURL(/range=500000,6000000&slice=0,1,1000000&tab=flame&search=Phys/);

  const other = await openTab(context, page.url());
  await expectTab(other, 'Flame graph');
  expect(await sharedLink(other)).toBe(page.url());
  expect((await query(other, 'summary')).files.map(({ name }) => name)).toEqual(['game.json', 'again.json']);
  await tab(other, 'Selection').click();
  await expect(other.getByRole('tabpanel')).toContainText('Physics');
  server.close();
});

test('back and forward walk the steps without loading again', async ({ page }) => {
  await drop(page, GAME);
  const [worker] = page.workers();
  const first = await page.getByRole('tab', { selected: true }).innerText();
  await tab(page, 'Flame graph').click();
  await expect(page).toHaveURL(/tab=flame/);
  await page.goBack();
  await expectTab(page, first);
  await page.goForward();
  await expectTab(page, 'Flame graph');
  expect(page.workers()).toEqual([worker]);
});

test('a link to a local file asks for it, then restores heap and object', async ({ page, context }) => {
  const file = example('mono-leaks-calls.mlpd.gz');
  await drop(page, file);
  const [{ id }] = (await query(page, 'objects', { heap: 1, type: 'Leaks.StaticLeak' })).rows;
  const other = await openTab(
    context,
    `${await sharedLink(page)}`.replace(
      /&(tab|heap|base|type|object)=.*|$/,
      `&tab=types&heap=1&type=Leaks.StaticLeak&object=${id}`,
    ),
    'empty',
  );
  await expect(other.getByRole('heading', { level: 1 })).toHaveText('This link is for mono-leaks-calls.mlpd.gz');
  await drop(other, { ...inline('renamed', ''), buffer: readFileSync(file) });
  await expectTab(other, 'Types');
  await expect(other.getByRole('tabpanel')).toContainText('Leaks.Registry');
  expect(await sharedLink(other)).toMatch(new RegExp(`heap=1.*object=${id}`));
});

test('another file of the same name is told from the one that a link was made for', async ({ page, context }) => {
  await drop(page, GAME);
  await tab(page, 'Flame graph').click();
  const other = await openTab(context, await sharedLink(page), 'empty');
  await drop(other, inline('game.json', [slice('Frame', 5000, 17000), slice('Physics', 6000, 4000)]));
  await expect(other.locator('.banner')).toContainText(/not the game.json .* its content differs/);
  await expect(tab(other, 'Flame graph')).toHaveAttribute('aria-selected', 'false');
  await other.getByRole('button', { name: 'Apply it anyway' }).click();
  await expectTab(other, 'Flame graph');
  await expect(other.locator('.banner')).toBeHidden();
});

test('what a link gets wrong is ignored, and Back takes no choice away', async ({ page, site }) => {
  const url = `data:,${GAME.buffer}`.replace(/[&#]/g, encodeURIComponent);
  const wrong = "area=0,9000000&tracks=999&table.sort:statistics=('nope','up')&table.top:statistics=-1&no.such=1";
  await page.goto(`${site}#url=${url}&tab=stats&${wrong}`);
  await expect(page.locator('table[aria-label=Statistics] tbody tr')).toContainText(['Frame', 'Physics']);
  await tab(page, 'Flame graph').click();
  await expect(page).toHaveURL(/tab=flame/);
  const divider = page.getByRole('separator').last();
  await divider.press('ArrowUp');
  const share = await divider.getAttribute('aria-valuenow');
  await page.goBack();
  await expectTab(page, 'Statistics');
  await expect(page.locator(`hr[aria-valuenow="${share}"]`)).toBeVisible();
  await expect(page).toHaveURL(/tab=stats.*split\.share/);

  // A pasted link brings its own choices, and Back from it gives one's own again.
  await page.goto(`${site}#url=${url}&tab=stats`);
  await expect(page.locator(`hr[aria-valuenow="${share}"]`)).toBeHidden();
  await page.goBack();
  await expect(page.locator(`hr[aria-valuenow="${share}"]`)).toBeVisible();
});

test('a report and a link of release 0.1.0 open at their view', async ({ page, site, context }) => {
  const expectView = async (page) => {
    await expectTab(page, 'Flame graph');
    expect(await sharedLink(page)).toMatch(/range=500000,6000000&area=1000000,5000000&tracks=0&tab=flame.*search=Phys/);
  };
  // As `pack` wrote it, less the lines of its own viewer.
  await drop(page, inline('report.html', readFileSync(inProject('tests/page/sharing-0.1.0-report.txt'))));
  await expectView(page);

  const view = 'range=500000,6000000&area=1000000,5000000&tracks=0&tab=flame&search=Phys';
  const other = await openTab(context, `${site}#v=1&file=game.json&size=${GAME.buffer.length}&${view}`, 'empty');
  await drop(other, GAME);
  await expectView(other);
  for (const version of [1, 2]) {
    await other.goto(`${site}#v=${version}&file=game.json&size=${GAME.buffer.length}&slice=0,${version - 1},1000000`);
    await expectTab(other, 'Selection');
    await expect(other.getByRole('tabpanel').getByRole('heading', { level: 2 })).toContainText('Physics');
    await other.goto(`${site}#v=${version}&file=game.json&size=${GAME.buffer.length}&range=0,5`);
    await expectTab(other, 'Statistics');
  }
});

test("speedscope's and Perfetto's links work", async ({ site, context }) => {
  const server = await serve((_, response) => response.writeHead(200, CORS).end(GAME.buffer));
  const speedscope = await openTab(
    context,
    `${site}#profileURL=${encodeURIComponent(server.url)}p&title=Nightly&view=left-heavy`,
  );
  await expect(speedscope).toHaveTitle('Nightly – Tideroot');
  await expectTab(speedscope, 'Flame graph');
  const perfetto = await openTab(context, `${site}#!/?url=${server.url}t&visStart=6000000&visEnd=10000000`);
  expect(await sharedLink(perfetto)).toContain('range=1000000,5000000');
  server.close();
});

test('a failed download says what happened and what to do', async ({ site, context }) => {
  const server = await serve(({ url }, response) => {
    if (url === '/private') return response.end(GAME.buffer);
    if (url === '/gone') return response.writeHead(404, CORS).end();
    response.writeHead(200, { ...CORS, 'content-length': 1000 }).write(GAME.buffer.subarray(0, -10));
    setTimeout(() => response.destroy(), 1500);
  });
  const failures = {
    [`url=${server.url}private`]: /CORS.*Access-Control-Allow-Origin.*drop it here/,
    [`url=${server.url}gone`]: /404.*check the link/,
    'url=javascript:alert(1)': /not a web address/,
    'v=9&url=a': /version 9/,
  };
  for (const [fragment, message] of Object.entries(failures)) {
    await expect((await openTab(context, `${site}#${fragment}`, 'error')).getByRole('alert')).toContainText(message);
  }
  const broken = await openTab(context, `${site}#url=${server.url}broken`);
  await expect(broken.locator('.banner')).toContainText(/download broke off.*try again/);
  expect((await query(broken, 'summary')).timeline.threadSlices).toBe(1);
  server.close();
});

test('a report packed by the command opens from disk, offline, at its view', async ({ context }) => {
  const name = '</script><script>document.title="run"</script>';
  const [input, output] = ['a"><b>.json', 'report.html'].map((name) => test.info().outputPath(name));
  writeFileSync(input, JSON.stringify([slice(name, 0, 10)]));
  const flags = ['-o', output, '--tab', 'stats', '--search', name];
  execFileSync(
    process.execPath,
    [inProject('lib/tideroot.js'), 'pack', input, example('mono-leaks-calls.mlpd.gz'), ...flags],
    { stdio: 'pipe' },
  );
  await context.setOffline(true);
  const report = await openTab(context, pathToFileURL(output).href);
  await expectTab(report, 'Statistics');
  await expect(report).toHaveTitle(/^a"><b>.json, mono/);
  expect((await query(report, 'stats', { file: 0 })).rows[0].name).toBe(name);
  expect((await query(report, 'chain', { type: 'Leaks.StaticLeak' })).root.kind).toBe('static');

  const whole = readFileSync(output);
  // In the recordings, in the core, and in the viewer's own script.
  for (const length of [whole.length - 1000, whole.indexOf('\n<script type="text/plain" id="core"') + 1000, 100_000]) {
    truncateSync(output, length);
    const cut = await context.newPage();
    await cut.goto(pathToFileURL(output).href);
    await expect(cut.locator('body')).toContainText(length > 100_000 ? 'report is cut short' : 'file is cut short');
  }
});

async function saved(page, button) {
  const download = page.waitForEvent('download');
  await page.getByRole('button', { name: button }).click();
  const output = test.info().outputPath(`${button}-${Date.now()}-${(await download).suggestedFilename()}`);
  await (await download).saveAs(output);
  return output;
}

const share = (page) => page.getByRole('button', { name: 'Share' }).click();

test('a report holds what is on screen, whatever the server has now, and can save another', async ({
  page,
  site,
  context,
}) => {
  const answers = [GAME.buffer, '<h1>Sign in</h1>'];
  const server = await serve((_, response) => response.writeHead(200, CORS).end(answers.shift()));
  await page.goto(`${site}#url=${server.url}game.json&tab=flame`);
  await untilState(page, 'ready');
  await share(page);
  await expectAccessible(page);

  await page.route('**/report.html', (route) => route.fulfill({ body: '<h1>Sign in</h1>' }), { times: 1 });
  await page.getByRole('button', { name: 'Save report' }).click();
  await expect(page.getByRole('alert')).toContainText('Nothing was saved');
  await expect(page.getByRole('button', { name: 'Save report' })).toBeFocused();
  await page.evaluate(() => Object.assign(navigator.clipboard, { writeText: () => Promise.reject(new Error('raw')) }));
  await page.getByRole('button', { name: 'Copy link' }).click();
  await expect(page.getByLabel('Link', { exact: true })).toBeFocused();

  const report = await openTab(context, pathToFileURL(await saved(page, 'Save report')).href);
  expect(answers).toHaveLength(1);
  await expectTab(report, 'Flame graph');
  await tab(report, 'Statistics').click();
  await share(report);
  await expect(report.getByRole('dialog')).toContainText('no link leads to it');
  const answer = await openTab(context, pathToFileURL(await saved(report, 'Save report')).href);
  await expect(answer.locator('table[aria-label=Statistics] tbody tr')).toContainText(['Frame', 'Physics']);
  server.close();
});

/** All that a report holds after its viewer, unpacked. */
function contentOf(path) {
  const tail = readFileSync(path, 'utf8').split('\n<script type="text/plain" id="view"')[1];
  const unpacked = tail
    .split('data-name=')
    .slice(1)
    .map((file) =>
      gunzipSync(Buffer.concat([...file.matchAll(/data-part>(.*?)</g)].map(([, part]) => Buffer.from(part, 'base64')))),
    );
  return [decodeURIComponent(decodeURIComponent(tail)), ...unpacked].join();
}

test('reports, findings and copied chains hold no values unless asked', async ({ page, context }) => {
  const secret = 'Bearer-hunter2';
  const snapshot = test.info().outputPath('service.heapsnapshot');
  const program = `class Session { data = Array(1e6).fill(0) }
    globalThis.sessions = new Map([[process.argv[1], new Session()]]);
    v8.writeHeapSnapshot(process.argv[2])`;
  execFileSync(process.execPath, ['-e', program, secret, snapshot]);
  await drop(page, [
    { ...inline('service.heapsnapshot', ''), buffer: readFileSync(snapshot) },
    inline('.env', `KEY=${secret}`),
  ]);
  await tab(page, 'Types').click();
  await chooseType(page, 'Session');
  await expect(chain(page)).toContainText([secret]);
  expect(await copiedBy(page, 'Copy as text')).toMatch(/^(?!.*hunter2).*sessions.*Session/s);
  await page.getByRole('button', { name: 'Copy the chain in another way' }).click();
  await page.getByRole('menuitem', { name: 'Copy with values' }).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain(secret);

  await page.getByLabel(/^Search by/).fill(secret);
  await share(page);
  expect(readFileSync(await saved(page, 'As Markdown'), 'utf8')).toMatch(/^(?!.*hunter2)# Findings.*sessions/s);
  await share(page);
  await expect(page.getByRole('dialog')).toContainText(`Keep my searches and filters: “${secret}”`);
  const plain = await saved(page, 'Save report');
  expect(['"Session"', 'hunter2'].map((text) => contentOf(plain).includes(text))).toEqual([true, false]);
  await expect((await openTab(context, pathToFileURL(plain).href)).getByRole('tabpanel')).toContainText(
    'were taken out',
  );

  await share(page);
  await page.getByLabel("Keep the program's values").check();
  const whole = contentOf(await saved(page, 'Save report'));
  expect([`search=${secret}`, `"${secret}"`, 'data-name=".env'].map((text) => whole.includes(text))).toEqual([
    true,
    true,
    false,
  ]);
});
