// Above the tracks: the overview and the frames, which span the whole trace, and the ruler.
import { formatDuration } from '../../../client/format.ts';
import type { Frames, Overview } from '../../../pkg/tideroot.js';
import { formatMoment, rulerFile } from '../../state/files.ts';
import { snapshot, type TimeRange } from '../../state/state.ts';
import { type Axis, clamp, lengthOf } from '../axis.ts';
import { fillSharp, type Scene, type Strip } from './scene.ts';

/** What rounding may leave of a load that has ended. */
const NO_LOAD = 1e-6;
const TICK_HEIGHT = 16;
/** How far to either side a heap's marker may put its label. */
const MARKER_REACH = 56;

export function paintLoad(scene: Scene, strip: Strip, axis: Axis, { fromNs, toNs, load }: Overview): void {
  const { pen, theme } = scene;
  // One busy moment should not flatten the rest.
  const peak = Math.sqrt(Math.max(1, ...load));
  const x = (index: number) => axis.nearX(fromNs + ((toNs - fromNs) * index) / load.length);
  Object.assign(pen, { fillStyle: theme.chart, globalAlpha: 0.5 });
  for (const [index, open] of load.entries()) {
    const height = Math.ceil((Math.sqrt(open) / peak) * strip.height);
    if (open > NO_LOAD) fillSharp(scene, x(index), strip.top + strip.height - height, x(index + 1) - x(index), height);
  }
  pen.globalAlpha = 1;
}

export function paintOverview(scene: Scene, strip: Strip, whole: Axis, overview: Overview | undefined): void {
  const { pen, theme } = scene;
  if (overview) paintLoad(scene, { top: strip.top + 13, height: strip.height - 14 }, whole, overview);
  pen.fillStyle = theme.muted;
  for (const { x, label } of whole.ticks().ticks) {
    fillSharp(scene, x, strip.top, 1 / scene.scale, 4);
    if (x + pen.measureText(label).width + 3 < whole.width) pen.fillText(label, x + 3, strip.top + 7);
  }
}

/** A band along the overview's foot, wherever the search has found something. */
export function paintHits(scene: Scene, strip: Strip, whole: Axis, { load }: Overview): void {
  const width = whole.width / load.length;
  scene.pen.fillStyle = scene.theme.alarm;
  for (const [index, open] of load.entries()) {
    if (open > NO_LOAD) fillSharp(scene, index * width, strip.top + strip.height - 5, width, 4);
  }
}

/** Marks that are out of view can still be found. */
export function paintMarkTicks(scene: Scene, strip: Strip, whole: Axis, marks: TimeRange[]): void {
  scene.pen.fillStyle = scene.theme.mark;
  for (const mark of marks) {
    fillSharp(scene, whole.x(mark.fromNs) - 1, strip.top, Math.max(3, lengthOf(mark) * whole.pixelsPerNs), 3);
  }
}

export function paintFrames(scene: Scene, strip: Strip, whole: Axis, frames: Frames): void {
  const { pen, theme } = scene;
  // A loading screen may last a thousand frames, and would leave the others no height.
  const longestNs = Math.max(...frames.bars.map(({ durationNs }) => durationNs));
  const tallestNs = Math.min(longestNs, 6 * frames.meanNs) || 1;
  // Frames may overlap, and the slow ones must not be covered.
  for (const { startNs, durationNs, slow, fault } of frames.bars.toSorted((a, b) => Number(a.slow) - Number(b.slow))) {
    const height = clamp(durationNs / tallestNs, 0.05, 1) * (strip.height - 4);
    const width = durationNs * whole.pixelsPerNs;
    pen.fillStyle = fault === 'other' ? theme.caution : slow ? theme.alarm : theme.chart;
    const drawnWidth = Math.max(width > 3 ? width - 1 : width, slow ? 2 : 1);
    fillSharp(scene, whole.x(startNs), strip.top + strip.height - 1 - height, drawnWidth, height);
  }
}

/** Veils what is out of view, and gives the rest two handles. */
export function paintWindow(scene: Scene, strip: Strip, whole: Axis, span: TimeRange): void {
  const { pen, theme } = scene;
  if (lengthOf(span) >= lengthOf(whole.span)) return;
  const [left, right] = [whole.x(span.fromNs), whole.x(span.toNs)];
  pen.fillStyle = theme.band;
  pen.globalAlpha = 0.55;
  fillSharp(scene, 0, strip.top, left, strip.height);
  fillSharp(scene, right, strip.top, whole.width - right, strip.height);
  pen.globalAlpha = 1;
  pen.fillStyle = theme.accent;
  for (const x of [left, right]) {
    fillSharp(scene, x - 0.5, strip.top, 1, strip.height);
    fillSharp(scene, x - 2.5, strip.top + strip.height / 2 - 6, 5, 12);
  }
}

/** The ticks' labels, and their lines down to `bottom`. */
export function paintRuler(scene: Scene, strip: Strip, bottom: number): void {
  const { pen, axis, theme } = scene;
  const offsets = rulerFile(snapshot()) !== undefined;
  const { baseNs, ticks } = axis.ticks({ offsets });
  const middle = strip.top + TICK_HEIGHT / 2 + 1;
  let freeFrom = 0;
  if (offsets || baseNs > 0) {
    pen.fillStyle = theme.text;
    pen.fillText(formatMoment(baseNs), 4, middle);
    freeFrom = pen.measureText(formatMoment(baseNs)).width + 10;
  }
  for (const { x, label } of ticks) {
    const top = x < freeFrom ? strip.top + TICK_HEIGHT : strip.top;
    pen.fillStyle = theme.grid;
    fillSharp(scene, x, top, 1 / scene.scale, bottom - top);
    pen.fillStyle = theme.muted;
    if (x >= freeFrom && x + pen.measureText(label).width + 4 < axis.width) pen.fillText(label, x + 4, middle);
  }
}

/** A bracket on the ruler's lower line, with its length. Near one of `markersNs` the length moves to the upper line. */
export function paintMeasure(scene: Scene, strip: Strip, span: TimeRange, markersNs: number[]): void {
  const { pen, axis, theme } = scene;
  const [left, right] = [axis.nearX(span.fromNs), axis.nearX(span.toNs)];
  if (right < 0 || left > axis.width) return;
  const middle = strip.top + (strip.height + TICK_HEIGHT) / 2;
  pen.fillStyle = theme.accent;
  fillSharp(scene, left, middle, right - left, 1);
  for (const x of [left, right - 1]) fillSharp(scene, x, middle - 4, 1, 9);
  const label = formatDuration(lengthOf(span));
  const width = pen.measureText(label).width + 8;
  const [shownLeft, shownRight] = [Math.max(left, 0), Math.min(right, axis.width)];
  const beside = right + width < axis.width ? right + 1 : left - width - 1;
  const x = shownRight - shownLeft > width + 8 ? (shownLeft + shownRight - width) / 2 : beside;
  const isCovered = markersNs.some((ns) => Math.abs(axis.x(ns) - x - width / 2) < width / 2 + MARKER_REACH);
  const y = isCovered ? strip.top + TICK_HEIGHT / 2 : middle;
  pen.fillStyle = isCovered ? theme.accent : theme.background;
  pen.fillRect(x, y - 6, width, 13);
  pen.fillStyle = isCovered ? theme.background : theme.accent;
  pen.fillText(label, x + 4, y + 1);
}
