// What clicks, keys and panels can make the timeline do.
import type { FlowLink, Frame, SliceRef, StepTo } from '../../pkg/tideroot.js';
import { markOn, removeMark, setMark } from '../state/marks.ts';
import type { ResultTrack } from '../state/result-tracks.ts';
import { type Area, navigate, snapshot, type TimeRange, update } from '../state/state.ts';
import { selectArea, selectedTrack, TAB_IDS } from '../state/tabs.ts';
import type { Destination, TimelineRequests } from '../state/timeline.ts';
import { toast, toastFailure } from '../ui/toast.tsx';
import { centred, lengthOf, padded } from './axis.ts';
import { chosen, isShown, togglePart } from './choices.ts';
import { type BlockHit, blockAt, chosenLink } from './hit.ts';
import { GROUP_HEIGHT, type Item, ROW_HEIGHT, rowTop } from './layout.ts';
import { editNote } from './notes.tsx';
import { rowsInView } from './paint/slices.ts';
import type { Stage } from './stage.ts';

/** Around a slice that fills the view, as a share of its length. */
const FIT_MARGIN = 0.06;
/** A slice that is revealed is made at least this wide. */
const MIN_REVEALED_WIDTH = 12;

const viewAround = (stage: Stage, range: TimeRange) =>
  lengthOf(range) > 0 ? padded(range, FIT_MARGIN) : centred(stage.axis.span, range.fromNs);

export const fit = (stage: Stage, range: TimeRange) => stage.setView(viewAround(stage, range), { isStep: true });

/** Opens what hides a row, and scrolls to it if it is off screen. */
export async function revealRow(stage: Stage, trackId: number, row: number): Promise<void> {
  if (chosen.filter && !stage.locate(trackId)) {
    chosen.filter = '';
    await stage.painted();
  }
  const { tracks } = stage.sources;
  const track = tracks?.indexOf(trackId) ?? -1;
  if (!tracks || track < 0) return;
  if (tracks.hasStates(track) && tracks.rows(track) === 0 && !isShown('states')) togglePart('states');
  const group = tracks.groupOf(track);
  if (!stage.locate(trackId) && stage.arrangement?.isCollapsed(group))
    stage.rearrange((arrangement) => arrangement.toggleGroup(group));
  if (stage.locate(trackId)?.item.folded) stage.rearrange((arrangement) => arrangement.toggleFold(track));
  const { pane, item } = stage.locate(trackId) ?? {};
  if (!pane || !item) return;
  const [top, least, most] = [
    row === 0 ? item.top : rowTop(item, row),
    pane.top + GROUP_HEIGHT,
    pane.bottom - 2 * ROW_HEIGHT,
  ];
  if (top >= least && top <= most) return;
  const isNear = top > least - 2 * ROW_HEIGHT && top < most + 2 * ROW_HEIGHT;
  const wanted = isNear ? (top < least ? least : most) : pane.top + pane.height * 0.4;
  stage.scrollBy(pane, top - wanted);
}

/** For what a link or the Back button has selected. What is on screen, however little of it, stays as it is. */
export function revealIfHidden(stage: Stage, trackId: number, row: number): void {
  const { pane, item } = stage.locate(trackId) ?? {};
  const top = item && rowTop(item, row);
  const isOnScreen = pane && top !== undefined && top + ROW_HEIGHT > pane.top && top < pane.bottom;
  if (!isOnScreen) revealRow(stage, trackId, row).catch(toastFailure);
}

/** The same for an area's first track. An area can be dragged over a collapsed group, so its header counts. */
export function revealTrackIfHidden(stage: Stage, trackId: number): void {
  const { tracks } = stage.sources;
  const track = tracks?.indexOf(trackId) ?? -1;
  const isIt = (item: Item) =>
    item.track === track || (item.group === tracks?.groupOf(track) && stage.arrangement?.isCollapsed(item.group));
  if (!stage.panes.some((pane) => pane.items().some(isIt))) revealRow(stage, trackId, 0).catch(toastFailure);
}

