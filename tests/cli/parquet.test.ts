// `export --format parquet`.
import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { parquetReadObjects } from 'hyparquet';
import { file, json, scratch, tideroot } from './support.ts';

const slice = (name, ts, args?) => ({ ph: 'X', name, pid: 1, tid: 2, ts, dur: 1, args });
const exportTo = (folder, ...paths) => tideroot('export', ...paths, '--format', 'parquet', '-o', join(scratch, folder));

async function read(folder, table) {
  const names = readdirSync(join(scratch, folder, table));
  const files = names.map((name) => Uint8Array.from(readFileSync(join(scratch, folder, table, name))).buffer);
  return (await Promise.all(files.map((file) => parquetReadObjects({ file })))).flat();
}

test('the tables hold every row, across row groups, with their types and nulls', async () => {
  const many = Array.from({ length: 120_000 }, (_, index) => slice(`é${index % 3}`, 2 * index));
  const paths = [file('many.json', many), file('one.json', [slice('a', 5, { n: 1.5 })])];
  assert.equal(exportTo('types', ...paths, 'tests/fixtures/jvm/synthetic.hprof').status, 0);
  const slices = await read('types', 'slice');
  const common = {
    parent_id: null,
    track_id: 0n,
    category: null,
    dur: 1000n,
    self: 1000n,
    depth: 0n,
    unfinished: false,
  };
  assert.equal(slices.length, 120_001);
  assert.deepEqual(slices[119_999], { ...common, id: 120_000n, name: 'é2', ts: 239_998_000n, file: 'many.json' });
  assert.deepEqual(await read('types', 'arg'), [{ slice_id: 1n, key: 'n', text: null, number: 1.5, file: 'one.json' }]);
  const [{ objects }] = json('summary', 'tests/fixtures/jvm/synthetic.hprof').heaps;
  assert.equal((await read('types', 'object')).length, objects);
});

test('an export adds to its folder, replaces the same recording, and keeps namesakes apart', async () => {
  for (const day of ['monday', 'tuesday']) mkdirSync(join(scratch, day));
  const monday = file('monday/run.json', [slice('old', 0, { a: 1 })]);
  const tuesday = file('tuesday/run.json', [slice('other', 0)]);
  for (const path of [monday, tuesday]) exportTo('days', path);
  file('monday/run.json', [slice('new', 0)]);
  assert.match(exportTo('days', monday).stderr, /in place of the earlier export of 1/);
  const named = Object.fromEntries((await read('days', 'slice')).map(({ name, file }) => [name, file]));
  assert.deepEqual([named, await read('days', 'arg')], [{ new: 'run.json', other: tuesday }, []]);
});

test('a file that cannot be read fails the command but not the others, and a source map serves all', async () => {
  mkdirSync(join(scratch, 'runs'));
  file('runs/1.json', [slice('a', 0)]);
  file('runs/notes.md', '# Notes');
  const mapped = ['cpuprofile', 'js.map'].map((ending) => `tests/fixtures/source_map/shop-terser.${ending}`);
  const { status, stderr } = exportTo('mixed', join(scratch, 'absent.json'), join(scratch, 'runs'), ...mapped);
  assert.equal(status, 2);
  assert.match(stderr, /absent\.json.*\n.*notes\.md is no recording.*of 2 recordings.*1 file could not be read/s);
  assert.ok((await read('mixed', 'slice')).some(({ file }) => file === join('runs', '1.json')));
  const functions = new Set((await read('mixed', 'stack')).map((row) => row.function));
  assert.ok(json('top', ...mapped).rows.every(({ name }) => functions.has(name)));
  assert.match(tideroot('export', ...mapped, '--format', 'parquet').stderr, /needs a folder/);
  assert.match(exportTo('ranged', ...mapped, '--from', '1ms').stderr, /takes no range/);
});
