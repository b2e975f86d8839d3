// Mouse, wheel, trackpad and touch on the canvas.
import { type Area, navigate, snapshot } from '../state/state.ts';
import { selectArea } from '../state/tabs.ts';
import { toastFailure } from '../ui/toast.tsx';
import { fit, goToFrame, selectBlock, selectResult, selectState } from './actions.ts';
import { centred, clamp, lengthOf, panned, spanBetween, zoomed } from './axis.ts';
import { chosen } from './choices.ts';
import { selectAllocation, selectPeriod } from './heap-actions.ts';
import { FINGER_REACH, hitAt, leadsOn, REACH, stripAt } from './hit.ts';
import type { Stage, StripName } from './stage.ts';
import { Fling, type Point, scrollByNames, TAP_SLOP } from './touch.ts';

/** A press that moves less is a click. */
const DRAG_THRESHOLD = 3;
/** Of one notch of a wheel, in pixels; a trackpad's pinch comes in much smaller steps. */
const MAX_ZOOM_STEP = 32;
const ZOOM_PER_PIXEL = 0.01;
/** They are dragged as the tracks are. */
const PANNING_STRIPS: StripName[] = ['notes', 'screenshots', 'results'];

interface Drag {
  move(to: Point): void;
  end?(): void;
  /** Whether it goes on after a finger has flung it. */
  glides?: boolean;
}

function pan(stage: Stage, from: Point): Drag {
  const pane = stage.paneIndexAt(from.y);
  let last = from;
  return {
    glides: true,
    move(to) {
      if (stage.signal.aborted) return;
      stage.scrollBy(stage.panes[pane], Math.round(last.y) - Math.round(to.y));
      stage.setView(panned(stage.axis.span, (last.x - to.x) / stage.axis.pixelsPerNs));
      last = to;
    },
  };
}

/** The ids of the tracks between two heights, those of collapsed groups included. */
function tracksBetween({ panes, sources: { tracks }, arrangement }: Stage, top: number, bottom: number): number[] {
  const ids: number[] = [];
  for (const [index, pane] of panes.entries()) {
    const isCrossed = index === 0 ? top < pane.bottom : bottom >= pane.top;
    if (!tracks || !isCrossed || pane.height === 0) continue;
    for (let slot = pane.slotAt(top), last = pane.slotAt(bottom); slot <= last; slot++) {
      const entry = pane.entries[slot] ?? 0;
      if (entry >= 0) ids.push(tracks.id(entry));
      else if ((pane.entries[slot + 1] ?? -1) < 0)
        for (const track of arrangement?.tracksIn(~entry) ?? [])
          if (tracks.list.matches[track]) ids.push(tracks.id(track));
    }
  }
  return ids;
}

/** Drags one edge of an area; the other stays at `anchorNs`. */
function dragArea(
  stage: Stage,
  anchorNs: number,
  tracksTo: (y: number) => Area['tracks'],
  finish: (area: Area) => void,
): Drag {
  const within = (timeNs: number) => Math.round(clamp(timeNs, 0, stage.whole.toNs));
  return {
    move({ x, y }) {
      stage.draftArea = { ...spanBetween(within(anchorNs), within(stage.axis.timeNs(x))), tracks: tracksTo(y) };
      stage.update();
    },
    end() {
      const area = stage.draftArea;
      if (area && lengthOf(area) > 0 && area.tracks?.length !== 0) finish(area);
    },
  };
}

/** The other edge's time, if `x` is on an edge of the range. */
function oppositeEdge(stage: Stage, x: number, y: number): number | undefined {
  const isOverview = stripAt(stage, y) === 'overview';
  const [range, axis] = isOverview ? [snapshot().view, stage.wholeAxis] : [snapshot().area, stage.axis];
  if (!range || (isOverview && lengthOf(range) * axis.pixelsPerNs < 3 * REACH)) return undefined;
  if (Math.abs(axis.x(range.toNs) - x) <= REACH) return range.fromNs;
  return Math.abs(axis.x(range.fromNs) - x) <= REACH ? range.toNs : undefined;
}

function isOnWindow({ wholeAxis }: Stage, x: number): boolean {
  const { view } = snapshot();
  return view !== null && x >= wholeAxis.x(view.fromNs) - REACH && x <= wholeAxis.x(view.toNs) + REACH;
}