/** Moves no more than it must: pans to what is off screen, and zooms in on what is too thin to see. */
function revealRange(stage: Stage, range: TimeRange): void {
  const { span, pixelsPerNs } = stage.axis;
  const length = lengthOf(range);
  if (length > 0 && length * pixelsPerNs < MIN_REVEALED_WIDTH) stage.setView(padded(range, 4));
  else if (range.toNs < span.fromNs || range.fromNs > span.toNs) {
    stage.setView(length > lengthOf(span) ? padded(range, FIT_MARGIN) : centred(span, range.fromNs + length / 2));
  }
}

async function reveal(stage: Stage, slice: SliceRef, { isStep = true } = {}): Promise<void> {
  (isStep ? navigate : update)({ selection: slice });
  const { startNs, endNs, row } = await stage.sources.trace.query('slice', { slice });
  if (snapshot().selection !== slice) return;
  revealRange(stage, { fromNs: startNs, toNs: endNs });
  await revealRow(stage, slice.track, row);
}

/** An area that stood in for a slice goes when a slice comes. One that was chosen for the statistics stays. */
function areaBesideSlice(): Area | null {
  const { area, selection, tab } = snapshot();
  return !selection && tab === TAB_IDS.selection && selectedTrack(area) !== undefined ? null : area;
}

async function explain(stage: Stage, { slice, trackId, startNs, endNs }: Destination, how: { fit?: boolean } = {}) {
  const range = { fromNs: startNs, toNs: endNs };
  const area = slice ? areaBesideSlice() : { ...range, tracks: [trackId] };
  navigate({ selection: slice, area, tab: TAB_IDS.selection });
  if (how.fit) stage.setView(viewAround(stage, range));
  if (slice) return reveal(stage, slice, { isStep: false });
  revealRange(stage, range);
  await revealRow(stage, trackId, 0);
}

export async function selectState(
  stage: Stage,
  track: number,
  timeNs: number,
  { isInView = false } = {},
): Promise<void> {
  const found = await stage.sources.trace.query('threadState', { track, timeNs: Math.floor(timeNs) });
  if (!found) return toast('The recording does not say what the thread did then');
  const { startNs, endNs } = found;
  if (!isInView) return explain(stage, { slice: null, trackId: track, startNs, endNs });
  navigate({ selection: null, area: { fromNs: startNs, toNs: endNs, tracks: [track] }, tab: TAB_IDS.selection });
}

export async function selectBlock(stage: Stage, { item, row, startNs, endNs, longestNs }: BlockHit): Promise<void> {
  const { trace, tracks, complete } = stage.sources;
  if (!tracks || !complete) return toast('Slices can be selected once the file has loaded');
  // The longest member starts within this range, which is narrow however long that member is.
  const range = { fromNs: startNs, toNs: endNs - longestNs + 1 };
  const selection = await trace.query('pick', { track: tracks.id(item.track), row, ...range });
  if (selection) navigate({ selection, area: areaBesideSlice(), tab: TAB_IDS.selection });
}

export async function selectResult(stage: Stage, { sliceIds }: ResultTrack, index: number): Promise<void> {
  const id = sliceIds[index] ?? Number.NaN;
  const slice = Number.isNaN(id) ? null : await stage.sources.trace.query('tableSlice', { id });
  if (slice) await reveal(stage, slice);
}

/** For the keyboard: the slice nearest the middle, on the first row on screen that has one. */
export async function selectInView(stage: Stage): Promise<void> {
  for (const pane of stage.panes) {
    for (const item of pane.items().filter((item) => item.rows > 0)) {
      for (let [row, end] = rowsInView(item, pane); row < end; row++) {
        const block = blockAt(stage, item, row, stage.width / 2, stage.width / 2);
        if (block) return selectBlock(stage, block);
      }
    }
  }
}

/** A frame has no children, so its longest piece of work stands in. */
async function dominantChild({ sources: { trace } }: Stage, slice: SliceRef): Promise<SliceRef | null | undefined> {
  const [child] = (await trace.query('children', { slice })).rows;
  if (child) return child.longest;
  const { work, tree } = await trace.query('why', { slice });
  // Work that is a stretch of a thread is no slice, but the calls in it are.
  const places = [...work, ...tree.flatMap(({ place }) => place ?? [])];
  return places.filter((place) => place.slice).sort((a, b) => b.durationNs - a.durationNs)[0]?.slice;
}

