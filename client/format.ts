// Numbers as people read them, in the page and in the terminal.

const counts = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const threeDigits = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });

type Units = readonly (readonly [name: string, size: number])[];

const TIME_UNITS: Units = [
  ['ns', 1],
  ['µs', 1e3],
  ['ms', 1e6],
  ['s', 1e9],
];
const BYTE_UNITS: Units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'].map((name, power) => [name, 1024 ** power]);

function inUnits(value: number, units: Units): string {
  const [name, size] = units.findLast(([, size]) => Math.abs(value) >= size * 0.9995) ?? units[0] ?? ['', 1];
  const scaled = value / size;
  return `${(Math.abs(scaled) >= 100 ? counts : threeDigits).format(scaled)} ${name}`;
}

export const formatCount = (count: number) => counts.format(count);
export const formatDuration = (ns: number) => inUnits(ns, TIME_UNITS);
export const formatBytes = (bytes: number) => inUnits(bytes, BYTE_UNITS);
export const formatPercent = (share: number) => `${(share * 100).toFixed(1)}%`;
/** For a column of CSV: `0.377` as `37.7`. */
export const percentOf = (share: number) => Math.round(share * 1e6) / 1e4;

/** A moment, to the nanosecond: `1.204 550 120 s`. */
export function formatTime(ns: number): string {
  const fraction = String(Math.round(Math.abs(ns) % 1e9)).padStart(9, '0');
  const groups = [0, 3, 6].map((at) => fraction.slice(at, at + 3)).join('\u202f');
  return `${ns < 0 ? '-' : ''}${Math.floor(Math.abs(ns) / 1e9)}.${groups.replace(/(\u202f000)+$/, '')} s`;
}

/** Makes a formatter show growth with a plus sign. */
export const signed = (format: (value: number) => string) => (value: number) => (value > 0 ? '+' : '') + format(value);

export const plural = (count: number, noun: string) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

export const sentence = (text: string) => (/[.!?]$/.test(text) ? text : `${text}.`);

function parseAmount(text: string, sizes: Record<string, number>): number | undefined {
  const [, digits, unit = ''] = /^(\d+(?:\.\d+)?(?:e\d+)?)\s*([a-zµ]*)$/.exec(text.trim().toLowerCase()) ?? [];
  return Object.hasOwn(sizes, unit) && digits ? Math.round(Number(digits) * (sizes[unit] ?? 1)) : undefined;
}

/** `1500`, `1.5us`, `2s` as nanoseconds. */
export const parseDuration = (text: string) =>
  parseAmount(text, { '': 1, us: 1e3, min: 60e9, ...Object.fromEntries(TIME_UNITS) });

const BYTE_SIZES = Object.fromEntries(
  [...'kmgt'].flatMap((prefix, index) => [
    [prefix, 1024 ** (index + 1)],
    [`${prefix}ib`, 1024 ** (index + 1)],
    [`${prefix}b`, 1000 ** (index + 1)],
  ]),
);

/** `4096`, `512MiB`, `2GB`, `1g` as bytes. */
export const parseBytes = (text: string) => parseAmount(text, { '': 1, b: 1, ...BYTE_SIZES });
