// Folders, the temporary folder, and how files are laid beside each other.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { momentText } from '../../client/summary.ts';
import { file, json, PROGRAM, scratch, tideroot } from './support.ts';

const run = (second) =>
  JSON.stringify({
    beginningOfTime: (1_700_000_000 + second) * 1e6,
    traceEvents: [{ ph: 'X', name: 'a', ts: 0, dur: 1e6 }],
  });

test('a folder opens each recording in and below it once, and names the rest', () => {
  mkdirSync(join(scratch, 'ranks/more'), { recursive: true });
  for (const name of ['rank10.json', 'rank2.json', 'more/rank0.json', '.hidden.json']) file(`ranks/${name}`, run(0));
  file('ranks/README', 'Recorded on Monday');
  symlinkSync('rank2.json', join(scratch, 'ranks/latest.json'));
  symlinkSync('..', join(scratch, 'ranks/more/up'));
  const { files, passedOver } = json('summary', join(scratch, 'ranks'));
  assert.deepEqual(
    files.map(({ name }) => name),
    ['ranks/more/rank0.json', 'ranks/rank2.json', 'ranks/rank10.json'],
  );
  assert.deepEqual(passedOver, ['ranks/README']);
});

test('a folder without files is refused', () => {
  mkdirSync(join(scratch, 'bare'));
  assert.match(json('summary', join(scratch, 'bare')).error.message, /holds no files/);
});

test('a missing temporary folder is named as the cause, for a pipe and for a compressed dump', () => {
  const dump = gzipSync(readFileSync('tests/fixtures/jvm/synthetic.hprof'));
  const env = { ...process.env, TMPDIR: join(scratch, 'gone') };
  for (const path of ['-', file('dump.gz', dump)]) {
    const { status, stderr } = spawnSync(process.execPath, [PROGRAM, 'summary', path], { env, input: dump });
    assert.equal(status, 2);
    assert.match(String(stderr), /temporary folder .*gone \(no such file or directory\)/);
  }
});

test('the summary says how files are aligned, and --align changes it', () => {
  const runs = [file('late.json', run(3600)), file('early.json', run(0))];
  assert.match(tideroot('summary', ...runs).stdout, /2023-11-14T22:13:20.000000000Z.*aligned at their starts/s);
  const { alignment, filesByAge, durationNs } = json('summary', ...runs, '--align', 'clock').timeline;
  assert.deepEqual([alignment, filesByAge, durationNs], ['clock', [1, 0], 3601e9]);
});

test('moments on other clocks keep every digit', () => {
  const row = { origin: '-1500000000', wallClock: '1700000000999999999' };
  assert.equal(momentText(row, 1, 'absolute'), '-1.499999999');
  assert.equal(momentText(row, 2, 'wall'), '2023-11-14T22:13:21.000000001Z');
  assert.equal(momentText({ ...row, wallClock: null }, 2, 'wall'), undefined);
});
