// The JavaScript API, and the modules that the page and the command line share.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { openTrace, TiderootError } from 'tideroot';
import { csvLine } from '../../client/csv.ts';
import { formatBytes, formatDuration, formatTime, parseBytes, parseDuration } from '../../client/format.ts';
import { formatLink, parseLink } from '../../client/link.ts';
import { packReport } from '../../client/packing.ts';
import { EXAMPLE, file, scratch } from './support.ts';

const defined = (value) => JSON.parse(JSON.stringify(value));

test('the API opens paths and bytes, and fails with typed errors', async () => {
  const trace = await openTrace([
    EXAMPLE,
    { name: 'more', bytes: Buffer.from('[{"ph":"X","name":"a","ts":0,"dur":1}]') },
  ]);
  assert.equal((await trace.query('chain', { type: 'Leaks.StaticLeak' })).root.kind, 'static');
  assert.equal((await trace.query('stats', { file: 1 })).rows[0].totalNs, 1000);
  await assert.rejects(trace.query('stats', {}, { signal: AbortSignal.abort() }), { kind: 'cancelled' });
  await assert.rejects(trace.query('nonsense'), (error) => error instanceof TiderootError && error.kind === 'usage');
  trace.close();
  await assert.rejects(trace.query('summary'), /closed/);
});

test('query takes the flags in camel case, and names an option that it does not know', async () => {
  const trace = await openTrace(EXAMPLE);
  const first = async (command, options) => (await trace.query(command, options)).rows[0];
  assert.deepEqual(await first('stats', { sort: 'self' }), await first('stats', { sort: 'selfNs' }));
  assert.deepEqual(await first('slices', { min: 1e6, max: 2e6 }), await first('slices', { minNs: 1e6, maxNs: 2e6 }));
  assert.equal((await trace.query('search', { text: 'Main', in: 'args' })).total, 20);
  assert.equal((await trace.query('chain', { type: 'Leaks.StaticLeak', ignoreRoot: ['static'] })).root, null);
  assert.equal(typeof (await trace.query('strings')).wastedBytes, 'number');
  await assert.rejects(trace.query('stats', { from: 8e9 }), { kind: 'usage', message: /unknown option `from`/ });
  await assert.rejects(trace.query('chainTree', { of: { typ: 'a' } }), /unknown option `typ`/);
  await assert.rejects(openTrace(EXAMPLE, { memoryLimit: 1 }), /unknown option `memoryLimit`/);
  trace.close();
});

test('a link of version 1 keeps its meaning', () => {
  const text =
    '#v=1&url=https://ci.test/a%2Bb.json%3Fx%3D1%26y%3D2&file=my%20run.json&size=12&title=Nightly&resume=-5&range=10,20' +
    '&area=12,15&tracks=3,4&slice=3,1,13&tab=leaks&heap=2&base=0&type=a.B%24C&object=@7&search=a%23b%2B&regex=1';
  const link = {
    urls: ['https://ci.test/a+b.json?x=1&y=2'],
    files: [{ name: 'my run.json', size: 12 }],
    title: 'Nightly',
    modifiedMs: [],
    settings: { resumeAt: '-5', align: 'overlap' },
    place: {
      view: { fromNs: 10, toNs: 20 },
      area: { fromNs: 12, toNs: 15, tracks: [3, 4] },
      slice: { track: 3, row: 1, startNs: 13 },
      search: { text: 'a#b+', regex: true },
      tab: 'leaks',
      heap: 2,
      base: 0,
      heapsInFileOrder: true,
      predatesFindings: true,
      type: 'a.B$C',
      object: '@7',
    },
  };
  assert.deepEqual(defined(parseLink(text)), link);
  assert.deepEqual(defined(parseLink(formatLink(link))), link);
});

test("other viewers' links are read, nonsense is left out, and a newer version is refused", () => {
  assert.deepEqual(parseLink('#!/?url=a+b.json&visStart=5&visEnd=9').urls, ['a+b.json']);
  assert.deepEqual(parseLink('#!/viewer?url=a&visStart=5&visEnd=9').place.absoluteView, { from: 5n, to: 9n });
  assert.deepEqual(parseLink('#profileURL=p.json&view=left-heavy').place.tab, 'flame');
  assert.deepEqual(defined(parseLink('#range=9,1&heap=-1&slice=x&area=NaN,2&view=constructor&%zz').place), {});
  assert.throws(() => parseLink('#v=4&url=a'), /version 4/);
});

test('a report past the limit is refused', async () => {
  const pack = (limit) =>
    text(
      packReport(
        '',
        [{ name: 'noise', bytes: new Blob([randomBytes(100_000)]) }],
        { fragment: '', withValues: true },
        limit,
      ),
    );
  await assert.rejects(pack(90_000), { kind: 'limit' });
  assert.ok((await pack(110_000)).length > 133_000);
});

test('CSV keeps formulas as text and numbers as numbers', () => {
  assert.equal(csvLine(['=1+1', ' @x', '-2', -2, 'a,"b"', null, 'a;=b']), `'=1+1,' @x,'-2,-2,"a,""b""",,"a;=b"\r\n`);
});

test('amounts read and print in units', () => {
  assert.deepEqual([0, 999, 999_700, 1_250_000, -4e12].map(formatDuration), [
    '0 ns',
    '999 ns',
    '1 ms',
    '1.25 ms',
    '-4,000 s',
  ]);
  assert.deepEqual([1023, 1536].map(formatBytes), ['1,023 B', '1.5 KiB']);
  assert.deepEqual([0, 1_204_550_000].map(formatTime), ['0.000 s', '1.204\u202f550 s']);
  assert.deepEqual(['15', '1.5ms', '2 s', '3us', 'ms', '1constructor'].map(parseDuration), [
    15,
    1.5e6,
    2e9,
    3000,
    undefined,
    undefined,
  ]);
  assert.deepEqual(['1KiB', '1kB', '2g'].map(parseBytes), [1024, 1000, 2 ** 31]);
});

test('the declarations type a strict program with an older target', () => {
  mkdirSync(join(scratch, 'node_modules'));
  symlinkSync(process.cwd(), join(scratch, 'node_modules/tideroot'));
  const program = `import { openTrace } from 'tideroot';
    const [row] = (await (await openTrace([])).query('leaks', { limit: 1 })).rows;
    export const sentence: string = row.sentence;
    // @ts-expect-error
    row.nonsense;`;
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022', file('user.mts', program)];
  const compiler = join(process.cwd(), 'node_modules/typescript/bin/tsc');
  const { status, stdout } = spawnSync(process.execPath, [compiler, ...flags], { cwd: scratch, encoding: 'utf8' });
  assert.deepEqual([status, stdout], [0, '']);
});
