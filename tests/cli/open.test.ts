import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { after, test } from 'node:test';
import { parseLink } from '../../client/link.ts';
import { findProgram } from '../../scripts/shell.ts';
import { file, PROGRAM, scratch, tideroot } from './support.ts';

const shown = file('a b#1.json', '[]');
file('neighbour.json', 'private');
const server = spawn(process.execPath, [PROGRAM, shown, '--no-browser', '--tab', 'flame'], {
  stdio: ['ignore', 'pipe', 'ignore'],
});
after(() => server.kill());
const url = new URL(String((await once(server.stdout, 'data'))[0]));

async function get(path, headers = {}) {
  const [response] = await once(request({ host: url.hostname, port: url.port, path, headers }).end(), 'response');
  return [response.statusCode, await text(response)];
}

test('the default command serves the file on loopback, behind a secret', async () => {
  const { urls, place } = parseLink(url.hash);
  assert.equal(url.hostname, '127.0.0.1');
  assert.match(url.pathname, /^\/[0-9a-f]{32}\/$/);
  assert.equal(place.tab, 'flame');
  assert.deepEqual(await get(url.pathname + urls[0]), [200, '[]']);
  assert.match((await get(url.pathname))[1], /<title>Tideroot/);
});

test('nothing else is served', async () => {
  const inside = [
    'files/0/neighbour.json',
    'files/0/../neighbour.json',
    '../package.json',
    '%2e%2e/package.json',
    'assets',
  ];
  for (const path of [
    '/',
    '/index.html',
    `/${parseLink(url.hash).urls[0]}`,
    ...inside.map((path) => url.pathname + path),
  ]) {
    assert.equal((await get(path))[0], 404, path);
  }
});

test('a foreign Host header is refused', async () => {
  for (const host of ['example.test', `127.0.0.1.example.test:${url.port}`])
    assert.equal((await get(url.pathname, { host }))[0], 403);
});

test('a browser starts without xdg-open, or the user is told', {
  skip: process.platform !== 'linux',
  timeout: 60_000,
}, async () => {
  const bin = join(scratch, 'bin');
  mkdirSync(bin);
  for (const tool of ['cat', 'cut', 'grep', 'sed', 'tr']) symlinkSync(findProgram(tool), join(bin, tool));
  const start = (env) => {
    const viewer = spawn(process.execPath, [PROGRAM, shown], { env: { PATH: bin, ...env } });
    after(() => viewer.kill());
    return viewer;
  };
  for await (const note of createInterface(start({ BROWSER: 'missing' }).stderr)) if (/No browser/.test(note)) break;

  const asked = join(scratch, 'asked');
  writeFileSync(join(bin, 'www-browser'), `#!/bin/sh\necho "$1" > ${asked}\n`, { mode: 0o755 });
  execFileSync('mkfifo', [asked]);
  const [printed] = await once(start().stdout, 'data');
  assert.equal(execFileSync('cat', [asked], { encoding: 'utf8', timeout: 20_000 }), String(printed));
});

test('pack warns about what is inside, and leaves nothing behind when it refuses', () => {
  const good = file('good.json', [{ ph: 'X', name: 'a', ts: 0, dur: 1 }]);
  assert.match(tideroot('pack', good, '-o', `${scratch}/good.html`).stderr, /whole recording.*strings/);
  assert.equal(tideroot('pack', file('notes.txt', 'a shopping list'), '-o', `${scratch}/bad.html`).status, 2);
  assert.deepEqual([existsSync(`${scratch}/good.html`), existsSync(`${scratch}/bad.html`)], [true, false]);
  assert.match(tideroot('pack', good, '-o', good).stderr, /one of the inputs/);
});
