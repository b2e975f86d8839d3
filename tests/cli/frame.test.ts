import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { test } from 'node:test';
import { file, json, PROGRAM, scratch, tideroot } from './support.ts';

const slice = (name, ts = 0, dur = 10) => ({ ph: 'X', name, pid: 1, tid: 1, ts, dur });
const game = file('game.json', [slice('Frame', 0, 16000), slice('Physics', 1000, 4000)]);

test('every command in the overview has help', () => {
  const names = [...tideroot('--help').stdout.matchAll(/^ {2}(\w+) /gm)].map(([, name]) => name);
  for (const name of 'summary slices stats types objects chain roots references leaks diff open pack check'.split(
    ' ',
  )) {
    assert.ok(names.includes(name), name);
  }
  for (const name of names) assert.match(tideroot(name, '--help').stdout, new RegExp(`^Usage: tideroot ${name} FILE`));
});

test('wrong usage and unreadable input exit with 2 and a typed error', () => {
  const cases = [
    [['stats'], 'usage', /no file/],
    [['stats', game, '--limit', 'many'], 'usage', /--limit takes a whole number, not "many"/],
    [['stats', game, '--from', '3 weeks'], 'usage', /--from takes/],
    [['stats', game, '--colour'], 'usage', /--colour.*stats --help/],
    [['statz', game], 'usage', /neither a command nor a file/],
    [['stats', `${scratch}/missing.json`], 'unreadable', /missing.json: no such file/],
    [['stats', mkdtempSync(`${scratch}/empty-`)], 'unreadable', /folder holds no files/],
    [['stats', file('empty', '')], 'empty', /empty/],
    [['stats', file('notes.txt', 'a shopping list')], 'unknown-format', /notes.txt/],
  ];
  for (const [args, kind, message] of cases) {
    const { status, stdout } = tideroot(...args, '--json');
    const { error } = JSON.parse(stdout);
    assert.deepEqual([status, error.kind], [2, kind], args.join(' '));
    assert.match(error.message, message);
  }
});

test('times take units', () => {
  assert.equal(json('stats', game, '--from', '1.5ms', '--to', '0.002s', '--name', 'Physics').rows[0].totalNs, 500_000);
});

test('a pipe is read like a file', () => {
  const input = JSON.stringify([slice('Piped')]);
  const { stdout } = spawnSync(process.execPath, [PROGRAM, 'stats', '-', '--json'], { input, encoding: 'utf8' });
  assert.equal(JSON.parse(stdout).rows[0].name, 'Piped');
});

test('warnings go to standard error and leave the status at 0', () => {
  const { status, stdout, stderr } = tideroot(
    'summary',
    file('cut.json', `[${JSON.stringify(slice('a'))},{"ph":"X","na`),
    '--json',
  );
  assert.equal(status, 0);
  assert.equal(JSON.parse(stdout).timeline.threadSlices, 1);
  assert.match(stderr, /^warning: /);
});

test('names cannot drive the terminal or a spreadsheet', () => {
  const name = '=cmd|"x"\x1b[2J\x9b31m\nFAKE ROW\u202e';
  const hostile = file('hostile.json', [slice(name), { ph: 'M', name: 'thread_name', pid: 1, tid: 1, args: { name } }]);
  for (const args of [['stats'], ['slices'], ['slices', '--json'], ['slices', '--csv']]) {
    const { stdout } = tideroot(...args, hostile);
    assert.match(stdout, /FAKE ROW/);
    assert.doesNotMatch(stdout.replace(/\r?\n/g, ''), /[\p{Cc}\u202e]/u);
    assert.doesNotMatch(stdout, /^FAKE ROW/m);
  }
  assert.equal(json('stats', hostile).rows[0].name, name);
  assert.doesNotMatch(tideroot('slices', hostile, '--csv').stdout, /(^|,)"?=/m);
});

test('at the memory budget it says where it stopped, and can read on from there', () => {
  const events = Array.from({ length: 200_000 }, (_, index) => slice(`slice ${index}`, index * 20));
  const big = file('big.json', events);
  const first = json('summary', big, '--memory-limit', '8MiB');
  assert.equal(first.warnings[0].kind, 'memory-limit');
  assert.ok(first.timeline.threadSlices > 0 && first.timeline.threadSlices < events.length);
  const rest = json('summary', big, `--resume-at=${first.files[0].resumeAt}`);
  // The slice at which it stopped is in both.
  assert.equal(first.timeline.threadSlices + rest.timeline.threadSlices, events.length + 1);
});
