import assert from 'node:assert/strict';
import { test } from 'node:test';
import { file, json, tideroot } from './support.ts';

const requests = (name, slowUs) =>
  file(
    name,
    Array.from({ length: 9 }, (_, n) => [n * 100_000, n === 5 ? slowUs : 1000]).flatMap(([ts, dur]) => [
      { ph: 'X', name: 'request', pid: 1, tid: 1, ts, dur: dur + 2000 },
      { ph: 'X', name: 'query', pid: 1, tid: 1, ts, dur },
    ]),
  );
const [steady, slow] = [requests('steady.json', 1000), requests('slow.json', 41_000)];
const SENTENCE = 'request at 500 ms took 43 ms, 40 ms more than usual; query took 40 ms of that.';

test('why prints its sentence first, then the causes and both trees', () => {
  const [first, ...rest] = tideroot('why', slow, '--name', 'request').stdout.split('\n');
  assert.equal(first, SENTENCE);
  assert.match(rest.join('\n'), /\+40 ms +1 ms +41 ms +query\n[^$]*43 ms +3 ms +request\n +41 ms +1 ms +query/);
  assert.equal(json('why', slow).sentence, SENTENCE);
  assert.equal(tideroot('why', slow, '--name', 'req').status, 2);
});

test('findings lists what stands out, or says that nothing does', () => {
  assert.equal(tideroot('findings', slow).stdout.split('\n')[0], `1. ${SENTENCE}`);
  assert.match(tideroot('findings', steady).stdout, /^Nothing stands out/);
  assert.equal(json('findings', slow, steady, '--file', '1').total, 0);
});
