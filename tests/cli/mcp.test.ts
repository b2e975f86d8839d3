// The server, as the protocol's own client sees it.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { file, PROGRAM, scratch } from './support.ts';

async function connect(context, ...flags) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [PROGRAM, 'mcp', ...flags] }));
  context.after(() => client.close());
  const call = async (name, options = {}) =>
    JSON.parse((await client.callTool({ name, arguments: options })).content[0].text);
  return { client, call };
}

const slice = (name, ts, dur, args) => ({ ph: 'X', name, pid: 1, tid: 1, ts, dur, args });

const SERVICE = `
  class Session { constructor(user) { this.user = user; this.history = new Array(500).fill(0.5); } }
  globalThis.sessions = new Map();
  for (const path of process.argv.slice(2)) {
    for (let request = 0; request < 400; request++) {
      const token = ['Bearer', 'hunter' + 2, sessions.size].join(' ');
      sessions.set(token, new Session(token));
    }
    require('node:v8').writeHeapSnapshot(path);
  }`;

test('a client finds a leak and its chain, and sees the program’s data only if the user allows it', async (context) => {
  const files = [1, 2, 3].map((round) => join(scratch, `round-${round}.heapsnapshot`));
  execFileSync(process.execPath, [file('service.cjs', SERVICE), ...files]);
  const { client, call } = await connect(context);
  const { verdict, rows } = await call('leaks', { files });
  assert.deepEqual([verdict, rows[0].type, rows[0].count], ['leak', 'Session', 1200]);
  assert.match(rows[0].blame, /sessions/);

  const query = "SELECT text FROM field WHERE name = 'user' LIMIT 1";
  const questions = [
    ['chain', { type: 'Session' }],
    ['check', { noLeaks: true }],
    ['sql', { query }],
  ];
  const open = await connect(context, '--with-values', ...files);
  for (const [name, options] of questions) {
    const answer = await call(name, { files, ...options });
    assert.equal(answer.error, undefined);
    assert.doesNotMatch(JSON.stringify(answer), /hunter2/, name);
    assert.match(JSON.stringify(await open.call(name, options)), /hunter2/, name);
  }
  const forced = await client.callTool({ name: 'chain', arguments: { files, type: 'Session', withValues: true } });
  assert.equal(forced.isError, true);
});

test('tools have the commands’ names and the core’s options, and answers come in short pages', async (context) => {
  const { client, call } = await connect(context);
  const tools = new Map((await client.listTools()).tools.map((tool) => [tool.name, tool.inputSchema]));
  for (const name of ['summary', 'why', 'findings', 'states', 'logs', 'sql', 'tables', 'callers'])
    assert.ok(tools.has(name), name);
  for (const name of ['open', 'pack', 'scrub', 'export', 'mcp']) assert.ok(!tools.has(name), name);
  assert.ok(tools.get('slices').properties.order.enum.includes('longest'));
  assert.deepEqual(tools.get('search').required, ['files', 'text']);

  const events = Array.from({ length: 300 }, (_, at) =>
    slice('step', at * 10, 5, { at, text: 'x'.repeat(at === 7 ? 16_000 : 200) }),
  );
  const files = [file('steps.json', JSON.stringify(events).slice(0, -50))];
  const first = await call('slices', { files });
  assert.deepEqual([first.total, first.rows.length, first.nextOffset], [299, 10, 10]);
  assert.match(first.warnings[0], /steps\.json|cut|end/);
  const seen = [];
  for (let page = { nextOffset: 0 }; page.nextOffset !== undefined; ) {
    page = await call('slices', { files, args: true, limit: 1e6, offset: page.nextOffset });
    assert.ok(JSON.stringify(page).length <= 20_000);
    seen.push(...page.rows.map((row) => Number(row.args.at)));
  }
  assert.deepEqual(seen, [...Array(299).keys()]);
  assert.equal((await call('why', { files, name: 'step' })).peers, 298);
  assert.equal((await call('stats', { files, by: 'nothing' })).error.kind, 'usage');
});

test('a recording that changes is read again, and calls beyond the open ones wait their turn', async (context) => {
  const { call } = await connect(context, '--max-open', '1');
  const run = (name, lengthUs) => file(name, [slice('work', 0, lengthUs)]);
  const total = async (path) => (await call('stats', { files: [path] })).rows[0].totalNs;
  assert.deepEqual(
    await Promise.all([run('a.json', 1), run('b.json', 2), run('c.json', 3)].map(total)),
    [1000, 2000, 3000],
  );
  assert.equal(await total(run('c.json', 4)), 4000);
  for (const files of [['-'], ['/dev/stdin'], ['missing.json'], [file('c.json', 'no recording')]]) {
    assert.ok((await call('summary', { files })).error.message);
  }
  const { rows } = await call('diff', { files: [run('c.json', 5)], before: [join(scratch, 'a.json')] });
  assert.deepEqual([rows[0].selfNsDelta, rows[0].selfTime.verdict], [4000, 'too-few-runs']);
});

test('standard output holds only the protocol, and the server ends with its input', async () => {
  const server = spawn(process.execPath, [
    PROGRAM,
    'mcp',
    file('cut.json', '[{"ph":"X","name":"a","ts":0,"dur":1},{"p'),
  ]);
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const clientInfo = { name: 'test', version: '1' };
  send({ id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } });
  send({ method: 'notifications/initialized' });
  send({ id: 2, method: 'tools/call', params: { name: 'stats', arguments: {} } });
  const [ended, ids] = [once(server, 'exit'), []];
  for await (const line of createInterface(server.stdout)) if (ids.push(JSON.parse(line).id) === 2) server.stdin.end();
  assert.deepEqual(
    [ids, await ended],
    [
      [1, 2],
      [0, null],
    ],
  );
});
