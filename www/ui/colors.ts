// A name's colour. It is the same in every panel, in both themes and from one trace to the next.

/** Paul Tol's "light" scheme, made for cells with dark labels and for colour-blind readers, and four tints of it. */
const PALETTE = [
  0x77aadd, 0xee8866, 0xeedd88, 0xffaabb, 0x99ddff, 0x44bb99, 0xbbcc33, 0xc2b94a, 0xa9b8ee, 0xf5b98a, 0x9ad8bd,
  0xc9a6d8,
];

const encoder = new TextEncoder();

/** `0xRRGGBB` for a name in UTF-8. */
export function rgbOfBytes(name: Uint8Array): number {
  let hash = 0x811c9dc5;
  for (const byte of name) hash = Math.imul(hash ^ byte, 0x01000193);
  return PALETTE[((hash ^ (hash >>> 15)) >>> 0) % PALETTE.length] ?? 0;
}

export function textColorOn(rgb: number): string {
  const linear = (shift: number) => (((rgb >> shift) & 0xff) / 255) ** 2.2;
  return 0.2126 * linear(16) + 0.7152 * linear(8) + 0.0722 * linear(0) > 0.19 ? '#101418' : '#ffffff';
}

export const cssColor = (rgb: number) => `#${rgb.toString(16).padStart(6, '0')}`;

/** CSS colours for a slice and its label. `recorded` is the `0xRRGGBB` that the recording chose, if it did. */
export function colorOfName(name: string, recorded?: number | null): { fill: string; text: string } {
  const rgb = recorded ?? rgbOfBytes(encoder.encode(name));
  return { fill: cssColor(rgb), text: textColorOn(rgb) };
}
