// The core's first part alone opens a JSON trace. A failure names the function that `scripts/split/rules.ts` put off.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { contentsOf, onMissingPart } from '../../client/core-parts.ts';
import { Engine } from '../../client/engine.ts';
import { initSync } from '../../pkg/tideroot.js';
import { bundledCore } from '../../scripts/core.ts';

const module = new WebAssembly.Module(bundledCore(true).first);
const { files, partOfCommand } = contentsOf(module);
onMissingPart(initSync({ module }), (part) => {
  throw new Error(`${files[part]} is wanted: ${new Error().stack}`);
});

const FIXTURES = readdirSync('tests/fixtures/chrome').map((name) => `tests/fixtures/chrome/${name}`);

for (const path of [...FIXTURES, 'www/examples/game.json.gz']) {
  test(`${path} needs no later part`, async () => {
    const bytes = readFileSync(path);
    const engine = new Engine({ pause: setImmediate, newSpool: assert.fail }, {});
    await engine.load([
      { name: path, sized: true, size: () => bytes.length, read: (at, into) => bytes.copy(into, 0, at) },
    ]);
    for (const command of ['summary', 'tracks', 'findings', 'stats', 'sliceKinds']) await engine.query(command, {});
    const [slice] = (await engine.query('slices', { limit: 1 })).rows;
    if (slice) await engine.query('why', { name: slice.name });
    engine.free();
  });
}

test("a command's part is known before it is asked", () => {
  assert.match(files[partOfCommand.leaks], /heaps/);
  assert.match(files[partOfCommand.flame], /views/);
  assert.equal(partOfCommand.view, undefined);
});
