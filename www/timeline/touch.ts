// What a finger does that a mouse does not: it flings, and it scrolls by the tracks' names.
import type { Stage } from './stage.ts';

/** A finger that moves less has tapped. */
export const TAP_SLOP = 8;
/** A fling starts at the speed of the last `sampleMs`, loses most of it in `fadeMs`, and ends below `leastSpeed` px/ms. */
const FLING = { sampleMs: 80, fadeMs: 325, leastSpeed: 0.05, startSpeed: 0.4 };

export interface Point {
  x: number;
  y: number;
}

/** Follows a finger, and goes on in its direction once it has let go. */
export class Fling {
  #trail: (Point & { ms: number })[] = [];
  #frame = 0;

  stop(): void {
    cancelAnimationFrame(this.#frame);
    this.#trail = [];
  }

  follow(point: Point, ms: number): void {
    this.#trail = [...this.#trail.filter((earlier) => ms - earlier.ms < FLING.sampleMs), { ...point, ms }];
  }

  release(ms: number, move: (to: Point) => void): void {
    const [first, last] = [this.#trail[0], this.#trail.at(-1)];
    if (!first || !last || ms - last.ms > FLING.sampleMs / 2 || last.ms === first.ms) return;
    const speedOf = (side: keyof Point) => (last[side] - first[side]) / (last.ms - first.ms);
    // Along one axis only: a list that is flung should not drift in time.
    const side = Math.abs(speedOf('x')) > Math.abs(speedOf('y')) ? 'x' : 'y';
    const [speed, startMs] = [speedOf(side), performance.now()];
    if (Math.abs(speed) < FLING.startSpeed) return;
    const glide = () => {
      const left = Math.exp((startMs - performance.now()) / FLING.fadeMs);
      move({ ...last, [side]: last[side] + speed * FLING.fadeMs * (1 - left) });
      if (Math.abs(speed) * left > FLING.leastSpeed) this.#frame = requestAnimationFrame(glide);
    };
    this.#frame = requestAnimationFrame(glide);
  }
}

/** The names come and go as they scroll, so `names`, which holds them all, takes the finger over. */
export function scrollByNames(stage: Stage, names: HTMLElement, fling: Fling): void {
  const { signal } = stage;
  let press: { pane: number; lastY: number; hasMoved: boolean } | undefined;
  const scrolling = (press: { pane: number; lastY: number }) => (to: Point) => {
    stage.scrollBy(stage.panes[press.pane], Math.round(press.lastY) - Math.round(to.y));
    press.lastY = to.y;
  };
  const onDown = ({ pointerType, clientY }: PointerEvent) => {
    const pane = pointerType === 'touch' ? stage.paneIndexAt(clientY - names.getBoundingClientRect().top) : -1;
    press = pane < 0 ? undefined : { pane, lastY: clientY, hasMoved: false };
  };
  const onMove = ({ clientY: y, pointerId, timeStamp }: PointerEvent) => {
    if (!press || (!press.hasMoved && Math.abs(y - press.lastY) < TAP_SLOP)) return;
    press.hasMoved = true;
    names.setPointerCapture(pointerId);
    fling.follow({ x: 0, y }, timeStamp);
    scrolling(press)({ x: 0, y });
  };
  const onUp = ({ type, timeStamp }: PointerEvent) => {
    if (press?.hasMoved && type === 'pointerup') fling.release(timeStamp, scrolling(press));
    press = undefined;
  };
  names.addEventListener('pointerdown', onDown, { signal });
  names.addEventListener('pointermove', onMove, { signal });
  for (const type of ['pointerup', 'pointercancel'] as const) names.addEventListener(type, onUp, { signal });
}
