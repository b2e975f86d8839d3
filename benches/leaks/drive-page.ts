// Drives a page: drive-page.ts PAGE leak|healthy [FOLDER]. The rounds are those of programs/lib/rounds.cjs.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { build } from 'esbuild';
import { CHROMIUM_FLAGS, findChromium } from '../../scripts/browsers.ts';

/** A page reads the global `fixed`, and sets `roundSize` and `step`. */
interface PageGlobals {
  roundSize: number;
  /** Should not wait for frames: on a busy machine they count as long tasks, whose entries the browser gathers. */
  step(n: number): unknown;
  stepsDone?: number;
}

const [entry = '', variant, folder] = process.argv.slice(2);

// The libraries' production builds, not minified: the names must be there to be blamed.
const { outputFiles } = await build({
  entryPoints: [entry],
  bundle: true,
  write: false,
  jsx: 'automatic',
  define: { 'process.env.NODE_ENV': '"production"' },
  tsconfigRaw: {}, // The project's own would compile JSX for Preact.
});
const html = `<!doctype html><main></main><script>fixed = ${variant === 'healthy'}</script><script src="app.js"></script>`;
const server = createServer(({ url }, response) => {
  const [type, body] = url === '/app.js' ? ['text/javascript', outputFiles[0]?.text] : ['text/html', html];
  response.writeHead(200, { 'content-type': `${type}; charset=utf-8` }).end(body);
});
await once(server.listen(0, '127.0.0.1'), 'listening');

const browser = await chromium.launch({ executablePath: findChromium(), args: CHROMIUM_FLAGS });
try {
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  const devtools = await page.context().newCDPSession(page);
  const chunks: string[] = [];
  devtools.on('HeapProfiler.addHeapSnapshotChunk', ({ chunk }) => chunks.push(chunk));
  const work = (shareOfRound: number) =>
    page.evaluate(async (share) => {
      const program = globalThis as unknown as PageGlobals;
      program.stepsDone ??= 0;
      for (let i = 0; i < program.roundSize * share; i++) await program.step(program.stepsDone++);
      await new Promise((done) => requestAnimationFrame(() => setTimeout(done, 50)));
    }, shareOfRound);

  await work(0.1);
  for (let round = 0; round < (folder ? 3 : 20); round++) {
    await work(1);
    for (let pass = 0; pass < 2; pass++) await devtools.send('HeapProfiler.collectGarbage');
    const { usedSize, embedderHeapUsedSize = 0 } = await devtools.send('Runtime.getHeapUsage');
    console.log(String(usedSize + embedderHeapUsedSize));
    if (!folder) continue;
    await devtools.send('HeapProfiler.takeHeapSnapshot');
    writeFileSync(join(folder, `${round}.heapsnapshot`), chunks.splice(0).join(''));
  }
} finally {
  await browser.close();
  server.close();
}
