// SQL through the API and the command line. Starting the engine takes seconds, so tests share a trace.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { openTrace } from 'tideroot';
import { STARTERS, startersFor } from '../../client/sql/starters.ts';
import { file, scratch, tideroot } from './support.ts';

const request = (ts, dur, route) => ({ ph: 'X', name: 'request', pid: 1, tid: 2, ts, dur, args: { route } });
const ODD_NAME = "it's \u0000 é😀'); DROP";
const REQUESTS = file('requests.json', [
  request(0, 100, '/a'),
  request(200, 300, '/a'),
  request(600, 50, '=b'),
  { ph: 'X', name: ODD_NAME, pid: 1, tid: 2, ts: 210, dur: 40 },
]);
const FIXTURES = [
  'jvm/jdk17-after.hprof.gz',
  'perfetto/android.pftrace',
  'stacks/bakery.folded',
  'v8/small.heapsnapshot',
];

const trace = await openTrace([REQUESTS, ...FIXTURES.map((path) => `tests/fixtures/${path}`)]);
after(trace.close);
const rows = async (query, control?) => (await trace.query('sql', { query }, control)).rows;
const OURS = "file = 'requests.json'";

test('a query gets the columns that it reads, whatever was loaded before', async () => {
  assert.deepEqual(await rows(`SELECT count(*) AS n FROM slice WHERE ${OURS} AND self < dur`), [{ n: 1 }]);
  const byRoute = `SELECT a.text, max(dur) AS ns FROM slice s JOIN arg a ON a.slice_id = s.id WHERE s.${OURS} GROUP BY 1`;
  assert.deepEqual(await rows(`${byRoute} ORDER BY 1`), [
    { text: '/a', ns: 300_000 },
    { text: '=b', ns: 50_000 },
  ]);
  const [{ whole }] = await rows(`SELECT s AS whole FROM slice s WHERE ${OURS} AND depth = 1`);
  assert.deepEqual([whole.name, whole.ts, whole.category, whole.unfinished], [ODD_NAME, 210_000, null, false]);
  const slice = await trace.query('tableSlice', { id: whole.parent_id });
  assert.equal((await trace.query('slice', { slice })).startNs, 200_000);
});

test('names behave as text', async () => {
  const query = `SELECT name[1:2] AS start, lag(name, 1, 'none') OVER (ORDER BY ts) AS before FROM slice WHERE ${OURS}`;
  assert.deepEqual((await rows(`${query} ORDER BY ts`))[0], { start: 're', before: 'none' });
  assert.deepEqual(await rows("SELECT id FROM slice WHERE name = 'no such name'"), []);
  const names = (await rows(`SELECT DISTINCT name FROM slice WHERE ${OURS} ORDER BY name`)).map(({ name }) => name);
  assert.deepEqual(names, [ODD_NAME, 'request']);
});

test('objects have the ids, sizes and fields that other questions give', async () => {
  const [object] = await rows("FROM object WHERE type = 'Leaks$InList' ORDER BY id LIMIT 1");
  const details = await trace.query('object', { heap: object.heap, object: object.id });
  assert.deepEqual([object.retained, object.dominator_id], [details.object.retainedBytes, details.dominator.id]);
  const held = `SELECT field, type FROM reference JOIN object ON id = owned_id WHERE owner_id = '${object.id}'`;
  assert.deepEqual(await rows(`${held} AND field = 'data'`), [{ field: 'data', type: 'byte[]' }]);
  const main = "SELECT object_id FROM field WHERE name = 'name' AND text = 'main'";
  const priority = `SELECT number FROM field WHERE name = 'priority' AND object_id IN (${main})`;
  assert.deepEqual(await rows(priority), [{ number: 5 }]);
});

test('values reach JSON whole, and a result can be paged', async () => {
  const query = `SELECT 9007199254740992 AS a, 9007199254740993 AS b, sum(2) AS c, 1.25 AS d, 'nan'::DOUBLE AS e,
    [{x: 1::BIGINT}] AS f, map {'k': 0.5} AS g, DATE '2020-01-02' AS h, 1 AS h`;
  assert.deepEqual(await rows(query), [
    {
      a: 2 ** 53,
      b: '9007199254740993',
      c: 2,
      d: 1.25,
      e: 'NaN',
      f: [{ x: 1 }],
      g: { k: 0.5 },
      h: '2020-01-02',
      h_1: 1,
    },
  ]);
  assert.deepEqual(await trace.query('sql', { query: 'FROM range(9) t(n)', offset: 7, limit: 5 }), {
    columns: ['n'],
    total: 9,
    rows: [{ n: 7 }, { n: 8 }],
  });
  await assert.rejects(rows('FROM range(1_000_001)'), { kind: 'limit', message: /give a limit/ });
  await assert.rejects(trace.query('sql', { sql: 'SELECT 1' }), /unknown option `sql`/);
});

