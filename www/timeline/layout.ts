// Where each track and group header lies. Only those on screen ever become objects.
import type { Arrangement } from './arrangement.ts';
import { clamp } from './axis.ts';
import type { Anchor } from './choices.ts';
import { countUpTo, type Tracks } from './tracks.ts';

export const ROW_HEIGHT = 18;
export const GROUP_HEIGHT = 22;
/** Above and below a track's rows. */
export const TRACK_PADDING = 2;
export const STATES_HEIGHT = 8;
const COUNTER_ROWS = 1.5;
/** A folded track squeezes its first rows into the height of one. */
const FOLDED_ROWS = 6;

const heightOf = (rows: number) => rows * ROW_HEIGHT + 2 * TRACK_PADDING + 1;

/** A track, or a group's header, at its height on the canvas. */
export interface Item {
  /** -1 for a header. */
  track: number;
  group: number;
  top: number;
  height: number;
  rows: number;
  rowHeight: number;
  folded: boolean;
  /** Whether a strip of the thread's states lies above its rows. */
  hasStates: boolean;
}

const HEADER = { track: -1, height: GROUP_HEIGHT, rows: 0, rowHeight: 0, folded: false, hasStates: false };

/** The strip of a thread that has no slices is level with its name. */
export const statesTop = (item: Item) =>
  item.top + (item.rows > 0 ? TRACK_PADDING : (item.height - STATES_HEIGHT) >> 1);

export const rowsTop = (item: Item) => item.top + TRACK_PADDING + (item.hasStates ? STATES_HEIGHT + 1 : 0);

/** A row that is folded away lies on the last that is shown. */
export const rowTop = (item: Item, row: number) =>
  rowsTop(item) + Math.max(0, Math.min(row, item.rows - 1)) * item.rowHeight;

/** A list that scrolls by itself: the pinned tracks, or the others. */
export class Pane {
  top = 0;
  height = 0;
  scroll = 0;
  readonly #tracks: Tracks;
  readonly #arrangement: Arrangement;
  /** A track's index, or the complement of a group's. */
  readonly entries: Int32Array;
  /** One more than there are entries. */
  readonly #tops: Float64Array;
  readonly #slotByTrack: Int32Array;
  readonly #slotByGroup: Int32Array;

  constructor(arrangement: Arrangement, entries: Int32Array) {
    const { tracks } = arrangement;
    this.#tracks = tracks;
    this.#arrangement = arrangement;
    this.entries = entries;
    this.#tops = new Float64Array(entries.length + 1);
    this.#slotByTrack = new Int32Array(entries.length > 0 ? tracks.count : 0).fill(-1);
    this.#slotByGroup = new Int32Array(tracks.groupCount).fill(-1);
    const { rows, states } = tracks.list;
    for (let slot = 0, top = 0; slot < entries.length; slot++) {
      const entry = entries[slot] ?? 0;
      if (entry < 0) this.#slotByGroup[~entry] = slot;
      else this.#slotByTrack[entry] = slot;
      // Where there are a million tracks, nearly all have one row.
      top += entry < 0 ? GROUP_HEIGHT : rows[entry] === 1 && !states[entry] ? heightOf(1) : this.#trackHeight(entry);
      this.#tops[slot + 1] = top;
    }
  }

  #trackHeight(track: number): number {
    const rows = this.#arrangement.isFolded(track) ? 1 : this.#tracks.rows(track);
    if (rows === 0) return heightOf(this.#tracks.hasStates(track) ? 1 : COUNTER_ROWS);
    return heightOf(rows) + (this.#showsStates(track) ? STATES_HEIGHT + 1 : 0);
  }

  #showsStates(track: number): boolean {
    return this.#arrangement.showsStates && this.#tracks.hasStates(track);
  }

  get contentHeight(): number {
    return this.#tops[this.entries.length] ?? 0;
  }

  get bottom(): number {
    return this.top + this.height;
  }

