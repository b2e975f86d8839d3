import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import AxeBuilder from '@axe-core/playwright';
import { test as base, expect } from '@playwright/test';
import { serveViewer } from '../../cli/host/server.ts';

export { expect };

export const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const fixture = (path) => inProject(`tests/fixtures/${path}`);
export const example = (name) => inProject(`www/examples/${name}`);

/** A file for `drop` that holds this text, or these Chrome trace events. */
export const inline = (name, content) => ({
  name,
  mimeType: 'application/octet-stream',
  buffer: Buffer.from(Array.isArray(content) ? JSON.stringify(content) : content),
});

export const untilState = (page, state) =>
  expect(page.locator('html')).toHaveAttribute('data-state', state, { timeout: 60_000 });

/** Opens paths or `inline` files, and waits for the outcome. */
export async function drop(page, files, outcome = 'ready') {
  await page.setInputFiles('input[type=file]', files);
  await untilState(page, outcome);
}

export const query = (page, command, options = {}) =>
  page.evaluate(([command, options]) => window.tideroot.query(command, options), [command, options]);

/** The core hears of nothing that the page asks until `act` is over, as when it is busy. */
export async function beforeAnswers(page, act) {
  const release = await page.evaluateHandle(() => {
    const [send, held] = [Worker.prototype.postMessage, []];
    Worker.prototype.postMessage = function (...message) {
      held.push(() => send.apply(this, message));
    };
    return () => {
      Worker.prototype.postMessage = send;
      for (const deliver of held) deliver();
    };
  });
  await act();
  await release.evaluate((release) => release());
}

export async function expectAccessible(page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
}

/** Runs in the page, which shrugs off some failed questions. A test that means to ask a wrong one names it `nonsense`. */
function reportWrongOptions() {
  window.Worker = class extends Worker {
    constructor(...given) {
      super(...given);
      this.addEventListener('message', ({ data }) => {
        const message = data?.value?.failure?.message ?? '';
        if (/^(wrong options|cannot sort by|there is no command)/.test(message) && !message.includes('nonsense'))
          window.onWrongOptions(message);
      });
    }
  };
}

/** `page` starts on the empty viewer, and any uncaught error in it, or question that the core refuses as malformed, fails the test. */
export const test = base.extend({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads this pattern
    async ({}, use) => {
      const { url, server } = await serveViewer({ site: inProject('dist') });
      await use(url);
      server.close().closeAllConnections();
    },
    { scope: 'worker' },
  ],
  page: async ({ page, site }, use) => {
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    await page.context().exposeFunction('onWrongOptions', (message) => errors.push(message));
    await page.context().addInitScript(reportWrongOptions);
    await page.goto(site);
    await untilState(page, 'empty');
    await use(page);
    expect(errors).toEqual([]);
  },
});

/** Serves on a loopback port of its own, and so from another origin. */
export async function serve(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { url: `http://127.0.0.1:${server.address().port}/`, close: () => server.close().closeAllConnections() };
}

export const slice = (name, ts, dur) => ({ ph: 'X', name, pid: 1, tid: 1, ts, dur });
