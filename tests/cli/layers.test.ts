// The checks that keep the source in its layers.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { test } from 'node:test';
import { scratch } from './support.ts';

function tree(files) {
  const root = mkdtempSync(join(scratch, 'tree-'));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

const CRATE = {
  'lib.rs': 'pub mod base;',
  'base/mod.rs': '// crate::query::Ask\nconst A: &str = "crate::query::Ask js_sys";\n#[cfg(test)]\nmod checks;',
  'base/checks.rs': 'use crate::query::Ask;',
  'timeline/mod.rs': 'pub use build::Builder;\npub use model::*;\npub use pages::*;',
  'timeline/model/mod.rs': 'pub struct Track;\n#[cfg(test)]\nmod tests {\n    use crate::timeline::Builder;\n}',
  'timeline/pages/mod.rs': 'use super::Track;\npub struct Page;',
  'timeline/build/mod.rs': 'use crate::timeline::{Page, model::{self, Track}};\npub struct Builder;',
  'import/mod.rs': 'pub struct Importer;\nfn all() { jvm::read(); v8::read() }',
  'import/codec/mod.rs': 'pub struct Bytes;',
  'import/jvm/mod.rs': 'use super::{Importer, codec::Bytes};\npub fn read() { records::next() }',
  'import/jvm/records.rs': 'pub fn next() {}',
  'import/v8/mod.rs': 'pub fn read() {}',
  'query/mod.rs': 'pub struct Ask;',
  'web/mod.rs': 'use wasm_bindgen::prelude::*;\nuse crate::query::Ask;',
};

function checkRust(more) {
  const root = tree({ ...CRATE, ...more });
  const args = ['--import', 'tsx', 'scripts/layers.ts', root];
  const { status, stdout } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  return [status, stdout.replaceAll(`${root}/`, '').split('\n').filter(Boolean)];
}

test('Rust that keeps to the layers passes, whatever its comments, strings and tests name', () => {
  assert.deepEqual(checkRust({}), [0, []]);
});

test('each kind of violation in Rust is named with its place', () => {
  const broken = {
    'base/a.rs': "fn quote() -> char { '\"' }\nfn f() { crate::query::Ask::new() }",
    'import/codec/a.rs': 'use crate::import::v8;',
    'import/jvm/records.rs': 'use super::read;\npub fn next() {}',
    'import/v8/a.rs': 'use super::super::{\n    codec::Bytes,\n    jvm::{records::next as n},\n};',
    'query/a.rs': 'fn f(_: js_sys::Array) {}',
    'stray.rs': '',
    'timeline/model/a.rs': 'use crate::timeline::{Builder, Page, Track};',
  };
  assert.deepEqual(checkRust(broken), [
    1,
    [
      'base/a.rs:2: base may not use query (crate::query::Ask::new)',
      'import/codec/a.rs:1: import/codec may not use import/v8 (crate::import::v8)',
      'import/jvm/mod.rs: a circle within import/jvm',
      '    import/jvm/mod.rs:2 uses records::next',
      '    import/jvm/records.rs:1 uses super::read',
      'import/v8/a.rs:1: import/v8 may not use import/jvm (super::super::jvm::records::next)',
      'query/a.rs:1: only web may name js_sys',
      'stray.rs:1: this is in none of the layers',
      'timeline/model/a.rs:1: timeline/model may not use timeline/build (crate::timeline::Builder)',
      'timeline/model/a.rs:1: timeline/model may not use timeline/pages (crate::timeline::Page)',
    ],
  ]);
});

test('the linter refuses TypeScript that reaches past its layer, types included, and circles', () => {
  const uses = (path) => `import type { A } from '${path}';\nexport type B = A;\n`;
  const broken = {
    'cli/commands/a.ts': uses('../../www/state/state.ts'),
    'cli/host/a.ts': uses('../terminal/print.ts'),
    'client/a.ts': uses('node:fs'),
    'client/circle-a.ts': "import { b } from './circle-b.ts';\nexport const a = () => b;\n",
    'client/circle-b.ts': "import { a } from './circle-a.ts';\nexport const b = () => a;\n",
    'www/panels/heap/a.ts': uses('../time/choices.ts'),
    'www/panels/heap/object/a.ts': uses('../../../timeline/stage.ts'),
    'www/state/a.ts': uses('../app/app.tsx'),
    'www/timeline/a.ts': uses('../panels/heap/choice.ts'),
    'www/ui/table/a.ts': uses('../../state/state.ts'),
  };
  const allowed = { 'www/panels/heap/b.ts': uses('../../state/timeline.ts'), 'www/app/a.ts': uses('../timeline/a.ts') };
  const cwd = tree({ ...broken, ...allowed, '.gitignore': '/lib', 'biome.json': readFileSync('biome.json') });
  const args = [resolve('node_modules/@biomejs/biome/bin/biome'), 'lint', '--reporter=github'];
  const { status, stdout } = spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
  const named = [...stdout.matchAll(/(?:noRestrictedImports|noImportCycles),file=([^,]+)/g)];
  assert.deepEqual([status, named.map(([, path]) => path.replace(`${cwd}/`, '')).sort()], [1, Object.keys(broken)]);
});
