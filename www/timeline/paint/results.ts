// Results of SQL, as slices, moments or a counter.

import { printable } from '../../../client/printable.ts';
import { colorOfName } from '../../ui/colors.ts';
import { ROW_HEIGHT, TRACK_PADDING } from '../layout.ts';
import type { ResultLane } from '../results.ts';
import { countUpTo } from '../tracks.ts';
import { fillSharp, fitted, type Scene, type Strip } from './scene.ts';
import { LABEL_INSET, MIN_LABELLED_WIDTH } from './slices.ts';

/** So that a moment can be seen. */
const LEAST_WIDTH = 2;

function paintSpans(scene: Scene, top: number, { track, rowHeight }: ResultLane): void {
  const { pen, axis } = scene;
  const { startsNs, endsNs, names, rows } = track;
  const freeFrom = new Float64Array(track.rowCount);
  for (let index = 0, end = countUpTo(startsNs, axis.span.toNs); index < end; index++) {
    const [row, name] = [rows[index] ?? 0, names[index] ?? ''];
    const [left, right] = [axis.nearX(startsNs[index] ?? 0), axis.nearX(endsNs[index] ?? 0)];
    if (right < (freeFrom[row] ?? 0)) continue;
    const width = Math.max(right - left - 1, LEAST_WIDTH);
    freeFrom[row] = left + width;
    const [y, { fill, text }] = [top + row * rowHeight, colorOfName(name)];
    pen.fillStyle = fill;
    fillSharp(scene, left, y, width, rowHeight - 1);
    const shownLeft = Math.max(0, left);
    if (rowHeight < ROW_HEIGHT || right - shownLeft < MIN_LABELLED_WIDTH) continue;
    pen.fillStyle = text;
    const [label] = fitted(scene, printable(name), right - shownLeft - 2 * LABEL_INSET);
    pen.fillText(label, shownLeft + LABEL_INSET, y + rowHeight / 2);
  }
}

/** Each pixel reaches from zero to its extremes, so that a spike shows at any zoom. */
function paintValues(scene: Scene, top: number, { track, rowHeight }: ResultLane, values: Float64Array): void {
  const { pen, axis, theme } = scene;
  const extremes = (from: number, to: number) => {
    let [least, greatest] = [0, 0];
    for (const value of values.subarray(Math.max(0, from), to)) {
      if (Number.isFinite(value)) [least, greatest] = [Math.min(least, value), Math.max(greatest, value)];
    }
    return [least, greatest] as const;
  };
  const [least, greatest] = extremes(0, values.length);
  const y = (value: number) => top + ((greatest - value) / (greatest - least || 1)) * rowHeight;
  pen.fillStyle = theme.chart;
  for (let x = 0; x < axis.width; x++) {
    const [from = 0, to = 0] = [x, x + 1].map((edge) => countUpTo(track.startsNs, axis.timeNs(edge)));
    const [low, high] = extremes(from - 1, to);
    if (to > 0) fillSharp(scene, x, y(high), 1, y(low) - y(high));
  }
}

export function paintResults(scene: Scene, strip: Strip, lanes: ResultLane[]): void {
  for (const lane of lanes) {
    const top = strip.top + lane.top;
    if (lane.track.values) paintValues(scene, top + TRACK_PADDING, lane, lane.track.values);
    else paintSpans(scene, top + TRACK_PADDING, lane);
    scene.pen.fillStyle = scene.theme.line;
    fillSharp(scene, 0, top + lane.height - 1, scene.axis.width, 1);
  }
}
