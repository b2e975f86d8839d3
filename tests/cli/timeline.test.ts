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
