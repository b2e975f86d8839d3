// What the user chose in a panel or a widget. It lasts as long as the trace is open, and links and reports hold all of it.
import { computed, type ReadonlySignal, signal } from '@preact/signals';
import type { KeptEntries, KeptEntry } from '../../client/link-kept.ts';
import type { Shape } from './kept-shapes.ts';

export { is, type Shape } from './kept-shapes.ts';

/** Only what differs from its default. The page's state has it as `kept`, and replaces it with each trace and link. */
export const allKept = signal<KeptEntries>({});

/** Reading `value` subscribes to this value alone. */
export interface KeptValue<T> {
  value: T;
  peek(): T;
}

/** Tells apart the values of one key, as the number of a heap does. */
type Scope = string | number;

export interface Kept<T> {
  (scope?: Scope): KeptValue<T>;
  /** A value that lasts while `subject`, which is any JSON, stays the same: a place in one list, say. */
  about(subject: unknown, scope?: Scope): KeptValue<T>;
}

/** Equal values give equal text, whatever the order of their fields. */
export const canonicalJson = (value: unknown): string =>
  JSON.stringify(value, (_, part) =>
    part?.constructor === Object ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
  ) ?? '';

/** Four characters of FNV-1a: a subject is only ever told from the one before it. */
function digest(subject: unknown): string {
  let hash = 0x811c9dc5;
  for (const character of canonicalJson(subject)) hash = Math.imul(hash ^ character.charCodeAt(0), 0x01000193);
  return ((hash >>> 0) % 36 ** 4).toString(36);
}

const keys = new Set<string>();

/** `key` is `panel.choice`. Links store it, so it never changes, and nor does what its value means. */
export function kept<T>(key: string, initial: NoInfer<T>, shape: Shape<T>): Kept<T> {
  if (keys.has(key) || !/^[a-z][\w-]*\.[\w.-]+$/.test(key)) throw new Error(`"${key}" is taken, or has no dot`);
  keys.add(key);
  const byScope = new Map<string, KeptValue<T> & { slot: string }>();

  function read(entry: KeptEntry | undefined): T {
    try {
      return entry ? shape(entry.value, { isPrivate: false }) : initial;
    } catch {
      return initial;
    }
  }

  function write(scoped: string, slot: string, given: T): void {
    const seen = { isPrivate: false };
    const value = shape(given, seen) ?? null;
    const entries = allKept.peek();
    const json = canonicalJson(value);
    if (json === canonicalJson(read(entries[slot]) ?? null)) return;
    const others = Object.entries(entries).filter(([other]) => other !== slot && !other.startsWith(`${scoped}@`));
    const own = json === canonicalJson(initial ?? null) ? {} : { [slot]: { value, ...seen } };
    allKept.value = { ...Object.fromEntries(others), ...own };
  }

  function at(scope: Scope | undefined, subject: string): KeptValue<T> {
    const scoped = scope === undefined ? key : `${key}:${scope}`;
    const slot = scoped + subject;
    const known = byScope.get(scoped);
    if (known?.slot === slot) return known;
    const entry = computed(() => allKept.value[slot]);
    const checked: ReadonlySignal<T> = computed(() => read(entry.value));
    const made = {
      slot,
      get value() {
        return checked.value;
      },
      set value(value) {
        write(scoped, slot, value);
      },
      peek: () => checked.peek(),
    };
    byScope.set(scoped, made);
    return made;
  }

  return Object.assign((scope?: Scope) => at(scope, ''), {
    about: (subject: unknown, scope?: Scope) => at(scope, `@${digest(subject)}`),
  });
}

function asPair<T>(chosen: KeptValue<T>): [T, (value: T) => void] {
  const set = (value: T) => {
    chosen.value = value;
  };
  return [chosen.value, set];
}

/** In the manner of `useState`. */
export const useKept = <T>(kept: Kept<T>, scope?: Scope) => asPair(kept(scope));

export const useKeptAbout = <T>(kept: Kept<T>, subject: unknown, scope?: Scope) => asPair(kept.about(subject, scope));
