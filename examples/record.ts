// Records the start page's examples into www/examples, from the programs beside this file:
//
//     node --import tsx examples/record.ts [shop] [orders] [bank] [game]
//
// It needs a build of Tideroot, Chromium, a JDK of version 17 or later and rustc. Run it on an idle machine.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';
import { chromium } from '@playwright/test';
import { build } from 'vite';
import { CHROMIUM_FLAGS, findChromium } from '../scripts/browsers.ts';
import { say } from '../scripts/shell.ts';

const inProject = (path: string) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const program = (path: string) => inProject(`examples/programs/${path}`);

/** Programs get no environment but this, so no recording can hold more. */
const runIn = (cwd: string, command: string, ...args: string[]) =>
  execFileSync(command, args, { cwd, env: { PATH: process.env.PATH }, stdio: ['ignore', 'pipe', 'inherit'] });

function save(name: string, content: Buffer | string): void {
  const { homedir, username } = userInfo();
  const local = [inProject(''), `${homedir}/`, `${tmpdir()}/`, `${username}@`, process.execPath];
  const found = local.find((text) => content.includes(text));
  if (found) throw new Error(`${name} would hold "${found}"`);
  writeFileSync(inProject(`www/examples/${name}.gz`), gzipSync(content, { level: 9 }));
}

/** What the Performance panel of DevTools asks for, without the text of scripts. */
const DEVTOOLS_CATEGORIES = [
  '-*',
  'blink.user_timing',
  'devtools.timeline',
  'disabled-by-default-devtools.timeline',
  'disabled-by-default-devtools.timeline.frame',
  'disabled-by-default-v8.cpu_profiler',
  'loading',
  'v8.execute',
];

/** Chromium takes a screenshot of every frame of a button's fading. A few a second tell the story. */
const SCREENSHOT_EVERY_US = 150_000;

function thinned(events: { name: string; ts: number }[]): unknown[] {
  const lastOfPeriod = new Map<number, unknown>();
  for (const event of events.filter(({ name }) => name === 'Screenshot').sort((a, b) => a.ts - b.ts)) {
    lastOfPeriod.set(Math.floor(event.ts / SCREENSHOT_EVERY_US), event);
  }
  return [...events.filter(({ name }) => name !== 'Screenshot'), ...lastOfPeriod.values()];
}

async function shop(folder: string): Promise<void> {
  await build({
    configFile: false,
    logLevel: 'warn',
    build: {
      outDir: folder,
      emptyOutDir: false,
      sourcemap: true,
      lib: { entry: program('shop/shop.ts'), formats: ['iife'], name: 'shop', fileName: () => 'shop.min.js' },
      rolldownOptions: { output: { sourcemapPathTransform: (path) => path.replace(/.*[/\\]/, 'src/') } },
    },
  });
  const browser = await chromium.launch({ executablePath: findChromium(), args: CHROMIUM_FLAGS });
  try {
    const page = await browser.newPage({ viewport: { width: 480, height: 420 } });
    // No request leaves the browser.
    await page.route('**/*', (route) => route.fulfill({ path: program('shop/index.html') }));
    await page.route('**/shop.min.js', (route) => route.fulfill({ path: join(folder, 'shop.min.js') }));
    // The driver's own scripts would be in the trace, so all is clicked by its place, found on an earlier visit.
    await page.goto('https://shop.example/');
    const boxes = [];
    for (const id of ['name', 'price', 'rating', 'name']) boxes.push(await page.locator(`#by-${id}`).boundingBox());
    await browser.startTracing(page, { screenshots: true, categories: DEVTOOLS_CATEGORIES });
    await page.reload();
    for (const box of boxes) {
      await setTimeout(400);
      await page.mouse.click((box?.x ?? 0) + 10, (box?.y ?? 0) + 10, { delay: 60 });
    }
    await setTimeout(400);
    // The rest describes the machine.
    const { traceEvents } = JSON.parse(String(await browser.stopTracing()));
    save('shop.json', JSON.stringify({ traceEvents: thinned(traceEvents) }));
  } finally {
    await browser.close();
  }
  save('shop.min.js.map', readFileSync(join(folder, 'shop.min.js.map')));
}

async function orders(folder: string): Promise<void> {
  await build({
    configFile: false,
    logLevel: 'warn',
    build: {
      ssr: program('orders/orders.ts'),
      outDir: folder,
      emptyOutDir: false,
      rolldownOptions: { output: { entryFileNames: 'orders.mjs' } },
    },
  });
  runIn(folder, process.execPath, 'orders.mjs');
  for (const name of [1, 2, 3].map((round) => `orders-${round}.heapsnapshot`)) {
    // A snapshot holds the text of Node's own scripts, like any other string.
    runIn(folder, process.execPath, inProject('lib/tideroot.js'), 'scrub', name, '-o', `${name}.gz`);
    save(name, String(gunzipSync(readFileSync(join(folder, `${name}.gz`)))).replaceAll(folder, '/srv/orders'));
  }
}

/** Those that tell of the machine, its environment and its processes stay off. */
const JFR_SETTINGS = [
  'settings=none',
  ...['JavaMonitorEnter', 'ThreadSleep', 'JavaMonitorWait'].flatMap((event) =>
    ['enabled=true', 'stackTrace=true', 'threshold=10ms'].map((setting) => `+jdk.${event}#${setting}`),
  ),
  '+jdk.ExecutionSample#enabled=true',
  '+jdk.ExecutionSample#period=10ms',
  '+jdk.GarbageCollection#enabled=true',
  '+jdk.ThreadStart#enabled=true',
  '+jdk.ThreadEnd#enabled=true',
];

async function bank(folder: string): Promise<void> {
  runIn(folder, 'javac', '-d', '.', program('bank/Bank.java'));
  runIn(folder, 'java', `-XX:StartFlightRecording:filename=bank.jfr,${JFR_SETTINGS}`, 'Bank');
  save('bank.jfr', readFileSync(join(folder, 'bank.jfr')));
}

async function game(folder: string): Promise<void> {
  execFileSync('rustc', ['--edition=2024', '-O', '--out-dir', folder, program('game/game.rs')], { stdio: 'inherit' });
  save('game.json', runIn(folder, join(folder, 'game')));
}

for (const [name, record] of Object.entries({ shop, orders, bank, game })) {
  if (process.argv.length > 2 && !process.argv.includes(name)) continue;
  say(`Recording ${name}`);
  const folder = mkdtempSync(join(tmpdir(), 'tideroot-'));
  await record(folder).finally(() => rmSync(folder, { recursive: true }));
}
