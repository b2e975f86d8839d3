// Holders, threads and groups of types, on recordings that Node and the JVM really wrote.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { openTrace } from 'tideroot';
import { file, json, scratch, tideroot } from './support.ts';

const JVM = 'tests/fixtures/jvm/jdk17-after.hprof.gz';

const PROGRAM = `
const { EventEmitter } = require('node:events');
class InArray {} class InDictionary {} class InListeners {} class InMany {} class InModule {}
class App { list = []; map = new Map(); byName = {}; bus = new EventEmitter(); }
const app = (globalThis.app = new App());
let latest;
(function () {
  app.list.push(new InArray());
  const entry = new InDictionary();
  for (let i = 0; i < 200; i++) app.byName['k' + i] = i === 7 || i === 9 ? entry : {};
  const many = new InMany();
  app.list.push(many);
  app.map.set('m', many);
  app.current = many;
  latest = new InModule();
})();
(function () {
  const page = new InListeners();
  app.bus.on('a', () => page).on('b', () => page);
})();
app.peek = () => latest;
setTimeout(() => require('node:v8').writeHeapSnapshot(process.argv[2]));
`;

test('each object of a Node program has exactly the holders that the program gave it', async () => {
  const snapshot = join(scratch, 'holders.heapsnapshot');
  execFileSync(process.execPath, [file('holders.cjs', PROGRAM), snapshot]);
  const trace = await openTrace(snapshot);
  for (const [type, expected] of Object.entries({
    InArray: ['App.list[0]'],
    InDictionary: ['byName.k7', 'byName.k9'],
    InListeners: ['_events.a', '_events.b'],
    InMany: ['App.current', 'App.list[1]', 'App.map["m"]'],
    InModule: ['the variable latest'],
  })) {
    const { rows } = await trace.query('holders', { type });
    assert.deepEqual(rows.map(({ name }) => name).sort(), expected);
  }
  trace.close();
});

test('holders are printed with their chains', () => {
  const { stdout } = tideroot('holders', JVM, '--type', 'Leaks$TwoPaths');
  assert.match(
    stdout,
    /It has 2 holders.*\n\n1\. Leaks\$Hop\.to\n {2}static field\n +Leaks\.SHORT_WAY.*\n.*\n\n2\. .*\n.*\n +Leaks\.LONG_WAY/,
  );
});

test('a thread is printed with its frames and their locals', () => {
  const { stdout } = tideroot('threads', JVM, '--name', 'stack-holder');
  assert.match(stdout, /^Thread stack-holder, .*retains /);
  assert.match(stdout, /at Leaks\.holdOnStack\(.*\n {6}Leaks\$OnStack 0x\w+, retains/);
  assert.equal(tideroot('threads', 'tests/fixtures/v8/small.heapsnapshot').stdout, 'This heap records no threads.\n');
});

test('types are grouped, and narrowed to what only soft references keep', () => {
  const loader = json('types', JVM, '--by', 'loader', '--name', 'AppClassLoader').rows[0].key;
  const names = json('types', JVM, '--loader', loader, '--held', 'soft').rows.map(({ name }) => name);
  assert.deepEqual(names, ['Leaks$SoftOnly']);
  assert.match(tideroot('types', JVM, '--by', 'package').stdout, /Types {2}Group\n.* java\.util\n/s);
});
