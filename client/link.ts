// Links: what is open and where in it, as a URL fragment. A stored format; docs/sharing.md lists its fields.
import { TiderootError } from './commands.ts';

const LINK_VERSION = 1;

const SEARCH_FIELDS = ['name', 'category', 'args', 'any'] as const;

interface Range {
  fromNs: number;
  toNs: number;
}

/** Every part is optional. Times are nanoseconds from the trace's start. */
export interface LinkPlace {
  view?: Range;
  area?: Range & { tracks: number[] | null };
  /** By where it is drawn, since slice ids depend on how the core packs them. */
  slice?: { track: number; row: number; startNs: number };
  search?: { text: string; regex: boolean; field?: (typeof SEARCH_FIELDS)[number] };
  tab?: string;
  heap?: number;
  base?: number;
  type?: string;
  object?: string;
  /** From Perfetto's links: a view on the first file's own clock. */
  absoluteView?: { from: bigint; to: bigint };
}

export interface Link {
  urls: string[];
  /** Local files, which the link can only name. */
  files: { name: string; size: number }[];
  title?: string;
  resumeAt?: string;
  place: LinkPlace;
}

const SPEEDSCOPE_TABS = new Map([
  ['left-heavy', 'flame'],
  ['sandwich', 'stats'],
]);

function numbersIn(text: string | undefined): number[] {
  const numbers = text ? text.split(',').map(Number) : [];
  return numbers.every(Number.isFinite) ? numbers : [];
}

const isIndex = (value: number | undefined): value is number => value === (value ?? -1) >>> 0;
const isInteger = (text: string | undefined): text is string => /^-?\d{1,19}$/.test(text ?? '');

function rangeIn(text: string | undefined): Range | undefined {
  const [fromNs, toNs] = numbersIn(text);
  return fromNs !== undefined && toNs !== undefined && fromNs <= toNs ? { fromNs, toNs } : undefined;
}

/** A field that makes no sense is left out. Also reads the links of Perfetto and speedscope. */
export function parseLink(fragment: string): Link {
  // A plus sign in a hand-written address is not a space.
  const fields = new URLSearchParams(fragment.replace(/^#?(!\/\w*\??)?/, '').replaceAll('+', '%2B'));
  const field = (name: string) => fields.get(name) || undefined;
  const index = (name: string) => numbersIn(field(name)).find(isIndex);
  if (Number(field('v') ?? 1) > LINK_VERSION) {
    const message = `This link has version ${field('v')}, and this Tideroot reads up to ${LINK_VERSION}. Use a newer one`;
    throw new TiderootError({ kind: 'unsupported-version', message });
  }
  const area = rangeIn(field('area'));
  const [track, row, startNs] = numbersIn(field('slice'));
  const [text, resumeAt, visStart, visEnd] = ['search', 'resume', 'visStart', 'visEnd'].map(field);
  return {
    urls: [...fields.getAll('url'), ...fields.getAll('profileURL')].filter(Boolean),
    files: fields.getAll('file').map((name, at) => ({ name, size: Number(fields.getAll('size')[at]) })),
    title: field('title'),
    resumeAt: isInteger(resumeAt) ? resumeAt : undefined,
    place: {
      view: rangeIn(field('range')),
      area: area && { ...area, tracks: field('tracks') ? numbersIn(field('tracks')).filter(isIndex) : null },
      slice: isIndex(track) && isIndex(row) && startNs !== undefined ? { track, row, startNs } : undefined,
      search: text
        ? { text, regex: field('regex') === '1', field: SEARCH_FIELDS.find((name) => name === field('in')) }
        : undefined,
      tab: field('tab') ?? SPEEDSCOPE_TABS.get(field('view') ?? ''),
      heap: index('heap'),
      base: index('base'),
      type: field('type'),
      object: field('object'),
      absoluteView:
        isInteger(visStart) && isInteger(visEnd) ? { from: BigInt(visStart), to: BigInt(visEnd) } : undefined,
    },
  };
}

const rangeText = (range?: Range) => range && `${Math.floor(range.fromNs)},${Math.ceil(range.toNs)}`;

/** With its `#`. */
export function formatLink({ urls = [], files = [], title, resumeAt, place = {} }: Partial<Link>): string {
  const { slice, search } = place;
  const fields = [
    ['v', LINK_VERSION],
    ...urls.map((url) => ['url', url]),
    ...files.flatMap(({ name, size }) => [
      ['file', name],
      ['size', size],
    ]),
    ['title', title],
    ['resume', resumeAt],
    ['range', rangeText(place.view)],
    ['area', rangeText(place.area)],
    ['tracks', place.area?.tracks?.join()],
    ['slice', slice && [slice.track, slice.row, slice.startNs].join()],
    ['tab', place.tab],
    ['heap', place.heap],
    ['base', place.base],
    ['type', place.type],
    ['object', place.object],
    ['search', search?.text],
    ['regex', search?.text && search.regex ? 1 : undefined],
    ['in', search?.text && search.field],
  ];
  const escaped = (value: unknown) =>
    encodeURIComponent(String(value).toWellFormed()).replace(/%(2C|2F|3A|40)/g, decodeURIComponent);
  const given = fields.filter(([, value]) => value !== undefined && value !== '');
  return `#${given.map(([name, value]) => `${name}=${escaped(value)}`).join('&')}`;
}
