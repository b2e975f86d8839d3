// The fields of a link that hold the choices of panels.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatLink, parseLink } from '../../client/link.ts';

function seeded(seed) {
  return (below) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return (seed >>> 8) % below;
  };
}

const PIECES = [...`"'[]{}()!~&=#%+,:@_. \\\n`, 'a', 'é', '😀', '1', 'true', 'null', '%20'];

function randomValue(random, depth = 0) {
  const some = (make) => Array.from({ length: random(4) }, make);
  const text = () => some(() => PIECES[random(PIECES.length)]).join('');
  const inner = () => randomValue(random, depth + 1);
  const kinds = [text, text, () => (random(2000) - 1000) / 8, () => [true, false, null][random(3)]];
  if (depth < 2)
    kinds.push(
      () => some(inner),
      () => Object.fromEntries(some(() => [text(), inner()])),
    );
  return kinds[random(kinds.length)]();
}

test('any choice comes back from a link as it was, through an address bar, and ends in no closing mark', () => {
  const random = seeded(1);
  for (let round = 0; round < 3000; round++) {
    const slot = ['types.filter', `roots.row:${random(9)}`, `table.top:${PIECES[random(PIECES.length)]}@x1`][random(3)];
    const kept = { [slot]: { value: randomValue(random), isPrivate: random(2) === 0 } };
    const { hash } = new URL(`http://127.0.0.1/${formatLink({ place: { kept } })}`);
    assert.deepEqual(parseLink(hash).place.kept, kept, hash);
    assert.doesNotMatch(hash, /[.,:!~*')_]$/);
  }
});

test('the stored form is short and does not change', () => {
  const kept = {
    'types.filter': { value: 'Session', isPrivate: true },
    'table.sort:types': { value: ['count', 'up'], isPrivate: false },
    'roots.row:1': { value: { root: 7 }, isPrivate: false },
  };
  const fragment = "#v=3&roots.row:1=!'root':7~&table.sort:types=('count','up')&_types.filter=Session";
  assert.equal(formatLink({ place: { kept } }), fragment);
  assert.deepEqual(parseLink(fragment).place.kept, kept);
});
