// The user's choices, applied to one list of tracks.
import { type Collapsed, chosen, isShown, type Move, NONE_COLLAPSED, toggled } from './choices.ts';
import type { Tracks } from './tracks.ts';

/** Spans that merely overlap can take hundreds of rows, which would push the threads off screen. */
const MAX_ROWS_OPEN_AT_FIRST = 8;

function indexes(from: number, to: number): Int32Array {
  const all = new Int32Array(to - from);
  for (let index = from; index < to; index++) all[index - from] = index;
  return all;
}

function moveWithin(order: Int32Array, moved: number, toPlace: number): void {
  const [from, to] = [order.indexOf(moved), Math.min(toPlace, order.length - 1)];
  if (from < 0) return;
  if (from < to) order.copyWithin(from, from + 1, to + 1);
  else order.copyWithin(to + 1, to, from);
  order[to] = moved;
}

/** Of two moves of one thing in a row, only the second matters. */
const withMove = (moves: Move[], move: Move) => [...(moves.at(-1)?.[0] === move[0] ? moves.slice(0, -1) : moves), move];

/** Each filter starts with every group open, to show what matches. */
function collapsedUnder(filter: string): Collapsed {
  if (!filter) return chosen.collapsed;
  return chosen.collapsedInFilter?.filter === filter ? chosen.collapsedInFilter : NONE_COLLAPSED;
}

const choicesUnder = (filter: string) => [
  chosen.pins,
  chosen.refolded,
  collapsedUnder(filter),
  chosen.groupMoves,
  chosen.trackMoves,
  chosen.hidden,
];

/** It never changes: its methods change the choices, and the stage then makes another. */
export class Arrangement {
  readonly tracks: Tracks;
  readonly pinned: number[];
  readonly collapsed: Collapsed;
  readonly groups: Int32Array;
  /** Of the groups in which a track was moved. */
  readonly trackOrderByGroup = new Map<number, Int32Array>();
  readonly showsStates = isShown('states');
  readonly #madeFrom: unknown[];
  readonly #refolded = new Set(chosen.refolded);
  readonly #excepted: Set<number>;

  constructor(tracks: Tracks) {
    this.tracks = tracks;
    this.#madeFrom = choicesUnder(tracks.filter);
    this.pinned = [...new Set(chosen.pins)].map(tracks.indexOf).filter((track) => track >= 0);
    this.collapsed = collapsedUnder(tracks.filter);
    this.#excepted = new Set(this.collapsed.except);
    this.groups = indexes(0, tracks.groupCount);
    for (const [id, place] of chosen.groupMoves) moveWithin(this.groups, tracks.indexOfGroup(id), place);
    for (const [id, place] of chosen.trackMoves) {
      const track = tracks.indexOf(id);
      if (track < 0) continue;
      const order = this.tracksIn(tracks.groupOf(track));
      moveWithin(order, track, place);
      this.trackOrderByGroup.set(tracks.groupOf(track), order);
    }
  }

  isCurrent(tracks: Tracks): boolean {
    return (
      tracks === this.tracks && choicesUnder(tracks.filter).every((choice, index) => choice === this.#madeFrom[index])
    );
  }

  tracksIn(group: number): Int32Array {
    return this.trackOrderByGroup.get(group) ?? indexes(this.tracks.groupStart(group), this.tracks.groupEnd(group));
  }

  isFolded(track: number): boolean {
    const { tracks } = this;
    const startsFolded =
      tracks.rows(track) > MAX_ROWS_OPEN_AT_FIRST && ['async', 'runtime'].includes(tracks.kind(track) ?? '');
    return startsFolded !== this.#refolded.has(tracks.id(track));
  }

  isCollapsed = (group: number) => this.#excepted.has(this.tracks.groupId(group)) !== this.collapsed.all;

  toggleFold(track: number): void {
    chosen.refolded = toggled(chosen.refolded, this.tracks.id(track));
  }

  togglePin(track: number): void {
    chosen.pins = toggled(chosen.pins, this.tracks.id(track));
  }

  toggleGroup(group: number): void {
    this.#collapse({ all: this.collapsed.all, except: toggled(this.collapsed.except, this.tracks.groupId(group)) });
  }

  toggleAllGroups(): void {
    this.#collapse({ all: !this.collapsed.all, except: [] });
  }

  #collapse(collapsed: Collapsed): void {
    const { filter } = this.tracks;
    if (filter) chosen.collapsedInFilter = { ...collapsed, filter };
    else chosen.collapsed = collapsed;
  }

  /** Each of these three puts the first in the place of the second. */
  movePin(moved: number, target: number): void {
    const order = Int32Array.from(this.pinned);
    moveWithin(order, moved, Math.max(0, order.indexOf(target)));
    chosen.pins = Array.from(order, this.tracks.id);
  }

  moveGroup(moved: number, target: number): void {
    chosen.groupMoves = withMove(chosen.groupMoves, [this.tracks.groupId(moved), this.groups.indexOf(target)]);
  }

  /** A target that is not in its group stands for the top. */
  moveTrack(moved: number, target: number): void {
    const place = Math.max(0, this.tracksIn(this.tracks.groupOf(moved)).indexOf(target));
    chosen.trackMoves = withMove(chosen.trackMoves, [this.tracks.id(moved), place]);
  }
}
