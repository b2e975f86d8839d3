import { drop, expect, inline, serve, slice, test, untilState } from './support.ts';

const GAME = JSON.stringify([slice('Frame', 5000, 16000), slice('Physics', 6000, 4000)]);

/** Goes to a page of another origin that has the viewer in a frame or a window, and has shaken hands with it. */
async function embed(page, site, how, ping) {
  const server = await serve((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<body>'));
  await page.goto(server.url);
  server.close();
  const popup = how === 'window' && page.waitForEvent('popup');
  await page.evaluate(
    async ([site, how, ping]) => {
      const frame = () =>
        document.body.appendChild(
          Object.assign(document.createElement('iframe'), {
            src: site,
            width: 1200,
            height: 680,
            sandbox: 'allow-scripts allow-same-origin',
          }),
        );
      const viewer = how === 'window' ? open(site) : frame().contentWindow;
      Object.assign(window, { heard: [], post: (message, moved) => viewer.postMessage(message, '*', moved) });
      addEventListener('message', ({ data }) => heard.push(data));
      while (heard.length === 0) await new Promise((wait) => setTimeout(wait, 50, post(ping)));
    },
    [site, how, ping],
  );
  return popup || page.frames()[1];
}

let nextId = 0;

async function ask(page, request, text) {
  const id = nextId++;
  await page.evaluate(
    ([request, text]) =>
      post({ tideroot: { ...request, ...(text && { files: [{ name: 'game.json', data: new Blob([text]) }] }) } }),
    [{ ...request, id }, text],
  );
  return (await page.waitForFunction((id) => heard.find((data) => data.tideroot?.id === id)?.tideroot, id)).jsonValue();
}

test('our handshake loads a trace, says so, and answers about it', async ({ page, site }) => {
  const viewer = await embed(page, site, 'frame', { tideroot: { type: 'ping' } });
  expect(await page.evaluate(() => heard[0].tideroot.type)).toBe('pong');
  expect(await ask(page, { type: 'open', view: '#tab=flame' }, GAME)).toMatchObject({
    type: 'loaded',
    summary: { timeline: { threadSlices: 2 } },
  });
  await expect(viewer.getByRole('tab', { selected: true })).toHaveText('Flame graph');
  expect((await ask(page, { type: 'query', command: 'stats', options: { name: 'Frame' } })).answer.rows[0].selfNs).toBe(
    12e6,
  );
  expect((await ask(page, { type: 'show', fromNs: 0, toNs: 1e6 })).type).toBe('shown');
  expect((await ask(page, { type: 'open' }, 'a shopping list')).error.kind).toBe('unknown-format');
});

test("Perfetto's handshake opens a trace in a window and scrolls it", async ({ page, site }) => {
  const viewer = await embed(page, site, 'window', 'PING');
  expect(await page.evaluate(() => heard[0])).toBe('PONG');
  await page.evaluate((text) => {
    post({ perfetto: { buffer: new TextEncoder().encode(text).buffer, title: 'From CI' } });
    post({ perfetto: { timeStart: 0.007, timeEnd: 0.009 } });
  }, GAME);
  await untilState(viewer, 'ready');
  await expect(viewer).toHaveTitle('From CI – Tideroot');
  await expect(viewer).toHaveURL(/range=1000000,5000000/);

  await page.evaluate((text) => {
    const stream = new Blob([text]).stream();
    post({ perfetto: { stream, title: 'Streamed' } }, [stream]);
    post({ perfetto: { timeStart: 0.008, timeEnd: 0.01 } });
  }, GAME);
  await expect(viewer).toHaveURL(/file=Streamed.*range=2000000,6000000/);
  await page.evaluate((text) => post(new TextEncoder().encode(text)), GAME);
  await expect(viewer).toHaveTitle('trace – Tideroot');
});

test('a window hears nothing of a trace that it did not supply', async ({ page, site }) => {
  const viewer = await embed(page, site, 'window', 'PING');
  await ask(page, { type: 'open' }, GAME);
  await drop(viewer, inline('secret.json', [slice('Secret', 0, 10)]));
  const requests = [
    { type: 'query', command: 'stats' },
    { type: 'show', fromNs: 0, toNs: 5 },
    { type: 'open', files: [{ url: site }] },
  ];
  for (const request of requests) expect((await ask(page, request)).error.kind).toBe('usage');
  expect(await page.evaluate(() => JSON.stringify(heard))).not.toMatch(/secret/i);
});