function dragOverview(stage: Stage, from: Point): Drag {
  const [{ span }, whole] = [stage.axis, stage.wholeAxis];
  const edgeNs = oppositeEdge(stage, from.x, 0);
  if (edgeNs === undefined && isOnWindow(stage, from.x)) {
    return { move: ({ x }) => stage.setView(panned(span, (x - from.x) / whole.pixelsPerNs)) };
  }
  return {
    move: ({ x }) => stage.setView(spanBetween(edgeNs ?? whole.timeNs(from.x), whole.timeNs(clamp(x, 0, whole.width)))),
  };
}

function startDrag(stage: Stage, from: Point, event: PointerEvent): Drag {
  const strip = stripAt(stage, from.y);
  if (strip === 'overview' || strip === 'frames') return dragOverview(stage, from);
  if (event.button !== 0) return pan(stage, from);
  const [edgeNs, timeNs] = [oppositeEdge(stage, from.x, from.y), stage.axis.timeNs(from.x)];
  if (edgeNs !== undefined) return dragArea(stage, edgeNs, () => snapshot().area?.tracks ?? null, selectArea);
  if (strip && !PANNING_STRIPS.includes(strip))
    return dragArea(
      stage,
      timeNs,
      () => null,
      (area) => selectPeriod(stage, area, { overObjects: strip === 'allocations' }),
    );
  if ((chosen.dragMode === 'pan') !== event.shiftKey) return pan(stage, from);
  if (strip) return dragArea(stage, timeNs, () => null, selectArea);
  const pane = stage.paneAt(from.y);
  const scroll = pane?.scroll ?? 0;
  const tracksTo = (y: number) => {
    const anchorY = from.y + scroll - (pane?.scroll ?? 0);
    return tracksBetween(stage, Math.min(anchorY, y), Math.max(anchorY, y));
  };
  return dragArea(stage, timeNs, tracksTo, selectArea);
}

function click(stage: Stage, { x, y }: Point, reach: number): void {
  const [hit, strip] = [hitAt(stage, x, y, reach), stripAt(stage, y)];
  const trackId = (track: number) => stage.sources.tracks?.id(track) ?? 0;
  if (hit?.kind === 'block') selectBlock(stage, hit).catch(toastFailure);
  else if (hit?.kind === 'state')
    selectState(stage, trackId(hit.item.track), hit.timeNs, { isInView: true }).catch(toastFailure);
  else if (hit?.kind === 'result') selectResult(stage, hit.track, hit.index).catch(toastFailure);
  else if (hit?.kind === 'frame') goToFrame(stage, hit.frame).catch(toastFailure);
  else if (hit?.kind === 'allocation') selectAllocation(stage, hit.allocation);
  else if (hit?.kind === 'header') stage.rearrange((arrangement) => arrangement.toggleGroup(hit.item.group));
  else if (strip === 'overview') stage.setView(centred(stage.axis.span, stage.wholeAxis.timeNs(x)), { isStep: true });
  else if (!hit && (snapshot().selection || snapshot().area)) navigate({ selection: null, area: null });
}

export function cursorAt(stage: Stage, { x, y }: Point, isOnSomething: boolean): string {
  const strip = stripAt(stage, y);
  if (strip !== 'frames' && oppositeEdge(stage, x, y) !== undefined) return 'ew-resize';
  if (isOnSomething) return 'pointer';
  if (strip === 'overview' && isOnWindow(stage, x)) return 'grab';
  return (strip && !PANNING_STRIPS.includes(strip)) || chosen.dragMode === 'select' ? 'crosshair' : 'default';
}

function pointOf({ canvas }: Stage, { clientX, clientY }: MouseEvent): Point {
  const { left, top } = canvas.getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}

/** The wheel scrolls the tracks. It zooms with Ctrl, above the tracks, and where there is nothing to scroll. */
function wheel(stage: Stage, event: WheelEvent): void {
  event.preventDefault();
  const { x, y } = pointOf(stage, event);
  const pixels = [1, 18, stage.height][event.deltaMode] ?? 1;
  const [right, down] = event.shiftKey
    ? [(event.deltaX || event.deltaY) * pixels, 0]
    : [event.deltaX * pixels, event.deltaY * pixels];
  const under = stage.paneAt(y);
  const pane = under && [under, ...stage.panes].find((pane) => pane.contentHeight > pane.height);
  const { axis } = stage;
  if (Math.abs(right) > Math.abs(down)) stage.setView(panned(axis.span, right / axis.pixelsPerNs));
  else if (pane && !event.ctrlKey && !event.metaKey) stage.scrollBy(pane, down);
  else {
    const isOnWhole = y < stage.strips.ruler.top;
    const aroundNs = axis.timeNs(isOnWhole ? axis.width / 2 : Math.max(0, x));
    stage.setView(zoomed(axis.span, Math.exp(clamp(down, -MAX_ZOOM_STEP, MAX_ZOOM_STEP) * ZOOM_PER_PIXEL), aroundNs));
  }
}

