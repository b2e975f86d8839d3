// Which file of a Rust crate uses which. It reads formatted source as text; code for tests alone is left out.

/** A module's path from the crate's root, such as `heap/model/graph`; the root's is empty. */
export type ModulePath = string;

export interface Use {
  line: number;
  written: string;
  /** The module that the path names, and the one that defines the item. A re-export makes them differ. */
  named: ModulePath;
  defining: ModulePath;
  isReexport: boolean;
}

export interface RustFile {
  path: string;
  module: ModulePath;
  /** Without comments, literals and tests, line for line. */
  code: string;
  uses: Use[];
}

const COMMENT_OR_LITERAL =
  /\/\/.*|\/\*[\s\S]*?\*\/|\bb?r(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.[^']*|[^'\\])'/gu;
/** As rustfmt writes it, an item ends on its first line or at the first closer with its own indent. */
const TEST_ITEM = /^( *)#\[cfg\((?:all\()?test\b.*\n(?:\1#.*\n| *\n)*(?:.*[;,}]$|[\s\S]*?^\1(?:\};?|[)\]];)$)/gm;
const INLINE_MODULE = /^( *)(?:pub\S* )?mod \w+ \{$[\s\S]*?^\1\}/gm;
const USE_OR_PATH = /\b(pub(?:\([^)]*\))? )?use ([^;]+);|(?<![\w:])\w+(?:::\w+)+/g;
const DEFINITION = /\b(?:struct|enum|union|trait|type|fn|const|static|macro_rules!) (\w+)/g;

const blank = (text: string) => text.replace(/[^\n]/g, ' ');
const child = (module: ModulePath, name: string) => (module ? `${module}/${name}` : name);
const parent = (module: ModulePath) => module.split('/').slice(0, -1).join('/');
export const lineAt = (code: string, index: number) => code.slice(0, index).split('\n').length;

/** `a::{b, c::{self, d as e}}` as `a::b`, `a::c` and `a::c::d as e`. */
function flatten(tree: string): string[] {
  const innermost = /((?:\w+::)*)\{([^{}]*)\}/;
  const items = (list: string) => list.split(',').flatMap((item) => item.trim() || []);
  while (innermost.test(tree)) {
    tree = tree.replace(innermost, (_, prefix, list) => String(items(list).map((item) => prefix + item)));
  }
  return items(tree).map((path) => path.replace(/::self\b/, ''));
}

function parse(path: string, text: string) {
  const code = text.replaceAll('\r', '').replace(COMMENT_OR_LITERAL, blank).replace(TEST_ITEM, blank);
  const inline = [...code.matchAll(INLINE_MODULE)];
  const paths = [...code.matchAll(USE_OR_PATH)].flatMap(({ 0: whole, 1: visibility, 2: tree, index }) => {
    // An inline module counts as part of its file.
    const isInline = inline.some((module) => module.index < index && index < module.index + module[0].length);
    return (tree ? flatten(tree) : [whole]).map((item) => {
      const [written = '', alias] = item.split(' as ');
      const segments = (isInline ? written.replace(/^super/, 'self') : written).split('::');
      const binds = tree && (alias ?? segments.at(-1));
      return { line: lineAt(code, index), written, segments, binds, isReexport: !!visibility };
    });
  });
  const defined = new Set([...code.matchAll(DEFINITION)].map(([, name]) => name));
  return { path, module: path.replace(/(^lib|\/mod)?\.rs$/, ''), code, paths, defined };
}

/** Takes each file's text by its path within `src`. */
export function readCrate(texts: Map<string, string>): RustFile[] {
  const forTests = [...texts].flatMap(([path, text]) => {
    const declared = text.matchAll(/#\[cfg\((?:all\()?test\b.*\s+(?:pub\S* )?mod (\w+);/g);
    return [...declared].map(([, name]) => `${child(parse(path, '').module, String(name))}/`);
  });
  const files = [...texts]
    .map(([path, text]) => parse(path, text))
    .filter(({ module }) => !forTests.some((prefix) => `${module}/`.startsWith(prefix)));
  const byModule = new Map(files.map((file) => [file.module, file]));

  /** The module where a path ends. With `seen`, which guards against circles, it goes on through imports. */
  function walk(module: ModulePath, [name, ...rest]: string[], seen?: Set<object>): ModulePath | undefined {
    if (name === undefined || name === '*') return module;
    const next = { crate: '', self: module, super: parent(module) }[name] ?? child(module, name);
    const file = byModule.get(module);
    if (byModule.has(next)) return walk(next, rest, seen);
    if (!seen) return module;
    const imports = (binds: string) => file?.paths.filter((path) => path.binds === binds && !seen.has(path)) ?? [];
    const [imported] = imports(name);
    if (imported) return walk(module, [...imported.segments, ...rest], new Set(seen).add(imported));
    if (file?.defined.has(name)) return module;
    return imports('*')
      .map((glob) => walk(module, [...glob.segments.slice(0, -1), name, ...rest], new Set(seen).add(glob)))
      .find((found) => found !== undefined);
  }

  return files.map(({ path, module, code, paths }) => {
    const uses = paths.flatMap(({ segments, binds, ...use }) => {
      const named = walk(module, segments) ?? module;
      // A path that starts at an imported item repeats its `use`.
      const defining = walk(module, segments, new Set()) ?? named;
      const repeats = !binds && named === module && walk(module, segments.slice(0, 1), new Set()) === defining;
      return repeats || defining === module ? [] : [{ ...use, named, defining }];
    });
    return { path, module, code, uses };
  });
}
