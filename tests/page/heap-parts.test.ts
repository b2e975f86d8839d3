// The parts of the heap panels that need no page.
import { expect, test } from '@playwright/test';
import { shortField, shortFrame, shortType } from '../../www/panels/heap/shorten.ts';
import { fold, isUnfolded, rowCount, runsOfPage, unfold } from '../../www/panels/heap/unfolding.ts';
import { activeTab } from '../../www/state/tabs.ts';

test('names lose their packages, and addresses and keys lose nothing', () => {
  expect(shortType('java.util.HashMap$Node[]')).toBe('HashMap$Node[]');
  expect(shortType('class a.b.C')).toBe('class C');
  expect(shortType('System.Collections.Generic.List<My.App.Page,System.String>')).toBe('List<Page,System.String>');
  expect(shortType('Window / https://www.example.com')).toBe('Window / https://www.example.com');
  expect(shortField('com.example.Player.cache["see www.example.com"]')).toBe('Player.cache["see www.example.com"]');
  expect(shortField('a.b.C.map[java.lang.Object 0x1f][3]')).toBe('C.map[Object 0x1f][3]');
  expect(shortFrame('a.b.C$D.run(C.java:7)')).toBe('C$D.run(C.java:7)');
  expect(shortField('the variable a of f (app.min.js:21)')).toBe('the variable a of f (app.min.js:21)');
});

test('samples without chains do not lead the page', () => {
  const tabs = [
    { id: 'stats', section: 'time' },
    { id: 'leaks', section: 'heap' },
  ];
  const opensOn = (heap, id = null) => activeTab(tabs, { heaps: [heap], defaultHeap: 0 }, id).id;
  expect(opensOn({ sampled: true, hasRoots: false })).toBe('stats');
  expect(opensOn({ sampled: true, hasRoots: false }, 'leaks')).toBe('leaks');
  expect(opensOn({ sampled: true, hasRoots: true })).toBe('leaks');
  expect(opensOn({ sampled: false, hasRoots: false })).toBe('leaks');
});

test('any page of a folded and unfolded tree equals that of a plain walk', () => {
  let seed = 7;
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  const childCount = (node) => 1 + ((node.length + Number(node.at(-1) ?? 3)) % 4);
  const nameOf = (parent, index) => `${parent ?? ''}${index}`;
  const open = new Set<string>();
  const walk = (parent, depth) =>
    Array.from({ length: childCount(parent ?? '') }, (_, index) => ({ parent, depth, index })).flatMap((spot) => {
      const node = nameOf(parent, spot.index);
      return [spot, ...(open.has(node) ? walk(node, depth + 1) : [])];
    });

  let runs = [{ parent: null, depth: 0, first: 0, count: childCount('') }];
  for (let turn = 0; turn < 200; turn++) {
    const before = walk(null, 0);
    const spot = before[random(before.length)];
    const node = nameOf(spot.parent, spot.index);
    expect(isUnfolded(runs, node)).toBe(open.has(node));
    runs = open.has(node) ? fold(runs, node) : unfold(runs, spot, node, childCount(node));
    if (open.has(node)) for (const other of open) other.startsWith(node) && open.delete(other);
    else open.add(node);

    const all = walk(null, 0);
    const [offset, limit] = [random(all.length), 1 + random(12)];
    const page = runsOfPage(runs, offset, limit).flatMap(({ parent, depth, first, count }) =>
      Array.from({ length: count }, (_, place) => ({ parent, depth, index: first + place })),
    );
    expect([rowCount(runs), page]).toEqual([all.length, all.slice(offset, offset + limit)]);
  }
});
