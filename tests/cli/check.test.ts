import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { file, json, tideroot } from './support.ts';

const frame = (name, ts, dur) => ({ ph: 'X', name, pid: 1, tid: 1, ts, dur });
const game = file('game.json', [
  frame('Frame', 0, 10_000),
  frame('Frame', 10_000, 30_000),
  frame('Frame end', 50_000, 90_000),
]);
const dumps = ['before', 'after'].map((name) => `tests/fixtures/jvm/jdk17-${name}.hprof.gz`);

test('a budget that is met exactly passes, and the name is matched whole', () => {
  const { status, stdout } = tideroot('check', game, '--max-duration', 'Frame=30ms', '--max-total', 'Frame=40ms');
  assert.equal(status, 0);
  assert.equal(stdout.match(/^ok /gm).length, 2);
});

test('a slow slice fails the check and is printed', () => {
  const { status, stdout } = tideroot('check', game, '--max-duration', 'Frame=16ms');
  assert.equal(status, 1);
  assert.match(stdout, /FAIL max-duration Frame: 30 ms, at most 16 ms allowed\s+longest: 30 ms at 0.010 s/);
});

test('growth between two heaps fails the check with the chain that grew', () => {
  const { passed, checks } = json(
    'check',
    ...dumps,
    '--max-growth',
    'Leaks$InList=19',
    '--max-count',
    'Leaks$InList=1000',
  );
  const [count, growth] = checks;
  assert.deepEqual([passed, count.passed, growth.passed, growth.actual], [false, true, false, 20]);
  assert.ok(growth.chain.steps.some((step) => step.via === 'LIST'));
});

test('retained bytes are checked in units', () => {
  const { status, stdout } = tideroot('check', dumps[1], '--max-bytes', 'Leaks$InList=1KiB');
  assert.equal(status, 1);
  assert.match(stdout, /LIST/);
});

test('a misspelt name is an error that offers the right one, unless it is allowed', () => {
  const { status, stderr } = tideroot('check', game, '--max-total', 'Fraem=1ms');
  assert.equal(status, 2);
  assert.match(stderr, /no slice named "Fraem" \(did you mean "Frame"\?\)/);
  assert.equal(tideroot('check', game, '--max-total', 'Fraem=1ms', '--allow-missing').status, 0);
});

test('each file that fails is named, with its slice', () => {
  const quick = file('quick.json', [frame('Frame 1', 0, 1000)]);
  const hung = file('hung.json', [{ ph: 'B', name: 'Frame 2', pid: 1, tid: 1, ts: 0 }, frame('Wait', 5, 9e6)]);
  const { status, stdout } = tideroot('check', quick, hung, '--max-duration', 'Frame *=16ms');
  assert.equal(status, 1);
  assert.match(stdout, /hung\.json: 9 s; longest: 9 s at .*, Frame 2, unfinished/);
  assert.doesNotMatch(stdout, /quick/);
});

test('a cut file passes only if that is allowed', () => {
  const cut = file('cut.json', `[${JSON.stringify(frame('Frame', 0, 1000))},{"ph":"X","na`);
  assert.equal(json('check', cut, '--max-duration', 'Frame=16ms').error.kind, 'partial');
  assert.equal(tideroot('check', cut, '--max-duration', 'Frame=16ms', '--allow-partial').status, 0);
});

test('a class name counts the instances of every class of that name', () => {
  const snapshot = file('namesakes.heapsnapshot', '');
  const program = file(
    'namesakes.cjs',
    `const First = class Twin {};
     const Second = class Twin {};
     globalThis.kept = [new First(), new Second(), new Second()];
     require('node:v8').writeHeapSnapshot(process.argv[2]);`,
  );
  spawnSync(process.execPath, [program, snapshot]);
  const [check] = json('check', snapshot, '--max-count', 'Twin=0').checks;
  assert.deepEqual([check.passed, check.actual], [false, 3]);
});

test('a check that cannot be made is an error, not a pass', () => {
  for (const args of [
    [game],
    [game, '--max-count', 'Foo=1'],
    [dumps[0], '--max-growth', 'Foo=1'],
    [dumps[0], '--max-total', 'a=1'],
  ]) {
    assert.equal(tideroot('check', ...args).status, 2, args.join(' '));
  }
});