test('every starting query runs', async () => {
  assert.ok(startersFor(await trace.query('tables')).length >= 12);
  for (const { title, sql } of STARTERS) await assert.doesNotReject(rows(sql), title);
  const maps = await rows(
    STARTERS.find(({ title }) => title.includes('subclasses')).sql.replace(/= \(SELECT max.*/, '>= 0'),
  );
  assert.ok(
    maps.some(({ type }) => type === 'java.util.HashMap') && maps.every(({ type }) => /Map|Table|\$/.test(type)),
  );
});

test('an error has its place in the text', async () => {
  for (const [query, word] of [
    ["SELECT 'é😀', nme FROM slice", 'nme'],
    ["SELECT 'é😀' FROM slice WHERE ORDER", 'ORDER'],
    ["SELECT 'é😀',\n CAST(name AS INTEGER) FROM slice", 'CAST'],
  ])
    await assert.rejects(rows(query), { kind: 'usage', offset: query.indexOf(word) });
});

test('SQL reads no file or URL, loads nothing and changes nothing', async () => {
  let connections = 0;
  const server = createServer((_, response) => response.end('a\n1')).on('connection', () => connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const [url, written] = [`http://127.0.0.1:${server.address().port}/a.csv`, join(scratch, 'written')];
  const refused = [
    `FROM read_text('${REQUESTS}')`,
    `FROM glob('${scratch}/*')`,
    `FROM read_csv('${url}')`,
    `FROM '${url}'`,
    `INSTALL json FROM '${url}'`,
    `COPY slice TO '${written}'`,
    `FROM enable_logging(storage = 'file', storage_path = '${written}')`,
    `FROM query('FROM system.main.enable_logging()')`,
    'SET enable_external_access = true',
    'DROP VIEW slice',
    "SELECT 1'); DROP VIEW slice; --",
    'SELECT 1; DROP VIEW slice',
  ];
  try {
    for (const query of refused) await assert.rejects(rows(query), { kind: 'usage' }, query);
  } finally {
    server.close();
  }
  assert.deepEqual([connections, existsSync(written)], [0, false]);
  assert.deepEqual(await rows(`SELECT count(*) AS n FROM slice WHERE ${OURS}`), [{ n: 4 }]);
});

test('a cancelled query, and one that runs out of memory, leave the trace open', async () => {
  const small = await openTrace(REQUESTS, { memoryBytes: 32 << 20 });
  const count = async () => (await small.query('sql', { query: 'SELECT count(*) AS n FROM slice' })).rows;
  assert.deepEqual(await count(), [{ n: 4 }]);
  const endless = { query: 'SELECT sum(hash(range)) FROM range(1e15::BIGINT)' };
  await assert.rejects(small.query('sql', endless, { signal: AbortSignal.timeout(300) }), { kind: 'cancelled' });
  const greedy = { query: 'SELECT count(DISTINCT range) FROM range(1e9::BIGINT)' };
  await assert.rejects(small.query('sql', greedy), { kind: 'limit', message: /ran out of memory/ });
  assert.deepEqual(await count(), [{ n: 4 }]);
  small.close();
});

test('the command prints CSV, points at a mistake, and lists the tables', () => {
  const csv = tideroot(
    'sql',
    REQUESTS,
    REQUESTS,
    '--csv',
    '--offset=2',
    '--limit=2',
    '-q',
    'SELECT text, file FROM arg',
  );
  assert.equal(csv.stdout, "text,file\r\n'=b,requests.json (0)\r\n/a,requests.json (1)\r\n");
  const { status, stderr } = tideroot('sql', REQUESTS, '-q', 'SELECT\n  nme FROM slice');
  assert.equal(status, 2);
  assert.match(stderr, /^ {2}nme FROM slice\n {2}\^\ntideroot: line 2, column 3: .*"nme"/);
  assert.match(tideroot('sql', REQUESTS).stdout, /^arg +slice_id, key, text, number, file$/m);
});
