// The core's packed texts, decoded only when they are shown.
import { printable } from '../../client/printable.ts';
import type { LabelTexts, Texts } from '../../pkg/tideroot.js';
import { rgbOfBytes } from '../ui/colors.ts';

/** Some traces give every slice a name of its own. */
const MAX_KEPT_LABELS = 300_000;

const decoder = new TextDecoder();

const bytesAt = ({ bytes, ends }: Texts, index: number) => bytes.subarray(ends[index - 1] ?? 0, ends[index]);

/** As it is shown. */
export const textAt = (texts: Texts, index: number) => printable(decoder.decode(bytesAt(texts, index)));

export type ColorBy = 'name' | 'category';

export class SliceLabel {
  readonly #texts: LabelTexts;
  readonly #index: number;
  #name: string | undefined;
  #nameRgb: number | undefined;
  #categoryRgb: number | undefined;

  constructor(texts: LabelTexts, index: number) {
    this.#texts = texts;
    this.#index = index;
    const recorded = texts.colors[index] ?? Infinity;
    if (recorded <= 0xffffff) this.#nameRgb = recorded;
  }

  get name(): string {
    this.#name ??= textAt(this.#texts.names, this.#index);
    return this.#name;
  }

  get category(): string {
    return textAt(this.#texts.categories, this.#index);
  }

  rgb(by: ColorBy): number {
    if (by === 'category') {
      this.#categoryRgb ??= rgbOfBytes(bytesAt(this.#texts.categories, this.#index));
      return this.#categoryRgb;
    }
    this.#nameRgb ??= rgbOfBytes(bytesAt(this.#texts.names, this.#index));
    return this.#nameRgb;
  }
}

export type SliceLabels = Map<number, SliceLabel>;

/** `known` with every label in `columns`; a fresh map if it has grown too large. */
export async function withLabels(
  known: SliceLabels,
  columns: Uint32Array[],
  fetch: (ids: number[]) => Promise<LabelTexts>,
): Promise<SliceLabels> {
  const labels: SliceLabels = known.size > MAX_KEPT_LABELS ? new Map() : known;
  const missing = new Set<number>();
  for (const column of columns) for (const id of column) if (!labels.has(id)) missing.add(id);
  if (missing.size > 0) {
    const ids = [...missing];
    const texts = await fetch(ids);
    for (const [index, id] of ids.entries()) labels.set(id, new SliceLabel(texts, index));
  }
  return labels;
}
