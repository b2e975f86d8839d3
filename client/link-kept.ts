// The fields of a link that hold what the user chose in panels. Their names have a dot, which no other field's has.

export interface KeptEntry {
  /** JSON. From a link it can be anything, until a panel has checked it. */
  value: unknown;
  /** Whether it can hold the recorded program's data, as the text of a search can. */
  isPrivate: boolean;
}

/** By `key`, `key:scope` or `key:scope@subject`. */
export type KeptEntries = Readonly<Record<string, KeptEntry>>;

const PRIVATE_MARK = '_';
const FIELD_NAME = /^(_?)([a-z][\w-]*\.[\w.-]+(?:[:@].*)?)$/s;

/** JSON's punctuation changes places with marks that an address need not escape. */
const [MARKS, SWAPPED] = [`"[]{}'()!~`, `'()!~"[]{}`];
const swapped = (text: string) => text.replace(/["[\]{}'()!~]/g, (mark) => SWAPPED[MARKS.indexOf(mark)] ?? mark);

function valueIn(text: string): unknown {
  try {
    return JSON.parse(swapped(text));
  } catch {
    return text;
  }
}

/** A string goes without quotes, unless it would then read as something else. */
const textOf = (value: unknown) =>
  typeof value === 'string' && value && valueIn(value) === value ? value : swapped(JSON.stringify(value));

export function parseKept(fields: URLSearchParams): KeptEntries | undefined {
  const entries = [...fields].flatMap(([name, text]): [string, KeptEntry][] => {
    const [, mark, slot] = FIELD_NAME.exec(name) ?? [];
    return slot ? [[slot, { value: valueIn(text), isPrivate: mark === PRIVATE_MARK }]] : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export const keptFields = (entries: KeptEntries = {}) =>
  Object.entries(entries)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([slot, { value, isPrivate }]) => [(isPrivate ? PRIVATE_MARK : '') + slot, textOf(value)]);
