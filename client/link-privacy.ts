// The view of a report that holds none of the program's data.
import type { LinkPlace } from './link.ts';
import type { KeptEntry } from './link-kept.ts';
import { withoutAccounts } from './scrub.ts';

/** Masks as the recording's names are masked, so that they still match. */
function masked<T>(value: T): T {
  if (typeof value === 'string') return withoutAccounts(value) as T;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(masked) as T;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, masked(field)])) as T;
}

const isTyped = ({ value, isPrivate }: KeptEntry) => isPrivate && typeof value === 'string';

/** The searches and filters of a view, which the user can look at and then choose to send. */
export function typedTexts({ search, kept = {} }: LinkPlace): string[] {
  const texts = Object.values(kept).flatMap((entry) => (isTyped(entry) ? String(entry.value) : []));
  return [...new Set([search?.text ?? '', ...texts])].filter(Boolean);
}

export function placeWithoutValues(place: LinkPlace, { keepsTyped = false } = {}): LinkPlace {
  const { search, kept = {}, type, analysis, ...rest } = masked(place);
  // V8 names a plain object by its keys: `{alice, bob}`.
  const named = { type: type?.includes('{') ? undefined : type, analysis };
  const isAskedOtherwise =
    (!keepsTyped && typedTexts(place).length > 0) ||
    JSON.stringify(named) !== JSON.stringify({ type: place.type, analysis: place.analysis });
  // The lists are then other lists, and their digests would only let one test a guess at what was taken out.
  const stays = ([slot, entry]: [string, KeptEntry]) =>
    (!entry.isPrivate || (keepsTyped && isTyped(entry))) && !(isAskedOtherwise && slot.includes('@'));
  return {
    ...rest,
    ...named,
    search: keepsTyped ? search : undefined,
    kept: Object.fromEntries(Object.entries(kept).filter(stays)),
  };
}
