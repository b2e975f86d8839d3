// The core as it is shipped: whole for the command line and for reports, and in parts for the site.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { CONTENTS_SECTION, type Contents } from '../client/core-parts.ts';
import { customSection, joined } from './split/binary.ts';
import { type Module, readModule } from './split/module.ts';
import { partOf, pathsIn, plan } from './split/plan.ts';
import { RULES } from './split/rules.ts';
import { withoutNames, writeParts } from './split/write.ts';
import { isRelease, WASM } from './wasm.ts';

export interface BundledCore {
  whole: Uint8Array;
  first: Uint8Array<ArrayBuffer>;
  /** `file` is relative to the site. */
  later: { file: string; bytes: Uint8Array<ArrayBuffer> }[];
}

/** A command lies where the type of its options does. */
function partsOfCommands({ functions }: Module): Contents['partOfCommand'] {
  const paths = [...new Set(functions.flatMap(({ name }) => pathsIn(name)))];
  const declared = readFileSync('pkg/tideroot.d.ts', 'utf8').matchAll(/^ +(\w+): \{ options: (\w+); answer:/gm);
  return Object.fromEntries(
    [...declared].map(([, command, options]) => {
      const path = paths.find((path) => path.startsWith(`${RULES.crate}::query::`) && path.endsWith(`::${options}`));
      return [command, path && partOf(path, RULES)];
    }),
  );
}

export function bundledCore(keepsNames = !isRelease()): BundledCore {
  const compiled = readFileSync(WASM);
  const module = readModule(compiled);
  const parts = writeParts(module, plan(module, RULES), keepsNames);
  // A part fits one build only, even where its own bytes are the same in the next.
  const build = createHash('sha256')
    .update(joined([parts.first, parts.later]))
    .digest('hex')
    .slice(0, 8);
  const later = parts.later.map((bytes, part) => ({ file: `core/${RULES.later[part]?.name}-${build}.wasm`, bytes }));
  const contents: Contents = { files: later.map(({ file }) => file), partOfCommand: partsOfCommands(module) };
  return {
    whole: keepsNames ? compiled : withoutNames(module),
    first: joined([parts.first, customSection(CONTENTS_SECTION, new TextEncoder().encode(JSON.stringify(contents)))]),
    later,
  };
}
