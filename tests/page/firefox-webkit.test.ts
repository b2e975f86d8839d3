// The main jobs in the system's Firefox and WebKit.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import puppeteer from 'puppeteer-core';
import { findFirefox, findWebKitDriver, findXvfb } from '../../scripts/browsers.ts';
import { test as base, example, expect, fixture, inProject, query, slice } from './support.ts';
import { launchWebKit } from './webkit.ts';

/** Over WebDriver BiDi. Playwright can drive only its own build of Firefox. */
async function launchFirefox() {
  const browser = await puppeteer.launch({ browser: 'firefox', executablePath: findFirefox(), timeout: 120_000 });
  const page = await browser.newPage();
  await page.setViewport({ width: 1280, height: 720 });
  const tab = {
    goto: (url) => page.goto(url),
    evaluate: (work, ...args) => page.evaluate(work, ...args),
    click: async (selector) => (await page.waitForSelector(selector, { timeout: 60_000 })).click(),
    clickAt: (x, y) => page.mouse.click(x, y),
    type: async (selector, text) => (await page.waitForSelector(selector, { timeout: 60_000 })).type(text),
    upload: async (selector, paths) => (await page.$(selector)).uploadFile(...paths),
  };
  return { tab, close: () => browser.close() };
}

const inPage = (tab, work, ...args) => expect.poll(() => tab.evaluate(work, ...args), { timeout: 60_000 });
const textOf = (tab, selector) => inPage(tab, (at) => document.querySelector(at)?.textContent ?? '', selector);
const panel = (tab) => textOf(tab, '[role=tabpanel]');
const untilState = (tab, state) => inPage(tab, () => document.documentElement.dataset.state).toBe(state);

async function visit(tab, url, outcome) {
  await tab.goto(url);
  await tab.evaluate(() => {
    window.errors = [];
    addEventListener('error', ({ message }) => window.errors.push(message));
    addEventListener('unhandledrejection', ({ reason }) => window.errors.push(String(reason)));
  });
  await untilState(tab, outcome);
}

async function drop(tab, files, outcome = 'ready') {
  await tab.upload('input[type=file]', files);
  await untilState(tab, outcome);
}

/** The tests of an engine take turns in one tab. */
const testIn = (launch) =>
  base.extend({
    engine: [
      // biome-ignore lint/correctness/noEmptyPattern: Playwright reads this pattern
      async ({}, use) => {
        const engine = await launch();
        await use(engine);
        await engine.close();
      },
      { scope: 'worker', timeout: 150_000 },
    ],
    tab: async ({ engine: { tab }, site }, use) => {
      await visit(tab, site, 'empty');
      await use(tab);
      expect(await tab.evaluate(() => window.errors)).toEqual([]);
    },
  });

for (const [name, launch] of Object.entries({ Firefox: launchFirefox, WebKit: launchWebKit })) {
  const test = testIn(launch);
  test.describe(name, () => {
    test.skip(name === 'WebKit' && !(findWebKitDriver() && findXvfb()), 'needs webkit2gtk-driver and xvfb');

    test('a download opens on its leak, and a Fib call can be found and selected', async ({ tab }) => {
      await tab.type('[aria-label="URL of a recording"]', 'examples/mono-leaks-calls.mlpd.gz');
      await tab.click('.address button');
      await untilState(tab, 'ready');
      await panel(tab).toMatch(/StaticLeak[\s\S]*Leaks\.Registry/);

      const [fib] = (await query(tab, 'slices', { name: 'Fib', limit: 1 })).rows;
      await tab.type('[aria-label="Filter tracks"]', fib.track);
      await textOf(tab, '.track-name .name').toBe(fib.track);
      await tab.evaluate((fib) => window.tideroot.show({ fromNs: fib.startNs, toNs: fib.endNs }), fib);
      const top = await tab.evaluate(() => document.querySelector('.track-name').getBoundingClientRect().y);
      await tab.clickAt(700, top + 2 + (fib.row + 0.5) * 18);
      await textOf(tab, '[role=tabpanel] h2').toBe(fib.name);
    });

    test('a bad file is refused; then a game trace gives its worst frame, and its flame graph', async ({ tab }) => {
      await drop(tab, [inProject('LICENSE')], 'error');
      await textOf(tab, '[role=alert]').toContain('not a recording');
      await drop(tab, [fixture('unreal/synthetic-game.utrace')]);
      await tab.click('button.worst');
      await panel(tab).toContain('CollectGarbage');
      await tab.click('#tab-flame');
      await inPage(tab, () => !!document.querySelector('[role=tabpanel] canvas')).toBe(true);
      await inPage(tab, () => location.hash).toContain('tab=flame');
    });

    for (const [runtime, pattern, leak] of [
      ['HPROF', 'jvm/jdk17-*.hprof.gz', /InList/],
      ['V8', 'v8/node-*.heapsnapshot.gz', /MapLeak/],
    ]) {
      test(`a pair of ${runtime} dumps names what grew`, async ({ tab }) => {
        const pair = ['before', 'after'].map((when) => fixture(pattern.replace('*', when)));
        await drop(tab, pair);
        await panel(tab).toMatch(leak);
      });
    }

    test('a file of many blocks is read whole', async ({ tab }, info) => {
      const slices = Array.from({ length: 40_000 }, (_, n) => ({ ...slice('Step', n, 1), cat: 'x'.repeat(300) }));
      writeFileSync(info.outputPath('long.json'), JSON.stringify(slices));
      await drop(tab, [info.outputPath('long.json')]);
      expect((await query(tab, 'summary')).timeline.threadSlices).toBe(slices.length);
    });

    test('a report opens from disk, with a dump that is unpacked and read twice', async ({ tab }, info) => {
      const [dump, report] = [info.outputPath('padded.hprof'), info.outputPath('report.html')];
      // A record that is passed over, longer than one part of a spool.
      const padding = Buffer.alloc(9 + (9 << 20));
      padding.writeUInt8(0x0e, 0);
      padding.writeUInt32BE(padding.length - 9, 5);
      writeFileSync(dump, Buffer.concat([readFileSync(fixture('jvm/synthetic.hprof')), padding]));
      const pack = ['pack', example('game.json.gz'), dump, '-o', report, '--tab', 'types', '--with-values'];
      execFileSync(process.execPath, [inProject('lib/tideroot.js'), ...pack], { stdio: 'pipe' });
      await visit(tab, pathToFileURL(report).href, 'ready');
      await panel(tab).toContain('Retained');
      expect(await query(tab, 'summary')).toMatchObject({ warnings: [], timeline: {}, heaps: [{}] });
    });
  });
}
