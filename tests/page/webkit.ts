// WebKitGTK on a display of its own, over classic WebDriver. Playwright can drive only its own build of WebKit.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findWebKitDriver, findXvfb } from '../../scripts/browsers.ts';
import { expect, serve } from './support.ts';

/** The driver cannot be asked to choose one. */
async function freePort() {
  const server = await serve(() => undefined);
  server.close();
  return new URL(server.url).port;
}

/** As the WebDriver standard names an element's id. */
const ELEMENT = 'element-6066-11e4-a52e-4f735466cecf';

export async function launchWebKit() {
  const home = mkdtempSync(join(tmpdir(), 'tideroot-webkit-'));
  const screen = spawn(findXvfb(), ['-displayfd', '1', '-nolisten', 'tcp', '-screen', '0', '1400x900x24'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [display] = await once(screen.stdout, 'data');
  const port = await freePort();
  // Without a GPU, compositing would be done by a software GL, which is slow and takes much memory.
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    DISPLAY: `:${Number(display)}`,
    WEBKIT_DISABLE_COMPOSITING_MODE: '1',
  };
  // A group of its own, so that the browser's processes end with it.
  const driver = spawn(findWebKitDriver(), ['--host=127.0.0.1', `--port=${port}`], {
    env,
    stdio: 'ignore',
    detached: true,
  });
  const close = () => {
    process.off('exit', close);
    screen.kill();
    if (driver.exitCode === null) process.kill(-driver.pid, 'SIGKILL');
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  };
  process.on('exit', close);

  const send = async (path, body) => {
    const request = body && { method: 'POST', body: JSON.stringify(body) };
    const { value } = await (await fetch(`http://127.0.0.1:${port}/${path}`, request)).json();
    if (value?.error) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  };
  await expect(() => send('status')).toPass({ timeout: 60_000 });
  const { sessionId } = await send('session', { capabilities: {} });
  const command = (path, body) => send(`session/${sessionId}/${path}`, body);
  // Like Playwright's locators, a selector waits for its element.
  await command('timeouts', { implicit: 60_000 });
  const element = async (value) => `element/${(await command('element', { using: 'css selector', value }))[ELEMENT]}`;
  const type = async (selector, text) => command(`${await element(selector)}/value`, { text });
  await command('window/rect', { width: 1280, height: 800 });

  const tab = {
    goto: (url) => command('url', { url }),
    evaluate: (work, ...args) => command('execute/sync', { script: `return (${work})(...arguments)`, args }),
    click: async (selector) => command(`${await element(selector)}/click`, {}),
    clickAt(x, y) {
      const move = { type: 'pointerMove', x: Math.round(x), y: Math.round(y) };
      const actions = [move, { type: 'pointerDown', button: 0 }, { type: 'pointerUp', button: 0 }];
      return command('actions', { actions: [{ type: 'pointer', id: 'mouse', actions }] });
    },
    type,
    upload: (selector, paths) => type(selector, paths.join('\n')),
  };
  return { tab, close };
}
