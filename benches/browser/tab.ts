// A fresh Chromium for each measurement.
import { chromium, type Page } from '@playwright/test';
import { serveViewer } from '../../cli/host/server.ts';
import { CHROMIUM_FLAGS, findChromium } from '../../scripts/browsers.ts';

/** Start-up work must be over before the idle level is taken. */
const SETTLE_MS = 2500;

export const POLLING = { polling: 20, timeout: 0 };

/** Opens `address`, on a loopback server for the folder `site` if there is one. `fetched` has each path that it is asked for. */
export async function inTab<T>(
  site: string | null,
  address: string,
  use: (page: Page, fetched: string[]) => Promise<T>,
): Promise<T> {
  const served = site ? await serveViewer({ site }) : undefined;
  const browser = await chromium.launch({ executablePath: findChromium(), args: CHROMIUM_FLAGS });
  try {
    const page = await browser.newPage({ viewport: { width: 1600, height: 900 }, serviceWorkers: 'block' });
    page.setDefaultTimeout(600_000);
    // Perfetto tries a fixed local port and remote hosts; this policy refuses those before anything is sent.
    const policy = "default-src 'self' blob: data: 'unsafe-inline' 'unsafe-eval'";
    served?.server.prependListener('request', (_, response) => response.setHeader('content-security-policy', policy));
    const fetched: string[] = [];
    served?.server.on('request', ({ url = '' }) => fetched.push(url));
    await page.goto((served?.url ?? '') + address);
    await page.waitForSelector('input[type=file]', { state: 'attached' });
    await page.waitForTimeout(SETTLE_MS);
    return await use(page, fetched);
  } finally {
    await browser.close();
    served?.server.close().closeAllConnections();
  }
}

export const painted = (page: Page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
