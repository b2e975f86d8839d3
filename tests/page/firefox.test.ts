// The main flows in the system's Firefox, over WebDriver BiDi. Playwright can drive only its own build of Firefox.
import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import puppeteer from 'puppeteer-core';
import { findFirefox } from '../../scripts/browsers.ts';
import { test as base, example, expect, fixture, inProject, query } from './support.ts';

const test = base.extend({
  firefox: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads this pattern
    async ({}, use) => {
      const browser = await puppeteer.launch({ browser: 'firefox', executablePath: findFirefox(), timeout: 120_000 });
      await use(browser);
      await browser.close();
    },
    { scope: 'worker', timeout: 150_000 },
  ],
  tab: async ({ firefox, site }, use) => {
    const tab = await firefox.newPage();
    const errors = [];
    tab.on('pageerror', (error) => errors.push(error.message));
    tab.setDefaultTimeout(60_000);
    await tab.setViewport({ width: 1280, height: 720 });
    await tab.goto(site);
    await untilState(tab, 'empty');
    await use(tab);
    await tab.screenshot({ path: test.info().outputPath('last.png') });
    await tab.close();
    expect(errors).toEqual([]);
  },
});

const untilState = (tab, state) => tab.waitForSelector(`html[data-state=${state}]`);
const textOf = (tab, selector) =>
  expect.poll(() => tab.evaluate((at) => document.querySelector(at)?.textContent ?? '', selector));
const panel = (tab) => textOf(tab, '[role=tabpanel]');

async function drop(tab, files, outcome = 'ready') {
  await (await tab.$('input[type=file]')).uploadFile(...files);
  await untilState(tab, outcome);
}

test('the example opens on its leak, and a Fib call can be found and selected', async ({ tab }) => {
  await tab.click('.examples button');
  await untilState(tab, 'ready');
  await panel(tab).toMatch(/StaticLeak[\s\S]*Leaks\.Registry/);

  const [fib] = (await query(tab, 'slices', { name: 'Fib', limit: 1 })).rows;
  await tab.type('[aria-label="Filter tracks"]', fib.track);
  await textOf(tab, '.track-name .name').toBe(fib.track);
  await tab.evaluate((fib) => window.tideroot.show({ fromNs: fib.startNs, toNs: fib.endNs }), fib);
  const { y } = await (await tab.$('.track-name')).boundingBox();
  await tab.mouse.click(700, y + 2 + (fib.row + 0.5) * 18);
  await textOf(tab, '[role=tabpanel] h2').toBe(fib.name);
});

test('a bad file is refused; then a game trace gives its worst frame, and its flame graph', async ({ tab }) => {
  await drop(tab, [inProject('LICENSE')], 'error');
  await textOf(tab, '[role=alert]').toContain('not a recording');
  await drop(tab, [fixture('unreal/synthetic-game.utrace')]);
  await tab.click('button::-p-text(Worst)');
  await panel(tab).toContain('CollectGarbage');
  await tab.click('#tab-flame');
  await tab.waitForSelector('[role=tabpanel] canvas');
  await expect.poll(() => tab.url()).toContain('tab=flame');
});

for (const [runtime, pattern, leak] of [
  ['HPROF', 'jvm/jdk17-*.hprof.gz', /InList/],
  ['V8', 'v8/node-*.heapsnapshot.gz', /MapLeak/],
]) {
  test(`a pair of ${runtime} dumps names what grew`, async ({ tab }) => {
    await drop(
      tab,
      ['before', 'after'].map((when) => fixture(pattern.replace('*', when))),
    );
    await panel(tab).toMatch(leak);
  });
}

test('a packed report opens from disk', async ({ tab }) => {
  const output = test.info().outputPath('report.html');
  const pack = ['pack', example('mono-leaks-calls.mlpd.gz'), '-o', output, '--tab', 'stats'];
  execFileSync(process.execPath, [inProject('lib/tideroot.js'), ...pack], { stdio: 'pipe' });
  await tab.goto(pathToFileURL(output).href);
  await untilState(tab, 'ready');
  await panel(tab).toContain('Self');
});
