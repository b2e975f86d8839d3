// Joins the core's later parts to its first. `scripts/split` writes them.
import type { Command } from './commands.ts';

/** The module from which a later part imports the first one's exports. */
export const SHARED = 'first';
/** The exported table through which stubs call. */
export const LINKS = 'links';
/** Where in that table a stub finds what loads a part. */
export const LOADER_LINK = 0;
/** The first part's custom section that holds its `Contents`, as JSON. */
export const CONTENTS_SECTION = 'parts';

export interface Contents {
  /** Of the later parts, relative to the site. */
  files: string[];
  partOfCommand: Partial<Record<Command, number>>;
}

/** The whole core has no later parts. */
export function contentsOf(first: WebAssembly.Module): Contents {
  const [json] = WebAssembly.Module.customSections(first, CONTENTS_SECTION);
  return json ? JSON.parse(new TextDecoder().decode(json)) : { files: [], partOfCommand: {} };
}

/** `(module (func (export "") (import "" "") (param i32)))`: a table takes no function of JavaScript's own. */
const WRAPPER = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 1, 127, 0, 2, 5, 1, 0, 0, 0, 0, 7, 4, 1, 0, 0, 0];

/** `load` is called from within the core, and must have joined the part when it returns. */
export function onMissingPart(first: WebAssembly.Exports, load: (part: number) => void): void {
  const wrapper = new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array(WRAPPER)), { '': { '': load } });
  (first[LINKS] as WebAssembly.Table).set(LOADER_LINK, wrapper.exports['']);
}

export function joinPart(first: WebAssembly.Exports, part: WebAssembly.Module): void {
  new WebAssembly.Instance(part, { [SHARED]: first });
}
