import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { printable, printableJson } from '../../client/printable.ts';
import { file, json, PROGRAM, scratch, tideroot } from './support.ts';

const slice = (name, ts = 0) => ({ ph: 'X', name, pid: 1, tid: 1, ts, dur: 10 });
const game = file('game.json', [slice('Frame')]);
const big = file(
  'big.json',
  Array.from({ length: 150_000 }, (_, index) => slice('Frame', index * 20)),
);
const at = (name) => join(scratch, name);
const text = (path) => fs.readFileSync(path, 'utf8');
const exported = tideroot('export', game).stdout;
const onUnix = { skip: process.platform === 'win32' };

/** Runs a line of bash in the scratch folder, where `tideroot` is the program. */
const shell = (line) =>
  spawnSync('bash', ['-c', `tideroot() { "$NODE" "$PROGRAM" "$@"; }; set -o pipefail; ${line}`], {
    cwd: scratch,
    env: { ...process.env, NODE: process.execPath, PROGRAM: fs.realpathSync(PROGRAM) },
    encoding: 'utf8',
    timeout: 120_000,
  });

test('an input is never written to, by whatever path', onUnix, () => {
  fs.mkdirSync(at('runs'));
  const run = file('runs/run.json', [slice('Frame')]);
  const before = text(run);
  fs.symlinkSync(run, at('latest.json'));
  fs.symlinkSync(at('runs'), at('linked'));
  fs.linkSync(run, at('hard.json'));
  for (const line of [
    'export latest.json -o runs/run.json',
    'export runs/run.json -o hard.json',
    'pack runs/run.json -o linked/run.json',
    'export runs -o latest.json',
    'pack linked -o hard.json',
    'export - -o hard.json < runs/run.json',
    'export runs/run.json >> hard.json',
  ]) {
    const { status, stderr } = shell(`tideroot ${line}`);
    assert.deepEqual([status, text(run)], [2, before], line);
    assert.match(stderr, /is one of the inputs/, line);
  }
});

test('a file keeps its mode and its links', onUnix, () => {
  const kept = file('private.json', 'old '.repeat(1000));
  fs.chmodSync(kept, 0o600);
  fs.linkSync(kept, at('twin.json'));
  fs.symlinkSync(kept, at('link.json'));
  assert.equal(json('export', game, '-o', at('link.json')).bytes, exported.length);
  assert.deepEqual([text(kept), text(at('twin.json')), fs.statSync(kept).mode & 0o777], [exported, exported, 0o600]);
  assert.ok(fs.lstatSync(at('link.json')).isSymbolicLink());

  fs.symlinkSync(at('later.json'), at('dangling.json'));
  tideroot('export', game, '-o', at('dangling.json'));
  assert.equal(text(at('later.json')), exported);
});

test('streams get the content and nothing else', onUnix, () => {
  for (const line of [
    'tideroot export game.json -o -',
    'tideroot export game.json -o /dev/stdout --json | cat',
    'tideroot export game.json -o >(gzip) | gunzip',
    'mkfifo queue; cat queue & tideroot export game.json -o queue; wait; test -p queue',
  ]) {
    const { status, stdout } = shell(line);
    assert.deepEqual([status, stdout], [0, exported], line);
  }
  assert.match(shell('tideroot pack game.json -o - | tail -n 1').stdout, /^<script[^>]* id="end">/);
  assert.ok(!fs.existsSync(at('-')));
});

test('a failure leaves no new file, and an old one as it was', () => {
  const [notes, old] = [file('notes.txt', 'a shopping list'), file('old.html', 'old')];
  for (const output of [at('new.html'), old]) assert.equal(tideroot('pack', notes, '-o', output).status, 2);
  assert.deepEqual([fs.existsSync(at('new.html')), text(old)], [false, 'old']);
  assert.match(tideroot('pack', notes, '-o', '-').stderr, /^tideroot: [^:]*notes.txt/);
  assert.match(tideroot('export', game, '-o', at('no/such.json')).stderr, /such.json: no such file/);
});

test('Ctrl-C leaves nothing behind', onUnix, async () => {
  fs.mkdirSync(at('out'));
  const child = spawn(process.execPath, [PROGRAM, 'pack', big, '-o', at('out/report.html')]);
  const ended = once(child, 'exit');
  while (fs.readdirSync(at('out')).length === 0 && child.exitCode === null) await setTimeout(2);
  child.kill('SIGINT');
  assert.deepEqual([await ended, fs.readdirSync(at('out'))], [[null, 'SIGINT'], []]);
});

test('a closed pipe on either stream does not change the exit status', onUnix, () => {
  file('stray.json', [slice('Frame'), { ph: 'E', pid: 1, tid: 2, ts: 5 }, { ph: 'X', name: 'no time' }]);
  assert.match(shell('tideroot summary stray.json').stderr, /warning/);
  for (const [line, status] of [
    ['check stray.json --allow-partial --max-duration Frame=1s', 0],
    ['check stray.json --max-duration Frame=1ns', 1],
    ['stats missing.json', 2],
    ['export big.json', 0],
  ]) {
    assert.equal(shell(`tideroot ${line} 2>&1 | true`).status, status, line);
  }
});

test('a full disk is a failure', { skip: !fs.existsSync('/dev/full') }, () => {
  for (const line of ['stats game.json > /dev/full', 'export game.json -o /dev/full']) {
    const { status, stderr } = shell(`tideroot ${line}`);
    assert.deepEqual([status, /no space left/.test(stderr)], [2, true], line);
  }
});

test('a saved range has control characters as escapes, and the same values', () => {
  const name = 'a\u202e\u200f\x1b[2J\x9b\x7fb';
  const { stdout } = tideroot('export', file('controls.json', [{ ...slice(name), args: { name } }]));
  assert.doesNotMatch(stdout.replaceAll('\n', ''), /[\p{Cc}\p{Bidi_Control}]/u);
  assert.equal(JSON.parse(stdout).traceEvents.find(({ ph }) => ph === 'X').args.name, name);
});

test('JSON text has the same characters escaped as a line, but for its white space', () => {
  for (let code = 0; code <= 0xffff; code++) {
    const character = String.fromCharCode(code);
    assert.equal(printableJson(character), '\t\n\r'.includes(character) ? character : printable(character));
  }
});
