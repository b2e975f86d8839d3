// Links: what is open and where in it, as a URL fragment. A stored format; docs/sharing.md lists its fields.
import type { LoadSettings } from '../pkg/tideroot.js';
import { TiderootError } from './commands.ts';
import { type Analysis, analysisFields, parseAnalysis, SLICES } from './link-analysis.ts';
import { type KeptEntries, keptFields, parseKept } from './link-kept.ts';

const LINK_VERSION = 3;

/** The ids of the page's panels. */
export const TABS =
  'findings selection stats flame labels compare search notes logs page sql leaks types objects dominators threads roots strings references'.split(
    ' ',
  );

const SEARCH_FIELDS = ['name', 'category', 'args', 'any'] as const;
const ALIGNMENTS = ['auto', 'clock', 'start', 'overlap'] as const;
const TIME_UNITS = ['ns', 'us', 'ms', 's'] as const;
const CLOCKS = ['absolute', 'wall'] as const;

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
  analysis?: Analysis;
  heap?: number;
  base?: number;
  type?: string;
  /** Version 1 numbers heaps in the order of their files, whatever their age. */
  heapsInFileOrder?: boolean;
  /** Before version 3 there were no findings, so a link that names no tab means the one that came first then. */
  predatesFindings?: boolean;
  object?: string;
  retainer?: string;
  compared?: { before: number; after: number };
  clock?: (typeof CLOCKS)[number];
  kept?: KeptEntries;
  /** From Perfetto's links: a view on the first file's own clock. */
  absoluteView?: { from: bigint; to: bigint };
}

export interface LinkedFile {
  name: string;
  size: number;
  /** Of its content. */
  sum?: string;
}

export interface Link {
  urls: string[];
  /** Local files, which the link can only name. */
  files: LinkedFile[];
  /** When each of several inputs was written, which may decide their order by age. A copy does not keep that. */
  modifiedMs: number[];
  title?: string;
  /** How the files were read, which decides what a time means. */
  settings: Pick<LoadSettings, 'resumeAt' | 'align' | 'timeUnit'>;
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
  const choice = <T>(name: string, choices: readonly T[]) => choices.find((choice) => choice === field(name));
  const version = Number(field('v') ?? 1);
  if (version > LINK_VERSION) {
    const message = `This link has version ${field('v')}, and this Tideroot reads up to ${LINK_VERSION}. Use a newer one`;
    throw new TiderootError({ kind: 'unsupported-version', message });
  }
  const area = rangeIn(field('area'));
  const [track, row, startNs] = numbersIn(field('slice'));
  const search = { text: field('search') ?? '', regex: field('regex') === '1', field: choice('in', SEARCH_FIELDS) };
  const [resumeAt, visStart, visEnd] = ['resume', 'visStart', 'visEnd'].map(field);
  const [before, after] = numbersIn(field('compare'));
  const isFirstVersionWith = (...names: string[]) => version === 1 && names.some(field);
  const analysis = { ...parseAnalysis(fields), baseRange: rangeIn(field('before')) };
  // Version 1 knows no measures: its panels show the recorded slices wherever there are any.
  if (field('v') === '1' && /^(stats|flame|compare)$/.test(field('tab') ?? '')) analysis.measure ??= SLICES;
  const [sizes, sums] = [fields.getAll('size'), field('sum')?.split(',') ?? []];
  return {
    urls: [...fields.getAll('url'), ...fields.getAll('profileURL')].filter(Boolean),
    files: fields.getAll('file').map((name, at) => ({ name, size: Number(sizes[at]), sum: sums[at] || undefined })),
    modifiedMs: numbersIn(field('modified')),
    title: field('title'),
    settings: {
      resumeAt: isInteger(resumeAt) ? resumeAt : undefined,
      align: choice('align', ALIGNMENTS) ?? (isFirstVersionWith('range', 'area', 'slice') ? 'overlap' : undefined),
      timeUnit: choice('unit', TIME_UNITS),
    },
    place: {
      view: rangeIn(field('range')),
      area: area && { ...area, tracks: field('tracks') ? numbersIn(field('tracks')).filter(isIndex) : null },
      slice: isIndex(track) && isIndex(row) && startNs !== undefined ? { track, row, startNs } : undefined,
      search: Object.values(search).some(Boolean) ? search : undefined,
      tab: field('tab') ?? SPEEDSCOPE_TABS.get(field('view') ?? ''),
      analysis: Object.values(analysis).some(Boolean) ? analysis : undefined,
      heap: index('heap'),
      base: index('base'),
      type: field('type'),
      heapsInFileOrder: (version === 1 && (index('heap') ?? index('base')) !== undefined) || undefined,
      predatesFindings: (!!field('v') && version < 3) || undefined,
      object: field('object'),
      retainer: field('retainer'),
      compared: isIndex(before) && isIndex(after) && before !== after ? { before, after } : undefined,
      clock: choice('times', CLOCKS),
      kept: parseKept(fields),
      absoluteView:
        isInteger(visStart) && isInteger(visEnd) ? { from: BigInt(visStart), to: BigInt(visEnd) } : undefined,
    },
  };
}

const rangeText = (range?: Range) => range && `${Math.floor(range.fromNs)},${Math.ceil(range.toNs)}`;

/** With its `#`. */
export function formatLink({
  urls = [],
  files = [],
  modifiedMs = [],
  title,
  settings = {},
  place = {},
}: Partial<Link>): string {
  const { slice, search, compared } = place;
  const fields = [
    ['v', place.heapsInFileOrder ? 1 : place.predatesFindings ? 2 : LINK_VERSION],
    ...urls.map((url) => ['url', url]),
    ...files.flatMap(({ name, size }) => [
      ['file', name],
      ['size', size],
    ]),
    ['sum', files.some(({ sum }) => sum) ? files.map(({ sum }) => sum).join() : undefined],
    ['modified', modifiedMs.length > 1 ? modifiedMs.join() : undefined],
    ['title', title],
    ['resume', settings.resumeAt],
    ['align', settings.align ?? (place.heapsInFileOrder ? 'auto' : undefined)],
    ['unit', settings.timeUnit],
    ['times', place.clock],
    ['range', rangeText(place.view)],
    ['area', rangeText(place.area)],
    ['tracks', place.area?.tracks?.join()],
    ['slice', slice && [slice.track, slice.row, slice.startNs].join()],
    ['tab', place.tab],
    ...analysisFields(place.analysis ?? {}),
    ['before', rangeText(place.analysis?.baseRange)],
    ['compare', compared && [compared.before, compared.after].join()],
    ['heap', place.heap],
    ['base', place.base],
    ['type', place.type],
    ['object', place.object],
    ['retainer', place.retainer],
    ['search', search?.text],
    ['regex', search?.regex ? 1 : undefined],
    ['in', search?.field],
    ...keptFields(place.kept),
  ];
  const escaped = (value: unknown) =>
    encodeURIComponent(String(value).toWellFormed()).replace(/%(2C|2F|3A|40)/g, decodeURIComponent);
  const given = fields.filter(([, value]) => value !== undefined && value !== '');
  const text = given.map(([name, value]) => `${escaped(name)}=${escaped(value)}`).join('&');
  // Chats and editors take a closing mark for the end of the sentence, and leave it out of the link.
  return `#${text.replace(/[.,:!~*')_]$/, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`)}`;
}
