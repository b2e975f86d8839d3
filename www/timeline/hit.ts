// What lies under a point of the canvas.
import type { Answer } from '../../client/commands.ts';
import type { CounterView, FlowLinks, Frame } from '../../pkg/tideroot.js';
import type { ResultTrack } from '../state/result-tracks.ts';
import { snapshot } from '../state/state.ts';
import { clamp } from './axis.ts';
import { chosen } from './choices.ts';
import type { Film } from './film.ts';
import { GROUP_HEIGHT, type Item, type Pane, rowsTop, rowTop, STATES_HEIGHT, statesTop } from './layout.ts';
import { DIAMOND_RADIUS } from './paint/slices.ts';
import { SLEEPING } from './paint/states.ts';
import { resultAt } from './results.ts';
import type { Stage, StripName } from './stage.ts';
import type { SliceLabel } from './texts.ts';
import { countUpTo } from './tracks.ts';

/** How far from a thin thing the pointer may be. */
export const REACH = 4;
export const FINGER_REACH = 12;

export type Allocation = Answer<'allocations'>['rows'][number];

export interface BlockHit {
  kind: 'block';
  item: Item;
  row: number;
  label: SliceLabel;
  startNs: number;
  endNs: number;
  longestNs: number;
  count: number;
  unfinished: boolean;
  instant: boolean;
}

export interface StateHit {
  kind: 'state';
  item: Item;
  /** Within the block, and as near to the pointer as that allows. */
  timeNs: number;
  startNs: number;
  endNs: number;
  /** From 0 to 1, in the order of `THREAD_STATES`. */
  shares: number[];
  merged: boolean;
}

export type Hit =
  | BlockHit
  | StateHit
  | { kind: 'screenshot'; film: Film; shot: number }
  | { kind: 'result'; track: ResultTrack; index: number }
  | { kind: 'counter'; item: Item; counter: CounterView; bucket: number }
  | { kind: 'frame'; frame: Frame }
  | { kind: 'allocation'; allocation: Allocation }
  | { kind: 'header'; item: Item };

/** Whether a click on it does something. */
export function leadsOn(hit: Hit | undefined): boolean {
  if (hit?.kind === 'result') return !Number.isNaN(hit.track.sliceIds[hit.index]);
  return hit !== undefined && hit.kind !== 'counter' && hit.kind !== 'screenshot';
}

export function stripAt({ strips }: Stage, y: number): StripName | undefined {
  return (Object.keys(strips) as StripName[]).find((name) => y < strips[name].top + strips[name].height);
}

export const chosenLink = ({ rows }: FlowLinks) => rows.at(chosen.flow % rows.length);

/** Each object is drawn on the strip, and again along the top of the thread that made it. */
export function allocationDots(stage: Stage): { x: number; y: number; allocation: Allocation }[] {
  const { axis, strips } = stage;
  const dots = [];
  let freeFrom = -Infinity;
  for (const allocation of stage.sources.allocations?.rows ?? []) {
    const x = axis.x(allocation.timeNs);
    // Many threads' objects share the strip.
    if (x >= freeFrom || allocation.object === snapshot().object) {
      dots.push({ x, y: strips.allocations.top + strips.allocations.height / 2, allocation });
      freeFrom = x + 1;
    }
    const { pane, item } = (allocation.track !== null && stage.locate(allocation.track)) || {};
    if (!pane || !item) continue;
    const highest = pane.top + (pane === stage.panes[0] ? 0 : GROUP_HEIGHT);
    if (item.top >= highest && item.top < pane.bottom) dots.push({ x, y: item.top + 1, allocation });
  }
  return dots;
}

/** The one with the least distance, if that is within `reach`. */
function nearest<T>(things: T[], distance: (thing: T) => number, reach: number): T | undefined {
  const distances = things.map(distance);
  const least = distances.reduce((a, b) => Math.min(a, b), reach);
  return things[distances.lastIndexOf(least)];
}

export function hitAt(stage: Stage, x: number, y: number, reach = REACH): Hit | undefined {
  const strip = stripAt(stage, y);
  if (strip === 'frames') return frameAt(stage, x, reach);
  if (strip === 'screenshots') return screenshotAt(stage, x);
  if (strip === 'results') return resultHit(stage, x, y - stage.strips.results.top, reach);
  const dot = nearest(
    allocationDots(stage),
    (dot) => Math.hypot(dot.x - x, dot.y - y),
    strip === 'allocations' ? Math.max(10, reach) : REACH,
  );
  if (dot) return { kind: 'allocation', allocation: dot.allocation };
  const pane = stage.paneAt(y);
  return pane && trackHit(stage, pane, x, y, reach);
}

/** Of the bars within reach, a slow one and else the tallest: that is the one that people aim at. */
function frameAt({ sources, wholeAxis }: Stage, x: number, reach: number): Hit | undefined {
  const [fromNs, toNs] = [wholeAxis.timeNs(x - reach), wholeAxis.timeNs(x + reach)];
  const near =
    sources.frames?.bars.filter((bar) => bar.startNs <= toNs && bar.startNs + bar.durationNs >= fromNs) ?? [];
  const frame = nearest(
    near.some((bar) => bar.slow) ? near.filter((bar) => bar.slow) : near,
    (bar) => -bar.durationNs,
    0,
  );
  return frame && { kind: 'frame', frame };
}

