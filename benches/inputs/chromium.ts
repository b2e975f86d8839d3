// A real recording: Chromium traces itself while Tideroot's own page opens an example and is zoomed.
import { writeFileSync } from 'node:fs';
import type { CDPSession, Page } from '@playwright/test';
import { inTab } from '../browser/tab.ts';

/** What DevTools' Performance panel records, with the scheduler's tasks and flows that chrome://tracing adds. */
const CATEGORIES = `blink blink.user_timing cc devtools.timeline disabled-by-default-devtools.timeline
  disabled-by-default-devtools.timeline.frame latencyInfo loading toplevel toplevel.flow v8 v8.execute`.split(/\s+/);
const BUFFER_KB = 400_000;

async function useThePage(page: Page, turns: number): Promise<void> {
  await page.setInputFiles('input[type=file]', 'www/examples/game.json.gz');
  await page.locator('html[data-state=ready]').waitFor();
  await page.mouse.move(900, 200);
  for (let turn = 0; turn < turns; turn++) {
    await page.mouse.wheel(0, turn % 40 < 20 ? -120 : 120);
    if (turn % 10 === 0) await page.mouse.click(700 + (turn % 400), 200);
  }
}

async function bytesOf(browser: CDPSession, handle: string): Promise<Buffer> {
  const parts: Buffer[] = [];
  for (;;) {
    const { data, base64Encoded, eof } = await browser.send('IO.read', { handle });
    parts.push(Buffer.from(data, base64Encoded ? 'base64' : 'utf8'));
    if (eof) return Buffer.concat(parts);
  }
}

export const recordChromium = (path: string, streamFormat: 'json' | 'proto', turns: number) =>
  inTab('dist', '', async (page) => {
    const browser = await page.context().newCDPSession(page);
    const traceConfig = { includedCategories: CATEGORIES, traceBufferSizeInKb: BUFFER_KB };
    await browser.send('Tracing.start', { transferMode: 'ReturnAsStream', streamFormat, traceConfig });
    await useThePage(page, turns);
    const ended = new Promise<{ stream?: string }>((done) => browser.once('Tracing.tracingComplete', done));
    await browser.send('Tracing.end');
    writeFileSync(path, await bytesOf(browser, (await ended).stream ?? ''));
  });
