// The core's list of tracks, and how the user has arranged them.
import type { TrackKind, TrackList } from '../../pkg/tideroot.js';
import type { TimeRange } from '../state/state.ts';
import { textAt } from './texts.ts';

/** Spans that merely overlap can take hundreds of rows, which would push the threads off screen. */
const MAX_ROWS_OPEN_AT_FIRST = 8;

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
  readonly #indexById: Int32Array;

  constructor(list: TrackList) {
    this.list = list;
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
  id = (track: number) => this.list.ids[track] ?? 0;
  name = (track: number) => textAt(this.list.names, track);
  kind = (track: number) => this.list.kindNames[this.list.kinds[track] ?? 0];
  rows = (track: number) => this.list.rows[track] ?? 0;
  hasInstants = (track: number) => this.list.instants[track] === 1;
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

function indexes(from: number, to: number): Int32Array {
  const all = new Int32Array(to - from);
  for (let index = from; index < to; index++) all[index - from] = index;
  return all;
}

/** `order` with `moved` in the place of `target`. */
export function reordered(order: ArrayLike<number>, moved: number, target: number): number[] {
  const items = Array.from(order);
  const [from, to] = [items.indexOf(moved), items.indexOf(target)];
  if (from >= 0 && to >= 0) items.splice(to, 0, ...items.splice(from, 1));
  return items;
}

/** Which groups are collapsed. */
export class Collapsing {
  /** Apart from the exceptions. */
  all = false;
  readonly #exceptions = new Set<number>();

  has = (groupId: number) => this.#exceptions.has(groupId) !== this.all;

  set(groupId: number, collapsed: boolean): void {
    if (collapsed === this.all) this.#exceptions.delete(groupId);
    else this.#exceptions.add(groupId);
  }

  toggleAll(): void {
    this.all = !this.all;
    this.#exceptions.clear();
  }
}

/** Kept by id, so that it outlasts the list, which changes while a file loads. Orders are set only after that. */
export class Arrangement {
  pinnedIds: number[] = [];
  readonly foldedById = new Map<number, boolean>();
  readonly #collapsing = new Collapsing();
  #filtered = { filter: '', collapsing: this.#collapsing };
  groupOrder: number[] | undefined;
  readonly trackOrderByGroup = new Map<number, number[]>();

  isFolded(tracks: Tracks, track: number): boolean {
    const chosen = this.foldedById.get(tracks.id(track));
    if (chosen !== undefined || tracks.rows(track) <= MAX_ROWS_OPEN_AT_FIRST) return chosen ?? false;
    return tracks.kind(track) === 'async' || tracks.kind(track) === 'runtime';
  }

  /** Each filter starts with every group open, to show what matches. */
  collapsing(filter: string): Collapsing {
    if (filter !== this.#filtered.filter) {
      this.#filtered = { filter, collapsing: filter ? new Collapsing() : this.#collapsing };
    }
    return this.#filtered.collapsing;
  }

  togglePin(id: number): void {
    this.pinnedIds = this.pinnedIds.includes(id)
      ? this.pinnedIds.filter((other) => other !== id)
      : [...this.pinnedIds, id];
  }

  groups = (tracks: Tracks): ArrayLike<number> & Iterable<number> => this.groupOrder ?? indexes(0, tracks.groupCount);

  tracksIn = (tracks: Tracks, group: number): ArrayLike<number> & Iterable<number> =>
    this.trackOrderByGroup.get(group) ?? indexes(tracks.groupStart(group), tracks.groupEnd(group));
}
