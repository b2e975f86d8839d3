// The moments and ranges that the user has marked, and the notes on them.
import { is, kept } from '../ui/kept.ts';
import type { TimeRange } from './state.ts';

export interface Mark extends TimeRange {
  /** Otherwise the next mark replaces it. */
  lasting: boolean;
  note?: string;
}

/** In characters. Notes travel in links, which chat and mail programs cut when they grow too long. */
export const MAX_NOTE_LENGTH = 1000;

export const marks = kept(
  'timeline.marks',
  [],
  is.list(is.record<Mark>({ fromNs: is.number, toNs: is.number, lasting: is.flag, note: is.optional(is.name) })),
);

const isOn = (mark: Mark, { fromNs, toNs }: TimeRange) =>
  mark.fromNs === Math.round(fromNs) && mark.toNs === Math.round(toNs);

const all = () => marks().peek();

export const markOn = (range: TimeRange) => all().find((mark) => isOn(mark, range));

/** Replaces any mark on the same range. They are kept in the order of time. */
export function setMark(range: TimeRange, how: Omit<Mark, keyof TimeRange>): void {
  const others = all().filter((mark) => !isOn(mark, range) && (mark.lasting || how.lasting));
  const mark = { fromNs: Math.round(range.fromNs), toNs: Math.round(range.toNs), ...how };
  marks().value = [...others, mark].sort((a, b) => a.fromNs - b.fromNs || b.toNs - a.toNs);
}

export function removeMark(range: TimeRange): void {
  marks().value = all().filter((mark) => !isOn(mark, range));
}

export function removePassingMark(): void {
  marks().value = all().filter((mark) => mark.lasting);
}
