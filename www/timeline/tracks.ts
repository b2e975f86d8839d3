// The core's list of tracks.
import type { TrackKind, TrackList } from '../../pkg/tideroot.js';
import type { TimeRange } from '../state/state.ts';
import { textAt } from './texts.ts';

/** How many values of an ascending column are at most `value`. */
export function countUpTo(column: ArrayLike<number>, value: number): number {
  let [low, high] = [0, column.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((column[middle] ?? 0) <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A track or group is known to the core by its id, and here by its index in the list. */
export class Tracks {
  readonly list: TrackList;
  /** What the list was asked with. */
  readonly filter: string;
  readonly #indexById: Int32Array;

  constructor(list: TrackList, filter: string) {
    this.list = list;
    this.filter = filter;
    const { ids } = list;
    let greatest = 0;
    for (let index = 0; index < ids.length; index++) greatest = Math.max(greatest, ids[index] ?? 0);
    this.#indexById = new Int32Array(greatest + 1).fill(-1);
    for (let index = 0; index < ids.length; index++) this.#indexById[ids[index] ?? 0] = index;
  }

  get count(): number {
    return this.list.ids.length;
  }

  get whole(): TimeRange {
    return { fromNs: 0, toNs: Math.max(1, this.list.durationNs) };
  }

  get groupCount(): number {
    return this.list.groupIds.length;
  }

  /** -1 for a track that is not listed. */
  indexOf = (id: number) => this.#indexById[id] ?? -1;
  indexOfGroup = (id: number) => this.list.groupIds.indexOf(id);
  id = (track: number) => this.list.ids[track] ?? 0;
  name = (track: number) => textAt(this.list.names, track);
  kind = (track: number) => this.list.kindNames[this.list.kinds[track] ?? 0];
  rows = (track: number) => this.list.rows[track] ?? 0;
  hasInstants = (track: number) => this.list.instants[track] === 1;
  hasStates = (track: number) => this.list.states[track] === 1;
  groupOf = (track: number) => countUpTo(this.list.groupEnds, track);
  fileOf = (track: number) => this.list.groupFiles[this.groupOf(track)];
  groupId = (group: number) => this.list.groupIds[group] ?? 0;
  groupName = (group: number) => textAt(this.list.groupNames, group);
  groupStart = (group: number) => this.list.groupEnds[group - 1] ?? 0;
  groupEnd = (group: number) => this.list.groupEnds[group] ?? 0;

  ofKind(kind: TrackKind, most: number): number[] {
    const found: number[] = [];
    for (let track = -1; found.length < most; found.push(track)) {
      track = this.list.kinds.indexOf(this.list.kindNames.indexOf(kind), track + 1);
      if (track < 0) break;
    }
    return found;
  }
}