  /** What is at the top when it is scrolled so far. */
  anchorAt(scroll: number): Anchor {
    const within = Math.round(clamp(scroll, 0, this.contentHeight - this.height));
    if (within === 0) return 'top';
    const slot = this.slotAt(this.top + within - this.scroll);
    const { group, track } = this.item(slot);
    return [this.#tracks.groupId(group), track < 0 ? null : this.#tracks.id(track), within - (this.#tops[slot] ?? 0)];
  }

  /** For a track that is no longer listed its group stands in, and for that the top. */
  scrollToAnchor(anchor: Anchor): void {
    const [group, track, pixels] = anchor === 'top' ? [-1, null, 0] : anchor;
    const header = this.ofGroup(this.#tracks.indexOfGroup(group));
    const same = track === null ? header : this.ofTrack(this.#tracks.indexOf(track));
    const top = (same ?? header)?.top;
    const scroll = top === undefined ? 0 : this.scroll + top - this.top + (same && pixels < same.height ? pixels : 0);
    this.scroll = clamp(scroll, 0, this.contentHeight - this.height);
  }

  /** The index in `entries` of what lies at a height of the canvas; past either end, that of the nearest. */
  slotAt(y: number): number {
    return clamp(countUpTo(this.#tops, y - this.top + this.scroll) - 1, 0, this.entries.length - 1);
  }

  item(slot: number): Item {
    const entry = this.entries[slot] ?? 0;
    const top = (this.#tops[slot] ?? 0) + this.top - this.scroll;
    if (entry < 0) return { ...HEADER, group: ~entry, top };
    const folded = this.#arrangement.isFolded(entry);
    const rows = Math.min(this.#tracks.rows(entry), folded ? FOLDED_ROWS : Infinity);
    const rowHeight = folded && rows > 0 ? Math.floor(ROW_HEIGHT / rows) : ROW_HEIGHT;
    const [group, height] = [this.#tracks.groupOf(entry), this.#trackHeight(entry)];
    return { track: entry, group, top, height, rows, rowHeight, folded, hasStates: this.#showsStates(entry) };
  }

  /** What is on screen, or within `margin` of it. */
  items(margin = 0): Item[] {
    if (this.entries.length === 0) return [];
    const [first, last] = [this.slotAt(this.top - margin), this.slotAt(this.bottom - 1 + margin)];
    return Array.from({ length: last - first + 1 }, (_, offset) => this.item(first + offset));
  }

  ofTrack(track: number): Item | undefined {
    const slot = this.#slotByTrack[track] ?? -1;
    return slot < 0 ? undefined : this.item(slot);
  }

  ofGroup(group: number): Item | undefined {
    const slot = this.#slotByGroup[group] ?? -1;
    return slot < 0 ? undefined : this.item(slot);
  }

  /** The headers on screen. That of the topmost group stays in view until the next pushes it out. */
  headers(): Item[] {
    const items = this.items();
    const headers = items.filter((item) => item.track < 0 && item.top > this.top);
    const first = items[0] && this.ofGroup(items[0].group);
    const top = Math.min(this.top, (headers[0]?.top ?? Infinity) - GROUP_HEIGHT);
    return first ? [{ ...first, top }, ...headers] : headers;
  }
}

export function arrange(arrangement: Arrangement): [pinned: Pane, others: Pane] {
  const { tracks, pinned } = arrangement;
  const listed = tracks.list.matches.slice();
  // A thread without slices has nothing else to show.
  if (!arrangement.showsStates) {
    for (let track = 0; track < tracks.count; track++)
      if (tracks.hasStates(track) && !tracks.rows(track)) listed[track] = 0;
  }
  for (const track of pinned) listed[track] = 0;
  const entries = new Int32Array(tracks.count + tracks.groupCount);
  let count = 0;
  for (const group of arrangement.groups) {
    const header = count;
    entries[count++] = ~group;
    const [order, end] = [arrangement.trackOrderByGroup.get(group), tracks.groupEnd(group)];
    for (let start = tracks.groupStart(group), place = start; place < end; place++) {
      const track = order?.[place - start] ?? place;
      if (listed[track]) entries[count++] = track;
    }
    if (count === header + 1) count = header;
    else if (arrangement.isCollapsed(group)) count = header + 1;
  }
  return [new Pane(arrangement, Int32Array.from(pinned)), new Pane(arrangement, entries.subarray(0, count))];
}
