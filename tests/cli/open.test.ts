import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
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

test('pack says what is inside, and leaves nothing behind when it refuses', () => {
  const good = file('good.json', [{ ph: 'X', name: 'a', ts: 0, dur: 1 }]);
  assert.match(tideroot('pack', good, '-o', `${scratch}/good.html`).stderr, /Left out.*strings.*\nStill in it/);
  assert.match(tideroot('pack', good, '--with-values', '-o', '-').stderr, /warning: .*passwords/);
  assert.match(tideroot('pack', good, '--tab', 'nope', '-o', '-').stderr, /--tab takes one of .*flame/);
  assert.match(tideroot('pack', good, '--heap', '0', '-o', '-').stderr, /no heap 0/);
  assert.equal(tideroot('pack', file('notes.txt', 'a shopping list'), '-o', `${scratch}/bad.html`).status, 2);
  assert.deepEqual([existsSync(`${scratch}/good.html`), existsSync(`${scratch}/bad.html`)], [true, false]);
  assert.match(tideroot('pack', good, '-o', good).stderr, /one of the inputs/);
});

test("pack leaves a view's searches out with the values, and keeps its notes", () => {
  const good = file('good.json', [{ ph: 'X', name: 'a', ts: 0, dur: 1 }]);
  const view = "#v=3&type={alice}&search=s3cret&_a.filter=s3cret&_a.row=('s3cret')&a.top@x1=5&a.note=see /home/ann/log";
  const placeOf = (...flags) => {
    const [, fragment] = /^<script.* data-fragment="(.*?)"/m.exec(
      tideroot('pack', good, '--view', view, '-o', '-', ...flags)
        .stdout.split('\n')
        .slice(-6)
        .join('\n'),
    );
    const { type, search, kept } = parseLink(decodeURIComponent(fragment)).place;
    return [type, search?.text, ...Object.values(kept).map(({ value }) => value)];
  };
  assert.deepEqual(placeOf(), [undefined, undefined, 'see /home/xxx/log']);
  assert.deepEqual(placeOf('--search', 'mine'), [undefined, 'mine', 'see /home/xxx/log']);
  assert.deepEqual(placeOf('--with-values'), ['{alice}', 's3cret', 's3cret', 'see /home/ann/log', ['s3cret'], 5]);
});

test('pack and open read standard input, and leave no copy of it', async () => {
  const input = JSON.stringify([{ ph: 'X', name: 'a', ts: 0, dur: 1 }]);
  const env = { ...process.env, TMPDIR: join(scratch, 'temporary') };
  mkdirSync(env.TMPDIR);
  const output = join(scratch, 'findings.md');
  spawnSync(process.execPath, [PROGRAM, 'pack', '-', '--findings-only', '-o', output], { env, input });
  assert.match(readFileSync(output, 'utf8'), /^# Findings: standard input/);

  const viewer = spawn(process.execPath, [PROGRAM, 'open', '-', '--no-browser'], { env });
  after(() => viewer.kill());
  viewer.stdin.end(input);
  const address = new URL(String((await once(viewer.stdout, 'data'))[0]));
  assert.equal(await (await fetch(new URL(parseLink(address.hash).urls[0], address))).text(), input);
  viewer.kill('SIGINT');
  assert.deepEqual(await once(viewer, 'exit'), [null, 'SIGINT']);
  assert.deepEqual(readdirSync(env.TMPDIR), []);
});
