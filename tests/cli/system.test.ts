// The commands `states` and `logs`.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { json, tideroot } from './support.ts';

const ATRACE = 'tests/fixtures/ftrace/atrace.txt';
const LOG = 'tests/fixtures/perfetto/log.pftrace';

test('states lists threads within a range, and says how to record them', () => {
  const { rows } = json('states', ATRACE, '--sort', 'blocked', '--to', '5ms');
  assert.deepEqual(
    rows.map(({ tid, blockedNs }) => [tid, blockedNs]),
    [
      [401, 3_800_000],
      [900, 0],
    ],
  );
  assert.match(tideroot('states', ATRACE, '--tid', '900').stdout, /1\.02 ms .* 900 +notes/);
  assert.match(tideroot('states', LOG).stdout, /no thread states.*sched_switch/);
});

test('logs filters lines, and keeps each on one line of the terminal', () => {
  assert.deepEqual(
    json('logs', LOG, '--level', 'warn', '--to', '8ms').rows.map(({ message }) => message),
    ['network is slow'],
  );
  const lines = tideroot('logs', LOG, '-e', 'TIMEOUT').stdout.trimEnd().split('\n');
  assert.equal(lines.length, 2);
  assert.match(lines[1], /error +8 +Net +Timeout after 5 s.*Client\.get/);
});
