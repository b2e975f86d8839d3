// What the user has chosen on the timeline. Tracks and groups go by id, and one that the trace lacks changes nothing.
import { is, type Kept, kept } from '../ui/kept.ts';

/** What is at the top of a pane: a track, or else a group's header, and how far it has left the screen. */
type Topmost = [group: number, track: number | null, pixels: number];
export type Anchor = Topmost | 'top';

/** Replayed in order, since a link has no room for the order of a million tracks. */
export type Move = [id: number, toPlace: number];

export interface Collapsed {
  /** Apart from the exceptions. */
  all: boolean;
  except: number[];
}

export const NONE_COLLAPSED: Collapsed = { all: false, except: [] };

export const PARTS = ['frames', 'screenshots', 'states'] as const;
export type Part = (typeof PARTS)[number];

const ids = is.list(is.index);
const moves = is.list(is.tuple<Move>(is.index, is.index));
const anchor = is.either(is.oneOf('top'), is.tuple<Topmost>(is.index, is.nullable(is.index), is.index));
const collapsed = { all: is.flag, except: ids };

const KEPT = {
  filter: kept('timeline.filter', '', is.text),
  colorBy: kept('timeline.colour', 'name', is.oneOf('name', 'category')),
  allFlows: kept('timeline.allFlows', false, is.flag),
  /** Which of the selected slice's flows `[` and `]` follow. */
  flow: kept('timeline.flow', 0, is.number),
  /** What dragging does; with Shift it does the other. */
  dragMode: kept('timeline.drag', 'pan', is.oneOf('pan', 'select')),
  /** Whether the area was selected after the slice. */
  isAreaLatest: kept('timeline.areaLatest', false, is.flag),
  pins: kept('timeline.pins', [], ids),
  /** The tracks that are folded or open against their default. */
  refolded: kept('timeline.refolded', [], ids),
  collapsed: kept('timeline.collapsed', NONE_COLLAPSED, is.record<Collapsed>(collapsed)),
  collapsedInFilter: kept(
    'timeline.collapsedInFilter',
    null,
    is.nullable(is.record<Collapsed & { filter: string }>({ ...collapsed, filter: is.text })),
  ),
  groupMoves: kept('timeline.groupMoves', [], moves),
  trackMoves: kept('timeline.trackMoves', [], moves),
  /** Null until the user has scrolled or rearranged. */
  scroll: kept('timeline.scroll', null, is.nullable(anchor)),
  pinnedScroll: kept('timeline.pinnedScroll', 'top', anchor),
  /** Null for those of the program under study. */
  frames: kept(
    'timeline.frames',
    null,
    is.nullable(is.record<{ track: number; name?: string }>({ track: is.index, name: is.optional(is.name) })),
  ),
  hidden: kept('timeline.hidden', [], is.list(is.oneOf(...PARTS))),
};

export type Choices = { [K in keyof typeof KEPT]: (typeof KEPT)[K] extends Kept<infer T> ? T : never };

/** Reading subscribes to nothing. Writing redraws the timeline. */
export const chosen = {} as Choices;
for (const [name, value] of Object.entries<Kept<unknown>>(KEPT)) {
  Object.defineProperty(chosen, name, {
    get: () => value().peek(),
    set(given) {
      value().value = given;
    },
  });
}

/** For an effect that follows them all. */
export function followChoices(): void {
  for (const value of Object.values(KEPT)) void value().value;
}

/** With `item` if it was not in the list, and else without. */
export const toggled = <T>(list: T[], item: T) =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item];

export const isShown = (part: Part) => !chosen.hidden.includes(part);

export function togglePart(part: Part): void {
  chosen.hidden = toggled(chosen.hidden, part);
}
