// Writes the parts.
//
// The first part keeps the memory, the data, the globals and the tables, and exports them to the later ones. It gains
// a table of links, which the later parts fill. A function that a part needs but lacks is a stub there: it has the
// missing part loaded if its link is empty, and then calls through the link. A later part also puts its own functions
// in place of the stubs that pointers lead to.
import { LINKS, LOADER_LINK, SHARED } from '../../client/core-parts.ts';
import {
  type Bytes,
  customSection,
  HEADER,
  joined,
  KIND,
  name,
  number,
  SECTION,
  section,
  sized,
  vector,
} from './binary.ts';
import { OP } from './instructions.ts';
import { FUNCTION_NAMES, type Func, type Module } from './module.ts';
import type { Plan } from './plan.ts';

const [FUNCTION_TYPE, FUNCTION_REFERENCE, I32, NO_RESULT, NO_LOCALS] = [0x60, 0x70, 0x7f, 0x40, 0];
/** It takes the number of the part. */
const LOADER_TYPE = [FUNCTION_TYPE, vector([I32]), vector([])];
/** The table that pointers index. */
const POINTERS = 0;
/** The form of an element segment that names its table. */
const ACTIVE_IN_TABLE = 2;

const constant = (value: number) => [OP.i32, number(value)];

/** One part's functions, in the order of its own numbers for them. */
class Layout {
  readonly held: Set<number>;
  readonly stubs: number[];
  readonly order: number[];
  readonly #numbers: Map<number, number>;

  constructor({ functions }: Module, held: Set<number>, pointedAt: number[]) {
    const needed = new Set([...pointedAt, ...[...held].flatMap((index) => functions[index]?.callees ?? [])]);
    const isImport = (index: number) => !functions[index]?.body;
    // Code that is alike then lies together, which gzip packs a twentieth smaller.
    const keyed = [...held].map((index) => ({ index, key: withoutTypeArguments(functions[index]?.name ?? '') }));
    const own = keyed.sort((a, b) => (a.key < b.key ? -1 : a.key > b.key ? 1 : a.index - b.index));
    this.held = held;
    this.stubs = [...needed].filter((index) => !held.has(index) && !isImport(index));
    this.order = [
      ...[...functions.keys()].filter(isImport),
      ...own.map(({ index }) => index).filter((index) => !isImport(index)),
      ...this.stubs,
    ];
    this.#numbers = new Map(this.order.map((index, place) => [index, place]));
  }

  numberOf(index: number): Bytes {
    const place = this.#numbers.get(index);
    if (place === undefined) throw new Error(`function ${index} is not in the part that needs it`);
    return number(place);
  }
}

/** `<Vec<T> as Clone>::clone` gives `<Vec as Clone>::clone`. */
function withoutTypeArguments(name: string): string {
  const shorter = name.replace(/(?<=[\w:])<[^<>]*>/g, '');
  return shorter === name ? name : withoutTypeArguments(shorter);
}

function renumbered({ body = new Uint8Array(), calls }: Func, layout: Layout): Bytes {
  return [
    calls.map(({ callee, from }, call) => [body.subarray(calls[call - 1]?.to ?? 0, from), layout.numberOf(callee)]),
    body.subarray(calls.at(-1)?.to ?? 0),
  ];
}

function stub({ types, tables }: Module, { type }: Func, link: number, part: number): Bytes {
  const call = (type: number, link: number) => [constant(link), OP.callIndirect, number(type), tables.length];
  return [
    NO_LOCALS,
    [constant(link), OP.tableGet, tables.length, OP.isNull, OP.if, NO_RESULT],
    [constant(part), call(types.length, LOADER_LINK), OP.end],
    Array.from({ length: types[type]?.parameters ?? 0 }, (_, local) => [OP.localGet, number(local)]),
    [call(type, link), OP.end],
  ];
}

/** Element segments that fill these slots, one for each run of neighbours. */
function filling(table: number, entries: Module['pointers'], layout: Layout): Bytes[] {
  const runs: { slot: number; targets: Bytes[] }[] = [];
  for (const { slot, target } of entries) {
    const last = runs.at(-1);
    if (last && last.slot + last.targets.length === slot) last.targets.push(layout.numberOf(target));
    else runs.push({ slot, targets: [layout.numberOf(target)] });
  }
  return runs.map(({ slot, targets }) => [
    ACTIVE_IN_TABLE,
    table,
    constant(slot),
    OP.end,
    KIND.function,
    vector(targets),
  ]);
}

