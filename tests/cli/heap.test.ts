import assert from 'node:assert/strict';
import { test } from 'node:test';
import { EXAMPLE, json, tideroot } from './support.ts';

const BEFORE = 'tests/fixtures/jvm/jdk17-before.hprof.gz';
const AFTER = 'tests/fixtures/jvm/jdk17-after.hprof.gz';

test('leaks of two dumps start with the verdict, then the chain that grew', () => {
  const lines = tideroot('leaks', BEFORE, AFTER).stdout.split('\n');
  assert.match(lines[0], /^Memory grew in 2 places/);
  assert.match(lines[2], /^ArrayList Leaks\.LIST holds 30 InList.* 20 more/);
  assert.match(lines[5], /Leaks\.LIST\[\d+\] → Leaks\$InList 0x/);
});

test('leaks of a range of time are the objects made in it that survive', () => {
  const file = 'tests/fixtures/jvm/jdk17-leaks.jfr.gz';
  const { stdout, stderr } = tideroot('leaks', file, '--from', '0');
  assert.match(stdout, /made in this range/);
  assert.match(stderr, /note: These are samples/);
  assert.match(tideroot('chain', file, '--object', '0xffd98860').stdout, /Allocated at .* on main\n {2}Leaks\.plant/);
});

test('a chain is folded for reading and whole in JSON', () => {
  assert.match(tideroot('chain', EXAMPLE, '--type', 'Leaks.ChainTail').stdout, /× 9,999 → Leaks\.ChainNode/);
  assert.equal(json('chain', EXAMPLE, '--type', 'Leaks.ChainTail').steps.length, 10_001);
});

test('ignoring fields finds the next holder, and then none', () => {
  const ignoring = (...fields) =>
    json('chain', AFTER, '--type', 'Leaks$TwoPaths', ...fields.flatMap((field) => ['--ignore-field', field]));
  assert.equal(ignoring('Leaks.SHORT_WAY').staticField, 'Leaks.LONG_WAY');
  assert.equal(ignoring('SHORT_WAY', 'LONG_WAY').reason, 'unreachable');
});

test('lists are tables, and filter and sort', () => {
  const table = (...args) => tideroot(...args, '--limit', '1').stdout.split('\n')[1];
  assert.match(
    table('types', EXAMPLE, '--own', '--name', 'leak', '--sort', 'count'),
    /10,000 {2}Leaks\.(ChainNode|WideItem)$/,
  );
  assert.match(table('objects', EXAMPLE, '--type', 'Leaks.ChainNode'), /234 KiB +24 B {2}0x\w+ {2}Leaks\.ChainNode$/);
  assert.match(table('dominators', EXAMPLE), /0x\w+ {2}System\.Collections\.Generic\.List<Leaks\.StaticLeak>$/);
  assert.match(table('roots', EXAMPLE, '--kind', 'static'), /static of Leaks\.Registry {2}0x\w+ \+ \d+$/);
  assert.match(table('objects', AFTER, '--search', 'CAFÉ'), /java\.lang\.String {2}café$/);
  assert.equal(json('strings', AFTER, '--sort', 'count', '--ascending').rows[0].count, 2);
});

test('a reference table from a log says what kind of leak it shows', () => {
  const { stdout } = tideroot('references', 'tests/fixtures/jvm/threadtime-interleaved.txt');
  assert.match(stdout, /^global reference table: 51,200 entries, overflowed at 51,200\n.*registered again and again/);
});

test('a heap too big for retained sizes still has its chains', () => {
  // One small heap needs more room to be read than to be indexed. Many together do not.
  const files = Array(8).fill('tests/fixtures/dotnet/coreclr-heap-round3.gcdump.gz');
  const question = ['chain', ...files, '--heap', '0', '--type', 'Leaks.StaticLeak'];
  let { stdout, stderr } = tideroot(...question);
  assert.match(stdout, /retains/);
  for (let bytes = 8_000_000; /retains/.test(stdout) && bytes > 100_000; bytes = Math.round(bytes * 0.92)) {
    ({ stdout, stderr } = tideroot(...question, '--memory-limit', String(bytes)));
  }
  assert.match(stderr, /too big for the memory limit: retained sizes are missing/);
  assert.match(stdout, /^static field Items\n.*→ Leaks\.StaticLeak/);
  assert.doesNotMatch(stdout, /retains/);
});

test('a question about what is not there exits with 2', () => {
  const { status, stderr } = tideroot('chain', EXAMPLE, '--type', 'StaticLeak');
  assert.equal(status, 2);
  assert.match(stderr, /no object of type StaticLeak; it has .*Leaks\.StaticLeak/);
});