export async function step(stage: Stage, to: StepTo | 'dominantChild'): Promise<void> {
  const [{ trace }, slice] = [stage.sources, snapshot().selection];
  const [{ area }, { tracks }] = [stage, stage.sources];
  const thread = selectedTrack(area) ?? -1;
  if (!slice && area && tracks?.hasStates(tracks.indexOf(thread)) && (to === 'next' || to === 'previous')) {
    return selectState(stage, thread, to === 'next' ? area.toNs : area.fromNs - 1);
  }
  if (!slice) return selectInView(stage);
  const reached = to === 'dominantChild' ? await dominantChild(stage, slice) : await trace.query('step', { slice, to });
  if (reached && snapshot().selection === slice) await reveal(stage, reached, { isStep: false });
}

async function followLink(stage: Stage, link: FlowLink, way: 'in' | 'out'): Promise<void> {
  if (link.slice) return reveal(stage, link.slice);
  const { timeNs, track, row } = way === 'in' ? link.from : link.to;
  revealRange(stage, { fromNs: timeNs, toNs: timeNs });
  await revealRow(stage, track, row);
}

export async function followFlow(stage: Stage, way: 'in' | 'out'): Promise<void> {
  const slice = snapshot().selection;
  if (!slice) return;
  const { flowsIn, flowsOut } = await stage.sources.trace.query('slice', { slice });
  const link = chosenLink(way === 'in' ? flowsIn : flowsOut);
  if (link) await followLink(stage, link, way);
  else toast(way === 'in' ? 'No flow leads to this slice' : 'No flow leaves this slice');
}

export const goToFrame = (stage: Stage, { slice, startNs, durationNs }: Frame) =>
  explain(stage, { slice, trackId: slice.track, startNs, endNs: startNs + durationNs }, { fit: true });

/** The worst frame; from one of the worst, the next. */
export async function goToWorstFrame(stage: Stage): Promise<void> {
  const worst = stage.sources.frames?.worst ?? [];
  const selection = JSON.stringify(snapshot().selection);
  const frame = worst[(worst.findIndex(({ slice }) => JSON.stringify(slice) === selection) + 1) % worst.length];
  if (frame) await goToFrame(stage, frame);
}

/** Makes an area of one track, over the present area's time or else all. With `toggle`, adds or removes that track. */
export function selectTrack(stage: Stage, id: number, { toggle }: { toggle: boolean }): void {
  const { fromNs, toNs } = stage.area ?? stage.whole;
  const before = stage.area?.tracks ?? [];
  const others = before.filter((other) => other !== id);
  const isRemoved = toggle ? others.length < before.length : before.length === 1 && others.length === 0;
  const tracks = [...(toggle ? others : []), ...(isRemoved ? [] : [id])];
  if (tracks.length > 0) selectArea({ fromNs, toNs, tracks });
  else navigate({ area: null });
}

/** Marking the same again removes the mark. One with a note is not lost so lightly. */
export function mark({ markedRange }: Stage, lasting: boolean): void {
  const same = markOn(markedRange);
  if (same?.note) editNote(same);
  else if (same?.lasting === lasting) removeMark(same);
  else setMark(markedRange, { lasting });
}

export const requestsOf = (stage: Stage): TimelineRequests => ({
  painted: () => stage.painted(),
  reveal: (slice) => reveal(stage, slice),
  explain: (destination, how) => explain(stage, destination, how),
  selectState: (track, timeNs) => selectState(stage, track, timeNs),
  fit: (range) => fit(stage, range),
  step: (to) => step(stage, to),
  followLink: (link, way) => followLink(stage, link, way),
  async revealMoment({ timeNs, endNs, track }) {
    const range = { fromNs: timeNs, toNs: endNs ?? timeNs };
    if (!markOn(range)) setMark(range, { lasting: false });
    revealRange(stage, range);
    if (typeof track === 'number') await revealRow(stage, track, 0);
  },
  chartFrames(source) {
    chosen.frames = source;
    if (!isShown('frames')) togglePart('frames');
  },
});