/** What the later parts import, in the order of its numbers. */
function shared({ functions, tables, memories, globalTypes }: Module, linkCount: number) {
  const ofKind = (kind: number, types: Bytes[]) =>
    types.map((type, index) => ({ kind, index, type, field: `${kind}.${index}` }));
  return [
    ...ofKind(
      KIND.function,
      functions.filter(({ body }) => !body).map(({ type }) => number(type)),
    ),
    ...ofKind(KIND.table, tables),
    { kind: KIND.table, index: tables.length, type: [FUNCTION_REFERENCE, 0, number(linkCount)], field: LINKS },
    ...ofKind(KIND.memory, memories),
    ...ofKind(KIND.global, globalTypes),
  ];
}

const file = (sections: [id: number, content: Bytes][], more: Bytes = []) =>
  joined([HEADER, sections.map(([id, content]) => (id === SECTION.custom ? [] : section(id, content))), more]);

export const withoutNames = ({ sections }: Module) => file(sections.map(({ id, content }) => [id, content]));

export function writeParts(module: Module, plan: Plan, keepsNames: boolean) {
  const first = new Layout(
    module,
    plan.first,
    module.pointers.map(({ target }) => target),
  );
  const later = plan.later.map((held) => new Layout(module, held, []));
  const linked = [...new Set([first, ...later].flatMap(({ stubs }) => stubs))];
  const links = new Map(linked.map((target, place) => [target, LOADER_LINK + 1 + place]));
  const common = shared(module, LOADER_LINK + 1 + links.size);
  const types = vector([...module.types.map(({ bytes }) => bytes), LOADER_TYPE]);

  const ownSections = (layout: Layout) => {
    const own = layout.order.flatMap((index) => {
      const func = module.functions[index];
      return func?.body ? [{ index, func }] : [];
    });
    const body = ({ index, func }: (typeof own)[number]) =>
      layout.held.has(index)
        ? renumbered(func, layout)
        : stub(module, func, links.get(index) ?? 0, plan.homes[index] ?? 0);
    const names = () => vector(own.map(({ index, func }) => [layout.numberOf(index), name(func.name)]));
    return {
      functions: vector(own.map(({ func }) => number(func.type))),
      code: vector(own.map((it) => sized(body(it)))),
      names: keepsNames ? customSection('name', section(FUNCTION_NAMES, names())) : [],
    };
  };

  const firstPart = () => {
    const { functions, code, names } = ownSections(first);
    const exported = ({ field, kind, index }: Module['exports'][number]) => [
      name(field),
      kind,
      kind === KIND.function ? first.numberOf(index) : number(index),
    ];
    const changed: Record<number, Bytes> = {
      [SECTION.type]: types,
      [SECTION.function]: functions,
      [SECTION.table]: vector(common.filter(({ kind }) => kind === KIND.table).map(({ type }) => type)),
      [SECTION.export]: vector([...module.exports, ...common].map(exported)),
      [SECTION.element]: vector(filling(POINTERS, module.pointers, first)),
      [SECTION.code]: code,
    };
    return file(
      module.sections.map(({ id, content }) => [id, changed[id] ?? content]),
      names,
    );
  };

  const laterPart = (layout: Layout, part: number) => {
    const { functions, code, names } = ownSections(layout);
    const pointers = module.pointers.filter(
      ({ target }) => layout.held.has(target) && (!first.held.has(target) || plan.homes[target] === part),
    );
    const ownLinks = [...links].flatMap(([target, slot]) => (layout.held.has(target) ? [{ slot, target }] : []));
    return file(
      [
        [SECTION.type, types],
        [SECTION.import, vector(common.map(({ field, kind, type }) => [name(SHARED), name(field), kind, type]))],
        [SECTION.function, functions],
        [
          SECTION.element,
          vector([...filling(POINTERS, pointers, layout), ...filling(module.tables.length, ownLinks, layout)]),
        ],
        [SECTION.code, code],
      ],
      names,
    );
  };
  return { first: firstPart(), later: later.map(laterPart) };
}
