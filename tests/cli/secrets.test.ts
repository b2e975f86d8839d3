// Real programs keep a secret as a string, a key and an environment variable. Nothing that is passed on may hold it.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { openTrace } from '../../lib/api.js';
import { json, PROGRAM, scratch, tideroot } from './support.ts';

/** With the numbers that the programs use as keys and in fields. */
const SECRET = /hunter|h\0u\0n\0t\0e\0r|73737373|4111111111/;
const hasJava = spawnSync('javac', ['-version']).status === 0;

function folder(name) {
  mkdirSync(join(scratch, name), { recursive: true });
  return join(scratch, name);
}

const filesIn = (path) => readdirSync(path).map((name) => join(path, name));
const textOf = (path) => readFileSync(path, 'latin1');

function record(program, ...args) {
  const { status, stderr } = spawnSync(program, args, { env: { ...process.env, PLANTED_SECRET: 'hunter' } });
  assert.equal(status, 0, String(stderr));
}

function recordNode() {
  record(process.execPath, 'tests/cli/secrets/service.cjs', folder('node'));
  return filesIn(folder('node'));
}

let javaFolder = '';
function recordJava(name) {
  if (!javaFolder) {
    javaFolder = folder('java');
    record('javac', '-encoding', 'utf8', '-d', javaFolder, 'tests/cli/secrets/Service.java');
    const recording = `-XX:StartFlightRecording=settings=profile,filename=${join(javaFolder, 'service.jfr')}`;
    record('java', recording, '-Dpassword=hunter', '-cp', javaFolder, 'Service', javaFolder, '--key=hunter');
  }
  return [join(javaFolder, name)];
}

/** The report's own text, and each recording in it as the page would read it. */
function unpacked(report) {
  const page = textOf(report);
  const [view, ...recordings] = page
    .slice(page.lastIndexOf('<script type="text/plain" id="view"'))
    .split('<script type="text/plain" data-name=');
  const partsOf = (text) => [...text.matchAll(/data-part>([^<]*)</g)].map(([, part]) => Buffer.from(part, 'base64'));
  assert.ok(recordings.length > 0);
  return [view, ...recordings.map((text) => gunzipSync(Buffer.concat(partsOf(text))).toString('latin1'))].join('\n');
}

function assertClean(text, what) {
  const at = text.search(SECRET);
  assert.equal(at, -1, `${what}: ${JSON.stringify(text.slice(Math.max(0, at - 60), at + 60))}`);
}

/** Every text that SQL can reach, and the first answers of an agent. */
async function overMcp(files, type, ...flags) {
  const client = new Client({ name: 'test', version: '1' });
  const args = [PROGRAM, 'mcp', files.at(-1), ...flags];
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  const texts = type
    ? "SELECT type || coalesce(text, '') FROM object UNION SELECT field FROM reference UNION SELECT name || text FROM field"
    : 'SELECT text FROM arg';
  const query = `SELECT text FROM (${texts}) AS texts(text) WHERE text LIKE '%hunt' || 'er%'`;
  const calls = [['summary'], ['sql', { query }], ...(type ? [['leaks'], ['chain', { type }]] : [['findings']])];
  const answers = [];
  try {
    for (const [name, options = {}] of calls) {
      const { content, isError } = await client.callTool({ name, arguments: options });
      assert.ok(!isError, content[0].text);
      answers.push(content[0].text);
    }
  } finally {
    await client.close();
  }
  return answers;
}

const PROGRAMS = [
  { format: 'V8', record: recordNode, type: 'Session', blame: /^app\.sessions holds 600 Session/ },
  {
    format: 'HPROF',
    record: () => recordJava('service.hprof'),
    type: 'Service$Session',
    blame: /^HashMap Service\.SESSIONS holds 300 Session/,
  },
  { format: 'JFR', record: () => recordJava('service.jfr') },
];

for (const { format, record, type, blame } of PROGRAMS) {
  describe(format, { skip: format !== 'V8' && !hasJava && 'no JDK is on the PATH' }, () => {
    let files = [];
    const out = (name) => join(folder(`${format}-out`), name);

    test('the recording holds the secret, and its scrubbed copy only the same answers', () => {
      files = record();
      for (const file of files) assert.match(textOf(file), SECRET);
      const copies = json('scrub', ...files, '-o', out('copy')).files.map(({ file }) => file);
      assert.equal(copies.length, files.length);
      for (const copy of copies) assertClean(textOf(copy), copy);
      const [before, after] = [files, copies].map((paths) =>
        type ? json('leaks', ...paths).rows[0].sentence : json('summary', ...paths).timeline,
      );
      assert.deepEqual(after, before);
      if (blame) assert.match(after, blame);
    });

    test('a report holds it only if asked to', () => {
      assert.equal(tideroot('pack', ...files, '-o', out('report.html')).status, 0);
      assertClean(unpacked(out('report.html')), 'report');
      assert.equal(tideroot('pack', ...files, '--with-values', '-o', out('all.html')).status, 0);
      assert.match(unpacked(out('all.html')), SECRET);
    });

    test('findings are a few kilobytes without it', () => {
      for (const name of ['findings.html', 'findings.md']) {
        assert.equal(tideroot('pack', ...files, '--findings-only', '-o', out(name)).status, 0);
        const text = textOf(out(name));
        assertClean(text, name);
        assert.ok(text.length < 8000 && text.includes(type ? 'Session' : 'service.jfr'), text);
      }
    });

    test('an agent sees it only if the user allows that', async () => {
      assertClean((await overMcp(files, type)).join(), 'MCP');
      assert.match((await overMcp(files, type, '--with-values'))[1], SECRET);
    });

    if (!type) return;

    test('a failed check names the chain without it', () => {
      const check = (...flags) => tideroot('check', ...files, '--max-count', `${type}=1`, ...flags);
      for (const flags of [[], ['--json'], ['--markdown']]) {
        const { status, stdout, stderr } = check(...flags);
        assert.equal(status, 1);
        assert.match(stdout, /sessions|SESSIONS/);
        assertClean(stdout + stderr, `check ${flags}`);
      }
      assert.match(check('--with-values').stdout, SECRET);
    });

    test('the answers that the page copies lack it for every session', async () => {
      const trace = await openTrace(files);
      const { rows } = await trace.query('objects', { type, limit: 1000 });
      const answers = async (withValues) => {
        const all = [await trace.query('leaks', { all: true, withValues })];
        for (const { id } of rows) all.push(await trace.query('chain', { object: id, withValues }));
        for (const { id } of rows.slice(0, 4)) all.push(await trace.query('holders', { object: id, withValues }));
        return JSON.stringify(all);
      };
      assert.match(await answers(true), SECRET);
      assertClean(await answers(false), 'answers');
      trace.close();
    });
  });
}
