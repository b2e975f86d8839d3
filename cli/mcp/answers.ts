// Answers that are short enough for an agent to read, and say what they leave out.
import { formatCount } from '../../client/format.ts';

export const DEFAULT_ROWS = 10;

/** Some six thousand tokens. */
export const MOST_CHARACTERS = 20_000;

/** How long a list or a text within an answer may be. Each step is taken only if the one before is not enough. */
const CUTS = [
  { items: 40, characters: 2000 },
  { items: 10, characters: 400 },
  { items: 2, characters: 100 },
];

type Cut = (typeof CUTS)[number];
export type Page = { total?: number; rows?: unknown[] };

/** A chain matters at both ends, so a list loses its middle. */
function cut(value: unknown, most: Cut): unknown {
  if (typeof value === 'string' && value.length > most.characters) {
    return `${value.slice(0, most.characters)}… (${formatCount(value.length)} characters)`;
  }
  if (Array.isArray(value)) {
    const [half, over] = [most.items / 2, value.length - most.items];
    const kept = over > 1 ? [...value.slice(0, half), `… ${formatCount(over)} left out`, ...value.slice(-half)] : value;
    return kept.map((item) => cut(item, most));
  }
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([field, part]) => [field, cut(part, most)]));
}

/** Rows that do not fit are left to the next page, which begins at `nextOffset`. */
export function shortened(answer: Page, offset: number): object {
  const { rows, ...rest } = answer;
  const paged = (count: number, shorten: (value: unknown) => unknown) => ({
    ...(shorten(rest) as object),
    rows: rows?.slice(0, count).map(shorten),
    nextOffset: rows && offset + count < (answer.total ?? 0) ? offset + count : undefined,
  });
  const fits = (page: object) => JSON.stringify(page).length <= MOST_CHARACTERS;
  const whole = paged(rows?.length ?? 0, (value) => value);
  if (fits(whole)) return whole;
  let page = whole;
  for (const most of CUTS) {
    for (let count = rows?.length ?? 0; ; count = Math.floor(count * 0.75)) {
      page = paged(count, (value) => cut(value, most));
      if (fits(page)) return page;
      if (count <= 1) break;
    }
  }
  return page;
}
