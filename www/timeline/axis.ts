// Between time and pixels.
import type { TimeRange } from '../state/state.ts';

/** The narrowest that zooming goes. */
const MIN_SPAN_NS = 20;
const TICK_SPACING = 90;
/** A tick whose time needs more digits is given as a distance from a rounder one. */
const MAX_TICK_STEPS = 1e5;

export const clamp = (value: number, least: number, most: number) => Math.max(least, Math.min(value, most));
export const lengthOf = ({ fromNs, toNs }: TimeRange) => toNs - fromNs;
export const spanBetween = (a: number, b: number): TimeRange => ({ fromNs: Math.min(a, b), toNs: Math.max(a, b) });

/** A span with room on each side, as a share of its length. */
export function padded(span: TimeRange, share: number): TimeRange {
  const room = Math.max(lengthOf(span) * share, (MIN_SPAN_NS - lengthOf(span)) / 2);
  return { fromNs: span.fromNs - room, toNs: span.toNs + room };
}

/** The span moved, and shortened if need be, so that it lies in `whole`. */
export function inside(span: TimeRange, whole: TimeRange): TimeRange {
  const length = Math.min(Math.max(lengthOf(span), MIN_SPAN_NS), lengthOf(whole));
  const fromNs = clamp(span.fromNs, whole.fromNs, whole.toNs - length);
  return { fromNs, toNs: fromNs + length };
}

export const panned = (span: TimeRange, byNs: number): TimeRange => ({
  fromNs: span.fromNs + byNs,
  toNs: span.toNs + byNs,
});

export const centred = (span: TimeRange, onNs: number) => panned(span, onNs - (span.fromNs + span.toNs) / 2);

/** `factor` times as long, with the moment `aroundNs` staying where it is. */
export function zoomed(span: TimeRange, factor: number, aroundNs: number): TimeRange {
  const scale = Math.max(factor, Math.min(1, MIN_SPAN_NS / lengthOf(span)));
  return { fromNs: aroundNs - (aroundNs - span.fromNs) * scale, toNs: aroundNs + (span.toNs - aroundNs) * scale };
}

export class Axis {
  readonly span: TimeRange;
  readonly width: number;
  readonly pixelsPerNs: number;

  constructor(span: TimeRange, width: number) {
    this.span = span;
    this.width = width;
    this.pixelsPerNs = width / lengthOf(span);
  }

  x(timeNs: number): number {
    return (timeNs - this.span.fromNs) * this.pixelsPerNs;
  }

  /** Like `x`, but never far off screen, where a canvas loses precision. */
  nearX(timeNs: number): number {
    return clamp(this.x(timeNs), -10, this.width + 10);
  }

  timeNs(x: number): number {
    return this.span.fromNs + x / this.pixelsPerNs;
  }

  /** Round times across the axis. Labels count from `baseNs`; with `offsets` they say so even if that is 0. */
  ticks({ offsets = false } = {}): { baseNs: number; ticks: { x: number; label: string }[] } {
    const roughNs = Math.max(1, TICK_SPACING / this.pixelsPerNs);
    const decade = 10 ** Math.floor(Math.log10(roughNs));
    const stepNs = decade * ([1, 2, 5].find((multiple) => decade * multiple >= roughNs) ?? 10);
    const { fromNs, toNs } = this.span;
    const roundNs = 1000 ** Math.ceil(Math.log10(stepNs * 20) / 3);
    const isOffset = offsets || (toNs / stepNs > MAX_TICK_STEPS && fromNs >= roundNs);
    const baseNs = isOffset ? Math.floor(fromNs / roundNs) * roundNs : 0;
    const power = clamp(Math.floor(Math.log10(toNs - baseNs) / 3), 0, 3);
    const decimals = Math.max(0, 3 * power - Math.floor(Math.log10(stepNs) + 1e-9));
    const unit = ['ns', 'µs', 'ms', 's'][power];
    const firstNs = Math.ceil((fromNs - baseNs) / stepNs) * stepNs;
    const ticks = Array.from({ length: Math.floor((toNs - baseNs - firstNs) / stepNs) + 1 }, (_, index) => {
      const offsetNs = firstNs + index * stepNs;
      const label = `${isOffset ? '+' : ''}${(offsetNs / 1000 ** power).toFixed(decimals)} ${unit}`;
      return { x: this.x(baseNs + offsetNs), label };
    });
    return { baseNs, ticks };
  }
}