function screenshotAt({ film, axis }: Stage, x: number): Hit | undefined {
  const shot = film?.at(axis.timeNs(x)) ?? -1;
  return film && shot >= 0 ? { kind: 'screenshot', film, shot } : undefined;
}

function resultHit({ results, axis }: Stage, x: number, y: number, reach: number): Hit | undefined {
  const lane = results.find(({ top, height }) => y < top + height);
  const index = lane ? resultAt(lane, axis, x, y - lane.top, reach) : -1;
  return lane && index >= 0 ? { kind: 'result', track: lane.track, index } : undefined;
}

function stateAt({ axis, sources: { picture, tracks } }: Stage, item: Item, x: number): StateHit | undefined {
  if (!picture?.states || !tracks) return undefined;
  const { states } = picture;
  const [first, end] = picture.strip(tracks.id(item.track));
  // A state that is thinner than a pixel is drawn over the sleep that follows it.
  const [index, before] = [x + 0.5, x - 1].map(
    (x) => first + countUpTo(states.startNs.subarray(first, end), axis.timeNs(x)) - 1,
  ) as [number, number];
  const found = index - before > 1 && states.states[index] === SLEEPING && !states.merged[index] ? index - 1 : index;
  const [startNs = 0, endNs = 0] = [states.startNs[found], states.endNs[found]];
  if (found < first || axis.x(endNs) < x - REACH) return undefined;
  const shares = Array.from(states.shares.subarray(4 * found, 4 * found + 4), (share) => share / 255);
  const timeNs = clamp(axis.timeNs(x), startNs, endNs - 1);
  return { kind: 'state', item, timeNs, startNs, endNs, shares, merged: states.merged[found] === 1 };
}

function trackHit(stage: Stage, pane: Pane, x: number, y: number, reach: number): Hit | undefined {
  const { axis, sources } = stage;
  const item = [...pane.headers(), ...pane.items()].find(({ top, height }) => y >= top && y < top + height);
  if (!item || !sources.tracks) return undefined;
  if (item.track < 0) return { kind: 'header', item };
  const counter = sources.picture?.counter(sources.tracks.id(item.track));
  if (counter) {
    const bucket = countUpTo(counter.timeNs, axis.timeNs(x + 1)) - 1;
    return bucket < 0 ? undefined : { kind: 'counter', item, counter, bucket };
  }
  if (item.hasStates && (item.rows === 0 || y < rowsTop(item))) return stateAt(stage, item, x);
  const row = Math.floor((y - rowsTop(item)) / item.rowHeight);
  return row >= 0 && row < item.rows ? blockAt(stage, item, row, x, reach) : undefined;
}

/** The block of a row that is nearest to `x`. A hit of the search goes before what it is drawn over. */
export function blockAt(
  { axis, sources }: Stage,
  item: Item,
  row: number,
  x: number,
  reach: number,
): BlockHit | undefined {
  const { picture, tracks } = sources;
  if (!picture || !tracks) return undefined;
  const instant = row === 0 && tracks.hasInstants(item.track);
  for (const blocks of [picture.view.hits, picture.view.blocks]) {
    if (!blocks) continue;
    const [first, end] = picture.row(blocks, tracks.id(item.track), row);
    const distance = (index: number) =>
      Math.max(0, axis.x(blocks.startNs[index] ?? 0) - x, x - axis.x(blocks.endNs[index] ?? 0) - 1);
    const indexes = Array.from({ length: end - first }, (_, offset) => first + offset);
    const index = nearest(indexes, distance, instant ? Math.max(reach, DIAMOND_RADIUS + 1) : reach) ?? -1;
    const label = picture.labels.get(blocks.labels[index] ?? -1);
    if (!label) continue;
    const [startNs = 0, endNs = 0, longestNs = 0, count = 0] = [
      blocks.startNs,
      blocks.endNs,
      blocks.longestNs,
      blocks.counts,
    ].map((column) => column[index]);
    const unfinished = blocks.unfinished[index] === 1;
    return { kind: 'block', item, row, label, startNs, endNs, longestNs, count, unfinished, instant };
  }
  return undefined;
}

/** Where it is drawn. */
export function boxOf({ axis }: Stage, hit: BlockHit | StateHit) {
  const { item, startNs, endNs } = hit;
  const grown = hit.kind === 'block' && hit.instant ? DIAMOND_RADIUS + 1 : 0;
  const left = axis.nearX(startNs) - grown;
  return {
    left,
    top: hit.kind === 'block' ? rowTop(item, hit.row) : statesTop(item),
    width: Math.max(2, Math.min(axis.nearX(endNs), axis.width) + grown - left - 1),
    height: hit.kind === 'block' ? item.rowHeight - 1 : STATES_HEIGHT,
  };
}
