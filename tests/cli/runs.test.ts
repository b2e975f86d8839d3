// Grouping, and runs against runs, from the terminal.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { file, json, scratch, tideroot } from './support.ts';

const slice = (name, ts, dur, args) => ({ ph: 'X', name, pid: 1, tid: 1, ts, dur, args });

/** It would end a cell, a code span and a block, and then make a link and mention someone. */
const HOSTILE = 'x|``` [a](http://b) @c\n/home/alice/app.py';

const requests = (workUs) =>
  [0, 1, 2].flatMap((at) => [
    slice('request', at * 1000, 100 + workUs + at, { route: at ? '/docs' : '/' }),
    slice(HOSTILE, at * 1000, workUs),
  ]);

const runs = join(scratch, 'runs');
for (const [side, workUs] of Object.entries({ base: 100, head: 200 })) {
  mkdirSync(join(runs, side), { recursive: true });
  for (const run of [1, 2, 3, 4]) file(`runs/${side}/${run}.json`, requests(workUs + run));
}
const [base, head] = [join(runs, 'base'), join(runs, 'head')];

test('a grouped row leads to its slices, which can show their arguments', () => {
  const run = join(base, '1.json');
  assert.match(
    tideroot('stats', run, '--by', 'args.route').stdout,
    /p95 .*\n +2 .* 202 µs +203 µs .* request +\/docs\n/,
  );
  assert.deepEqual(
    json('stats', run, '-e', '"route":"/"').rows.map((row) => [row.name, row.count]),
    [['request', 1]],
  );
  const { rows } = json('slices', run, '--where', 'args.route=/docs', '--args');
  assert.deepEqual(
    rows.map((row) => row.args),
    [{ route: '/docs' }, { route: '/docs' }],
  );
});

test('the earlier runs may be a folder, an archive, or among the other files', () => {
  const archive = join(scratch, 'base.tar');
  execFileSync('tar', ['-cf', archive, '-C', runs, 'base']);
  for (const given of [
    [head, '--before', base],
    [runs, '--before', base],
    [head, head, '--before', archive],
  ]) {
    const { beforeFiles, afterFiles, rows } = json('diff', ...given);
    assert.deepEqual(
      [beforeFiles.length, afterFiles.length, rows[0].name, rows[0].selfNsDelta],
      [4, 4, HOSTILE, 300_000],
    );
  }
  assert.match(tideroot('diff', head, '--before', base).stdout, /\+300 µs +\+98% \(\+93% to \+102%\) slower/);
});

test('the gate fails on a regression, and cannot tell from too few runs', () => {
  const check = (...given) => tideroot('check', ...given, '--max-regression', 'request=10%');
  const failed = check(head, '--before', base);
  assert.equal(failed.status, 1);
  assert.match(
    failed.stdout,
    /^FAIL max-regression request: 204 µs → 304 µs, \+49% \(95% interval: .*\n +\+100 µs of self time in x/,
  );
  assert.equal(check(base, '--before', head).status, 0);
  const few = check(head, '--before', join(base, '1.json'), '--markdown');
  assert.equal(few.status, 2);
  assert.match(few.stdout, /could not tell[\s\S]*1 before and 4 after/);
});

test('in Markdown, text from a file stays in code, and the gate names no account unless asked to', () => {
  const budgets = ['--max-regression', 'request=10%', '--max-duration', 'x*=1us'];
  const [diff, check] = [['diff'], ['check', ...budgets]].map(
    (command) => tideroot(...command, head, '--before', base, '--markdown').stdout,
  );
  assert.ok(
    diff.includes('| ````x\\|``` [a](http://b) @c\\n/home/alice/app.py```` | 103 µs | 203 µs | +100 µs | slower |'),
  );
  assert.match(check, /^### Tideroot: 2 of 2 budgets exceeded\n[\s\S]*````text\n.* took 204 µs/);
  for (const text of [diff, check]) assert.doesNotMatch(text.replace(/````[\s\S]*?````/g, ''), /http|@c/);
  const outputs = [[], ['--json'], ['--markdown']].map(
    (form) => tideroot('check', head, '--before', base, ...budgets, ...form).stdout,
  );
  assert.deepEqual(
    outputs.map((text) => text.includes('alice')),
    [false, false, false],
  );
  assert.match(tideroot('check', head, '--max-duration', 'x*=1us', '--with-values').stdout, /alice/);
});
