// A recording's screenshots, and which of them have room on their strip.
import type { Filmstrip } from '../../pkg/tideroot.js';
import { screenshot } from '../state/pictures.ts';
import { type Axis, clamp } from './axis.ts';
import { countUpTo } from './tracks.ts';

export const THUMBNAIL_HEIGHT = 44;
/** Sharp on any screen. */
const KEPT_HEIGHT = 2 * THUMBNAIL_HEIGHT;
/** About 60 kB each. */
const MAX_KEPT = 400;
const GAP = 2;

export class Film {
  readonly strip: Filmstrip;
  /** Null while it is decoded, and if it cannot be. */
  readonly #thumbnails = new Map<number, ImageBitmap | null>();
  readonly #onChange: () => void;
  /** Of all the tiles: a window seldom changes its shape during a recording. */
  #width: number | undefined;
  #decoding = 0;

  constructor(strip: Filmstrip, onChange: () => void) {
    this.strip = strip;
    this.#onChange = onChange;
  }

  get busy(): boolean {
    return this.#decoding > 0;
  }

  get tileWidth(): number {
    return this.#width ?? 1.5 * THUMBNAIL_HEIGHT;
  }

  /** The place in the strip of the screenshot that was on screen then; -1 if none was. */
  at = (timeNs: number) => (timeNs > this.strip.endNs ? -1 : countUpTo(this.strip.timesNs, timeNs) - 1);

  /** Each at its own time or, if the one before is in the way, right after that. So a gap is a screen that stood still. */
  tiles(axis: Axis): { x: number; shot: number }[] {
    const { timesNs } = this.strip;
    const tiles = [];
    for (let x = 0, shot = -1; ; x += this.tileWidth + GAP) {
      shot = Math.max(shot + 1, countUpTo(timesNs, axis.timeNs(x)) - 1);
      x = Math.max(x, axis.x(timesNs[shot] ?? Infinity));
      if (x >= axis.width || axis.timeNs(x) > this.strip.endNs) return tiles;
      tiles.push({ x, shot });
    }
  }

  /** Asks for it, if it is not there yet. */
  thumbnail(shot: number): ImageBitmap | undefined {
    if (!this.#thumbnails.has(shot)) this.#decode(shot);
    return this.#thumbnails.get(shot) ?? undefined;
  }

  async #decode(shot: number): Promise<void> {
    if (this.#thumbnails.size >= MAX_KEPT) this.#thumbnails.clear();
    this.#thumbnails.set(shot, null);
    this.#decoding++;
    const whole = await screenshot(this.strip.first + shot);
    const small =
      whole && (await createImageBitmap(whole, { resizeHeight: KEPT_HEIGHT, resizeQuality: 'high' }).catch(() => null));
    if (small) this.#width ??= Math.round(clamp(small.width / small.height, 0.4, 3) * THUMBNAIL_HEIGHT);
    this.#thumbnails.set(shot, small);
    this.#decoding--;
    this.#onChange();
  }
}
