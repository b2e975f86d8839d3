// The strip above a thread's slices. Where several states share a pixel they are stacked by their shares.
import { type Pane, STATES_HEIGHT, statesTop } from '../layout.ts';
import { pixel, pixelCanvas } from './pixels.ts';
import type { Scene } from './scene.ts';

/** As the core numbers the states. */
export const SLEEPING = 2;
/** From the bottom up. Sleep is what they leave. */
const STACKED = [0, 1, 3];

function writeStrip({ axis, scale, theme, picture }: Scene, trackId: number, pixels: Int32Array): void {
  if (!picture?.states) return;
  const { startNs, endNs, states, shares, merged } = picture.states;
  const width = pixels.length / STATES_HEIGHT;
  const colors = theme.stateRgbs.map((rgb) => pixel(rgb, 0xff));
  const [first, end] = picture.strip(trackId);
  // Sleep goes first, so that a short burst beside it keeps its pixel.
  for (const isSleep of [true, false]) {
    for (let index = first; index < end; index++) {
      const state = merged[index] ? SLEEPING : (states[index] ?? SLEEPING);
      const left = Math.round(axis.nearX(startNs[index] ?? 0) * scale);
      const right = Math.min(
        width,
        Math.max(Math.round(axis.nearX(endNs[index] ?? 0) * scale), left + Math.ceil(scale)),
      );
      const fill = (state: number, from: number, lines: number) => {
        for (let line = Math.max(0, STATES_HEIGHT - from - lines); line < STATES_HEIGHT - from; line++) {
          pixels.fill(colors[state] ?? 0, line * width + Math.max(0, left), line * width + Math.max(0, right));
        }
        return from + lines;
      };
      if (isSleep === (state === SLEEPING)) fill(state, 0, STATES_HEIGHT);
      if (isSleep || !merged[index]) continue;
      const linesOf = (state: number) => Math.ceil(((shares[4 * index + state] ?? 0) / 255) * STATES_HEIGHT);
      STACKED.reduce((from, state) => fill(state, from, linesOf(state)), 0);
    }
  }
}

export function paintStates(scene: Scene, pane: Pane): void {
  const { pen, axis, scale, tracks } = scene;
  const items = pane.items().filter((item) => item.hasStates);
  if (items.length === 0) return;
  const width = Math.round(axis.width * scale);
  const size = width * STATES_HEIGHT;
  const canvas = pixelCanvas(width, items.length * STATES_HEIGHT, (pixels) => {
    for (const [place, { track }] of items.entries()) {
      writeStrip(scene, tracks.id(track), pixels.subarray(place * size, (place + 1) * size));
    }
  });
  pen.imageSmoothingEnabled = false;
  for (const [place, item] of items.entries()) {
    const top = Math.round(statesTop(item) * scale) / scale;
    pen.drawImage(canvas, 0, place * STATES_HEIGHT, width, STATES_HEIGHT, 0, top, width / scale, STATES_HEIGHT);
  }
}
