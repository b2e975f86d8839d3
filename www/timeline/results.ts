// Where the results of SQL lie that are shown as tracks. They stay above the recording's own.
import { type ResultTrack, resultTracks } from '../state/result-tracks.ts';
import { type Axis, clamp } from './axis.ts';
import { ROW_HEIGHT, TRACK_PADDING } from './layout.ts';
import { countUpTo } from './tracks.ts';

/** Of the canvas's height, for all of them: they do not scroll, so their rows get thinner instead. */
const MAX_SHARE = 0.3;
const COUNTER_HEIGHT = 30;

export interface ResultLane {
  track: ResultTrack;
  /** From the top of their strip. */
  top: number;
  height: number;
  rowHeight: number;
}

export function resultLanes(canvasHeight: number): ResultLane[] {
  const tracks = resultTracks.peek();
  const room = Math.max(ROW_HEIGHT, (canvasHeight * MAX_SHARE) / tracks.length);
  let bottom = 0;
  return tracks.map((track) => {
    const rowHeight = track.values ? COUNTER_HEIGHT : clamp(Math.floor(room / track.rowCount), 2, ROW_HEIGHT);
    const height = Math.max(ROW_HEIGHT, track.values ? rowHeight : rowHeight * track.rowCount) + 2 * TRACK_PADDING + 1;
    bottom += height;
    return { track, top: bottom - height, height, rowHeight };
  });
}

/** The index of what lies nearest to a point of the lane, within `reach`; -1 for nothing. */
export function resultAt({ track, rowHeight }: ResultLane, axis: Axis, x: number, y: number, reach: number): number {
  const { startsNs, endsNs, rows } = track;
  if (track.values) return countUpTo(startsNs, axis.timeNs(x + 1)) - 1;
  const row = Math.floor((y - TRACK_PADDING) / rowHeight);
  let [found, least] = [-1, reach];
  for (let index = countUpTo(startsNs, axis.timeNs(x + reach)) - 1; index >= 0; index--) {
    const distance = Math.max(0, axis.x(startsNs[index] ?? 0) - x, x - axis.x(endsNs[index] ?? 0));
    if (rows[index] === row && distance < least) [found, least] = [index, distance];
  }
  return found;
}
