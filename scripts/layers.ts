// Checks that the Rust source keeps to its layers: `node --import tsx scripts/layers.ts [FOLDER]`.
// Those of the TypeScript are in biome.json.
import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { lineAt, type ModulePath, type RustFile, readCrate } from './rust-modules.ts';
import { fail } from './shell.ts';

/** By folder, its parts: each uses only those before it. */
const LAYERS: Record<ModulePath, string[]> = {
  '': ['base', 'source', 'timeline', 'profile', 'heap', 'study', 'trace', 'import', 'export', 'query', 'web'],
  timeline: ['model', 'pages', 'build', 'analysis'],
  profile: ['model', 'build', 'analysis', 'source_map'],
  heap: ['model', 'build', 'roots', 'chains', 'dominators', 'holders', 'leaks'],
  import: ['codec', 'common'],
};

const BROWSER_CRATES = /\b(?:(?:serde_)?wasm_bindgen|web_sys|js_sys)\b/g;

const root = process.argv[2] ?? 'src';
const paths = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((path) => path.endsWith('.rs'));
const files = readCrate(
  new Map(paths.sort().map((path) => [path.replaceAll(sep, '/'), readFileSync(join(root, path), 'utf8')])),
);

const isFolder = (module: ModulePath) => files.some(({ path }) => path.startsWith(`${module}/`));

/** The folder of `import` that holds a family of formats, if the module is in one. */
function familyOf(module: ModulePath): ModulePath | undefined {
  const [top, name = ''] = module.split('/');
  const folder = `${top}/${name}`;
  return top === 'import' && !LAYERS.import?.includes(name) && isFolder(folder) ? folder : undefined;
}

function whyNot(user: ModulePath, used: ModulePath): string | undefined {
  const [from, to] = [user.split('/'), used.split('/')];
  const fork = from.findIndex((name, depth) => name !== to[depth]);
  const [own, other] = [from, to].map((path) => path.slice(0, fork + 1).join('/')) as [string, string];
  const layers = LAYERS[from.slice(0, fork).join('/')] ?? [];
  const [ownRank, otherRank] = [layers.indexOf(from[fork] ?? ''), layers.indexOf(to[fork] ?? '')];
  const isUpward = ownRank >= 0 && otherRank > ownRank;
  const isIntoFamily = familyOf(used) === other && isFolder(own);
  return fork >= 0 && fork < to.length && (isUpward || isIntoFamily) ? `${own} may not use ${other}` : undefined;
}

function* misplaced({ path, module }: RustFile) {
  const [top = '', name = ''] = module.split('/');
  const isStray = LAYERS[top] && top !== 'import' && isFolder(`${top}/${name}`) && !LAYERS[top].includes(name);
  if (top && (isStray || !LAYERS['']?.includes(top))) yield `${path}:1: this is in none of the layers`;
}

function* upwardUses({ path, module, uses }: RustFile) {
  for (const { line, written, named, defining } of uses) {
    const why = whyNot(module, defining) ?? whyNot(module, named);
    if (why) yield `${path}:${line}: ${why} (${written})`;
  }
}

function* browserUses({ path, module, code }: RustFile) {
  if (module.split('/')[0] === 'web') return;
  for (const { 0: name, index } of code.matchAll(BROWSER_CRATES)) {
    yield `${path}:${lineAt(code, index)}: only web may name ${name}`;
  }
}

/** The shortest circle through a file of an importer, unless an earlier file is on it and reports it. */
function* circles(start: RustFile): Generator<string> {
  const family = familyOf(start.module);
  const later = files.slice(files.indexOf(start)).filter(({ module }) => family && familyOf(module) === family);
  const trails = new Map([[start, [] as string[]]]);
  for (const [file, trail] of trails) {
    for (const { line, written, defining, isReexport } of file.uses) {
      const next = isReexport ? undefined : later.find(({ module }) => module === defining);
      const longer = [...trail, `\n    ${root}/${file.path}:${line} uses ${written}`];
      if (next === start) {
        yield `${start.path}: a circle within ${family}${longer.join('')}`;
        return;
      }
      if (next && !trails.has(next)) trails.set(next, longer);
    }
  }
}

const violations = files.flatMap((file) =>
  [misplaced, upwardUses, browserUses, circles].flatMap((rule) => [...rule(file)]),
);
for (const violation of violations) console.log(`${root}/${violation}`);
if (violations.length > 0) fail(`the layers are broken in ${violations.length} places`);
