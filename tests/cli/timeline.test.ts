import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { EXAMPLE, file, json, scratch, tideroot } from './support.ts';

const frame = (name, loadUs) =>
  file(name, [
    { ph: 'X', name: 'Frame', pid: 1, tid: 1, ts: 0, dur: 10_000 },
    { ph: 'X', name: 'Load', pid: 1, tid: 1, ts: 1000, dur: loadUs, args: { path: 'cave.pak' } },
  ]);
const [before, after] = [frame('before.json', 2000), frame('after.json', 8000)];
const names = ({ rows }) => rows.map(({ name }) => name);

test('stats prints a table, sorted as asked', () => {
  assert.deepEqual(tideroot('stats', after, '--sort', 'self').stdout.split('\n'), [
    'Count  Total  Self  Self %   Mean    Max  Name',
    '    1   8 ms  8 ms   80.0%   8 ms   8 ms  Load',
    '    1  10 ms  2 ms   20.0%  10 ms  10 ms  Frame',
    '',
  ]);
});

test('slices takes a range, an order and a file', () => {
  assert.deepEqual(names(json('slices', before, after, '--from', '4ms', '--file', '1', '--order', 'end')), [
    'Load',
    'Frame',
  ]);
  assert.deepEqual(names(json('slices', before, '--from', '4ms')), ['Frame']);
});

test('search shows the argument that it found, and needs something to find', () => {
  assert.match(tideroot('search', before, '--regex', '-e', 'CAVE\\.p').stdout, /Load +"path":"cave\.pak"\n$/);
  assert.equal(json('search', before, '-e', 'cave', '--in', 'name').total, 0);
  assert.equal(json('search', before).error.kind, 'usage');
});

test('diff compares time where there is no heap, and heaps where there are', () => {
  assert.match(tideroot('diff', before, after).stdout, /2 ms +8 ms +\+6 ms +\+300\.0% +\+6 ms +0 +Load/);
  assert.match(tideroot('diff', EXAMPLE, '--name', 'Leaks.StaticLeak').stdout, /Δ bytes.*Type\n +\+\d+/);
  assert.equal(tideroot('diff', before).status, 2);
});

test('export writes a range to a file or to standard output', () => {
  const output = join(scratch, 'range.json');
  assert.equal(json('export', before, '--from', '2ms', '--to', '5ms', '-o', output).file, output);
  assert.deepEqual(
    json('stats', output).rows.map(({ totalNs }) => totalNs),
    [3e6, 1e6],
  );
  assert.equal(JSON.parse(tideroot('export', before).stdout).traceEvents.at(-1).args.path, 'cave.pak');
});

test('export neither overwrites its input nor leaves a file after a failure', () => {
  assert.equal(tideroot('export', before, '-o', before).status, 2);
  const output = join(scratch, 'none.json');
  assert.equal(tideroot('export', before, '--file', '3', '-o', output).status, 2);
  assert.equal(existsSync(output), false);
});

const stacks = file('before.folded', 'main;app.parse;java.util.Arrays.copyOf 30\nmain;app.draw 10\n');
const slower = file('after.folded', 'main;app.parse;java.util.Arrays.copyOf 30\nmain;app.draw 50\n');

test('top prints its measure and table, and takes steps', () => {
  assert.match(tideroot('top', stacks).stdout, /^samples: 40 in all\n.*\n +30 +75\.0% +30 +75\.0% +java\.util/);
  assert.deepEqual(names(json('top', stacks, '--hide-platform', '--drop', 'draw')), ['app.parse', 'main']);
  assert.deepEqual(names(json('top', stacks, '--focus', 'package:java')), ['java.util.Arrays.copyOf']);
});

test('callers and callees take a part of a name, unless several have it', () => {
  assert.deepEqual(names(json('callers', stacks, '--function', 'copyOf')), ['app.parse']);
  assert.deepEqual(names(json('callees', stacks, '--function', 'main')), ['app.parse', 'app.draw']);
  assert.match(json('lines', stacks, '--function', 'app').error.message, /2 functions match.*app\.parse, app\.draw/);
});

test('diff compares profiles that have no timeline', () => {
  assert.match(tideroot('diff', stacks, slower).stdout, /80 in all, against 40\n.*\n +\+40 +\+40 .*app\.draw/);
  assert.equal(json('diff', stacks, slower, '--shares').rows[0].selfDelta, 30);
});

test('export writes stacks of samples or of slices, and refuses a flag that would do nothing', () => {
  const output = join(scratch, 'stacks.pb');
  tideroot('export', stacks, '--format', 'pprof', '-o', output);
  assert.deepEqual(names(json('top', output)), names(json('top', stacks)));
  const compared = tideroot('export', before, after, '--format', 'folded', '--base-file', '0');
  assert.equal(compared.stdout, 'Frame 8000000 2000000\nFrame;Load 2000000 8000000\n');
  assert.equal(tideroot('export', before, '--format', 'svg', '--hide', 'Load').status, 2);
  assert.equal(tideroot('export', before, '--bottom-up').status, 2);
});
