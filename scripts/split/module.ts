// Reads a linked module as far as splitting needs.
import { HEADER, KIND, Reader, SECTION } from './binary.ts';
import { OP, step } from './instructions.ts';

/** `from` and `to` are where the callee's number lies in the body. */
interface Call {
  callee: number;
  from: number;
  to: number;
}

export interface Func {
  /** Demangled and without hashes, or empty. */
  name: string;
  type: number;
  /** Absent from an import. */
  body?: Uint8Array;
  calls: Call[];
  /** Each once. */
  callees: number[];
}

export interface Module {
  /** In the file's order. */
  sections: { id: number; content: Uint8Array }[];
  types: { bytes: Uint8Array; parameters: number }[];
  /** The imports come first. */
  functions: Func[];
  tables: Uint8Array[];
  memories: Uint8Array[];
  globalTypes: Uint8Array[];
  exports: { field: string; kind: number; index: number }[];
  /** What function pointers and `dyn` calls lead to. */
  pointers: { slot: number; target: number }[];
}

export const FUNCTION_NAMES = 1;

/** Of either of Rust's manglings, and of LLVM. */
const HASHES = /(?<=\w)\[[0-9a-f]+\]|::h[0-9a-f]{16}\b|\.llvm\.\d+/g;

function limits(reader: Reader): void {
  const hasMaximum = reader.byte() & 1;
  reader.number();
  if (hasMaximum) reader.number();
}

function type(reader: Reader): Module['types'][number] {
  let parameters = 0;
  const bytes = reader.span(() => {
    reader.byte();
    parameters = reader.sized().length;
    reader.sized();
  });
  return { bytes, parameters };
}

function importedType(reader: Reader): number {
  const name = `${reader.name()}.${reader.name()}`;
  if (reader.byte() !== KIND.function) throw new Error(`the core imports ${name}, which is no function`);
  return reader.number();
}

function globalType(reader: Reader): Uint8Array {
  const type = reader.take(2);
  step(reader);
  reader.byte();
  return type;
}

function pointers(reader: Reader): Module['pointers'] {
  if (reader.byte() !== 0 || reader.byte() !== OP.i32) throw new Error('the core fills a table other than its first');
  const first = reader.number();
  reader.byte();
  return reader.vector(() => reader.number()).map((target, index) => ({ slot: first + index, target }));
}

function callsIn(body: Uint8Array): Call[] {
  const [code, calls] = [new Reader(body), [] as Call[]];
  code.vector(() => [code.number(), code.byte()]);
  while (!code.isOver) {
    const from = code.at + 1;
    const callee = step(code);
    if (callee !== undefined) calls.push({ callee, from, to: code.at });
  }
  return calls;
}

function functionNames(sections: Module['sections']): Map<number, string> {
  for (const { id, content } of sections) {
    const reader = new Reader(content);
    if (id !== SECTION.custom || reader.name() !== 'name') continue;
    while (!reader.isOver) {
      const [kind, names] = [reader.byte(), new Reader(reader.sized())];
      if (kind === FUNCTION_NAMES) return new Map(names.vector(() => [names.number(), names.name()]));
    }
  }
  return new Map();
}

export function readModule(wasm: Uint8Array): Module {
  const file = new Reader(wasm.subarray(HEADER.length));
  const sections: Module['sections'] = [];
  while (!file.isOver) sections.push({ id: file.byte(), content: file.sized() });
  if (sections.some(({ id }) => id === SECTION.start)) throw new Error('the core has a start function');
  const list = <T>(id: number, item: (reader: Reader) => T) =>
    sections.filter((section) => section.id === id).flatMap(({ content }) => new Reader(content).vector(item));

  const names = functionNames(sections);
  const imported = list(SECTION.import, importedType);
  const bodies = list(SECTION.code, (reader) => reader.sized());
  const functions = [...imported, ...list(SECTION.function, (reader) => reader.number())].map((type, index) => {
    const body = bodies[index - imported.length];
    const calls = body ? callsIn(body) : [];
    const name = names.get(index)?.replace(HASHES, '') ?? '';
    return { name, type, body, calls, callees: [...new Set(calls.map(({ callee }) => callee))] };
  });
  return {
    sections,
    functions,
    types: list(SECTION.type, type),
    tables: list(SECTION.table, (reader) => reader.span(() => [reader.byte(), limits(reader)])),
    memories: list(SECTION.memory, (reader) => reader.span(limits)),
    globalTypes: list(SECTION.global, globalType),
    exports: list(SECTION.export, (reader) => ({ field: reader.name(), kind: reader.byte(), index: reader.number() })),
    pointers: list(SECTION.element, pointers).flat(),
  };
}