/** `onHover` is called when the pointer has moved with nothing else changing. */
export function listenToPointer(stage: Stage, root: HTMLElement, onHover: () => void): void {
  const { canvas, signal } = stage;
  const down = new Map<number, Point>();
  let press: { from: Point; drag: Drag; hasMoved: boolean } | undefined;
  const fling = new Fling();
  const isFinger = ({ pointerType }: PointerEvent) => pointerType === 'touch';

  const onDown = (event: PointerEvent) => {
    if (event.button > 1) return;
    const from = pointOf(stage, event);
    canvas.setPointerCapture(event.pointerId);
    // Else the first key after a click would put a focus ring around the whole timeline.
    canvas.classList.add('pressed');
    down.set(event.pointerId, from);
    press = down.size === 1 ? { from, drag: startDrag(stage, from, event), hasMoved: false } : undefined;
    stage.draftArea = undefined;
  };
  const pinch = (from: Point, to: Point, other: Point) => {
    const { axis } = stage;
    const [before, after] = [from, to].map((finger) =>
      Math.max(20, Math.hypot(finger.x - other.x, finger.y - other.y)),
    );
    const moved = panned(axis.span, (from.x - to.x) / 2 / axis.pixelsPerNs);
    stage.setView(zoomed(moved, (before ?? 1) / (after ?? 1), axis.timeNs((from.x + other.x) / 2)));
  };
  const onMove = (event: PointerEvent) => {
    const [from, to] = [down.get(event.pointerId), pointOf(stage, event)];
    const other = [...down.values()].find((finger) => finger !== from);
    if (from) down.set(event.pointerId, to);
    if (from && other) pinch(from, to, other);
    const slop = isFinger(event) ? TAP_SLOP : DRAG_THRESHOLD;
    if (press) press.hasMoved ||= Math.hypot(to.x - press.from.x, to.y - press.from.y) >= slop;
    if (press && isFinger(event)) fling.follow(to, event.timeStamp);
    if (press?.hasMoved) press.drag.move(to);
    stage.pointer = press?.hasMoved || isFinger(event) ? undefined : to;
    onHover();
  };
  const onUp = (event: PointerEvent) => {
    down.delete(event.pointerId);
    if (event.type === 'pointerup' && press?.hasMoved) {
      press.drag.end?.();
      if (press.drag.glides && isFinger(event)) fling.release(event.timeStamp, press.drag.move);
    } else if (event.type === 'pointerup' && press && event.button === 0) {
      const { from } = press;
      click(stage, from, isFinger(event) ? FINGER_REACH : REACH);
      // A finger cannot hover, so a tap shows the tooltip of what has no panel.
      if (isFinger(event) && !leadsOn(hitAt(stage, from.x, from.y, FINGER_REACH))) stage.pointer = from;
    }
    // The finger that is left of a pinch pans.
    const [left] = down.size === 1 ? down.values() : [];
    press = left && { from: left, drag: { move: pan(stage, left).move }, hasMoved: true };
    stage.draftArea = undefined;
    stage.update();
  };
  const onLeave = () => {
    stage.pointer = undefined;
    onHover();
  };
  const onAnyPress = (event: PointerEvent) => {
    fling.stop();
    if (isFinger(event)) onLeave();
  };
  const onDoubleClick = (event: MouseEvent) => {
    const { x, y } = pointOf(stage, event);
    const hit = hitAt(stage, x, y);
    if (hit?.kind === 'block' || hit?.kind === 'state') fit(stage, { fromNs: hit.startNs, toNs: hit.endNs });
    else if (stripAt(stage, y) === 'overview') navigate({ view: null });
  };

  canvas.addEventListener('pointerdown', onDown, { signal });
  canvas.addEventListener('pointermove', onMove, { signal });
  for (const type of ['pointerup', 'pointercancel'] as const) canvas.addEventListener(type, onUp, { signal });
  canvas.addEventListener('pointerleave', (event) => isFinger(event) || onLeave(), { signal });
  addEventListener('pointerdown', onAnyPress, { signal, capture: true });
  const names = root.querySelector<HTMLElement>('.timeline-names');
  if (names) scrollByNames(stage, names, fling);
  canvas.addEventListener('blur', () => document.hasFocus() && canvas.classList.remove('pressed'), { signal });
  canvas.addEventListener('dblclick', onDoubleClick, { signal });
  root.addEventListener('wheel', (event) => wheel(stage, event), { signal, passive: false });
}
