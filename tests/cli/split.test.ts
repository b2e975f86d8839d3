// The splitter, on made-up programs whose whole form is the reference.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { joinPart, onMissingPart } from '../../client/core-parts.ts';
import {
  customSection,
  HEADER,
  joined,
  name,
  number,
  SECTION,
  section,
  sized,
  vector,
} from '../../scripts/split/binary.ts';
import { readModule } from '../../scripts/split/module.ts';
import { plan } from '../../scripts/split/plan.ts';
import { writeParts } from '../../scripts/split/write.ts';

const RULES = {
  crate: 'app',
  first: ['heap::model'],
  alwaysRun: /recognise/,
  later: [
    { name: 'heap', paths: ['heap'] },
    { name: 'jvm', paths: ['jvm'] },
    { name: 'zip', paths: ['zip'], isApart: true },
  ],
};

/**
 * Each function hashes its argument with its number, with what the memory and a global hold, with the host's answer,
 * and with the results of its `calls` and `pointers`, which index this list. The first is exported as `run`.
 */
function program(functions) {
  const [I32, ADD, MULTIPLY, NOP] = [0x7f, 0x6a, 0x6c, 1];
  const constant = (value) => [0x41, number(value)];
  const pointed = [...new Set(functions.flatMap(({ pointers = [] }) => pointers))];
  const body = ({ calls = [], pointers = [], isSmall }, index) => [
    [0, Array(isSmall ? 0 : 1000).fill(NOP)],
    [0x20, 0, constant(31), MULTIPLY, constant(index), ADD, 0x10, 0],
    // A vector and a float whose bytes look like calls.
    [0xfd, 0x0c, Array(16).fill(0x10), 0xfd, 0x1b, 0, ADD, 0x43, Array(4).fill(0x10), 0x1a],
    calls.map((callee) => [0x10, number(callee + 1)]),
    pointers.map((target) => [constant(pointed.indexOf(target) + 1), 0x11, 0, 0]),
    [constant(0), 0x28, 2, 0, ADD, 0x23, 0, ADD, 0x24, 0, constant(0), 0x23, 0, 0x36, 2, 0, 0x23, 0, 0x0b],
  ];
  return joined([
    HEADER,
    section(SECTION.type, vector([[0x60, vector([I32]), vector([I32])]])),
    section(SECTION.import, vector([[name('host'), name('mix'), 0, 0]])),
    section(SECTION.function, vector(functions.map(() => 0))),
    section(SECTION.table, vector([[0x70, 0, number(pointed.length + 1)]])),
    section(SECTION.memory, vector([[0, 1]])),
    section(SECTION.global, vector([[I32, 1, constant(7), 0x0b]])),
    section(SECTION.export, vector([[name('run'), 0, 1]])),
    section(SECTION.element, vector([[0, constant(1), 0x0b, vector(pointed.map((target) => number(target + 1)))]])),
    section(SECTION.code, vector(functions.map((it, index) => sized(body(it, index))))),
    customSection('name', section(1, vector(functions.map((it, index) => [number(index + 1), name(it.name)])))),
  ]);
}

const start = (wasm) => new WebAssembly.Instance(new WebAssembly.Module(wasm), { host: { mix: (x) => x ^ 5 } }).exports;

/** Runs it whole and in parts, and gives the names of the parts that were loaded. */
function loadedBy(functions) {
  const wasm = program(functions);
  const module = readModule(wasm);
  const { first, later } = writeParts(module, plan(module, RULES), true);
  const [whole, split, loaded] = [start(wasm), start(first), []];
  onMissingPart(split, (part) => {
    loaded.push(RULES.later[part].name);
    joinPart(split, new WebAssembly.Module(later[part]));
  });
  for (const argument of [1, 2]) assert.equal(split.run(argument), whole.run(argument));
  assert.equal(new Set(loaded).size, loaded.length);
  return loaded;
}

const calling = (callee) => loadedBy([{ name: 'app::run', calls: [1] }, callee]);
const pointingAt = (target) => loadedBy([{ name: 'app::run', pointers: [1] }, target]);

test('a call is put off by its own path, and a pointer by its type arguments too', () => {
  assert.deepEqual(calling({ name: 'app::heap::index::h0123456789abcdef' }), ['heap']);
  assert.deepEqual(calling({ name: '<app[1f]::jvm::Reader as core[2e]::Clone>::clone' }), ['jvm']);
  assert.deepEqual(calling({ name: 'app::ask::<app::heap::Types>' }), []);
  assert.deepEqual(pointingAt({ name: 'app::ask::<app::heap::Types>' }), ['heap']);
});

test('small functions, exceptions and what every load runs stay in the first part', () => {
  assert.deepEqual(calling({ name: 'app::heap::is_empty', isSmall: true }), []);
  assert.deepEqual(pointingAt({ name: 'app::heap::is_empty', isSmall: true }), []);
  assert.deepEqual(calling({ name: 'app::heap::model::count' }), []);
  assert.deepEqual(calling({ name: 'app::heaped::count' }), []);
  assert.deepEqual(
    loadedBy([
      { name: 'app::run', pointers: [1] },
      { name: 'app::jvm::recognise', calls: [2] },
      { name: 'app::jvm::magic' },
    ]),
    [],
  );
});

test("a later part has its own copy of another's code, unless that lies apart", () => {
  const through = (name) =>
    loadedBy([{ name: 'app::run', calls: [1] }, { name: 'app::jvm::read', calls: [2] }, { name }]);
  assert.deepEqual(through('app::heap::add'), ['jvm']);
  assert.deepEqual(through('zip::list'), ['jvm', 'zip']);
});

test('any program computes in parts what it does whole', () => {
  let seed = 1;
  const below = (limit) => {
    seed = (seed * 48271) % 0x7fffffff;
    return seed % limit;
  };
  const paths = ['app::load', 'app::heap', 'app::heap::model', 'app::jvm', 'zip', 'core::sort'];
  const loaded = new Set();
  for (let round = 0; round < 40; round++) {
    // More than one byte numbers.
    const count = 2 + below(200);
    const some = (after) => Array.from({ length: below(3) }, () => after + 1 + below(40)).filter((it) => it < count);
    const functions = Array.from({ length: count }, (_, index) => ({
      name: `${paths[below(paths.length)]}::f${below(99)}::<${paths[below(paths.length)]}::T>`,
      isSmall: below(3) === 0,
      calls: some(index),
      pointers: some(index),
    }));
    for (const part of loadedBy(functions)) loaded.add(part);
  }
  assert.equal(loaded.size, RULES.later.length);
});
