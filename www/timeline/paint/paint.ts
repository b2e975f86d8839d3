// One whole picture, back to front.
import { marks } from '../../state/marks.ts';
import { snapshot } from '../../state/state.ts';
import { colorOfName } from '../../ui/colors.ts';
import { lengthOf } from '../axis.ts';
import { chosen, isShown } from '../choices.ts';
import { allocationDots, chosenLink } from '../hit.ts';
import { type Pane, rowTop } from '../layout.ts';
import type { Stage } from '../stage.ts';
import type { Tracks } from '../tracks.ts';
import { paintCounters } from './counters.ts';
import { paintFilm } from './film.ts';
import { paintFlows } from './flows.ts';
import { paintResults } from './results.ts';
import { clipped, fillSharp, type Scene, type Strip, type Theme } from './scene.ts';
import { DIAMOND_RADIUS, paintSlices, traceDiamond } from './slices.ts';
import { paintStates } from './states.ts';
import {
  paintFrames,
  paintHits,
  paintLoad,
  paintMarkTicks,
  paintMeasure,
  paintOverview,
  paintRuler,
  paintWindow,
} from './strips.ts';

export function paint(stage: Stage, tracks: Tracks, theme: Theme): void {
  const { canvas, sources, strips, axis, wholeAxis } = stage;
  const scale = devicePixelRatio;
  const [width, height] = [Math.round(stage.width * scale), Math.round(stage.height * scale)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  Object.assign(canvas.style, { width: `${width / scale}px`, height: `${height / scale}px` });
  const pen = canvas.getContext('2d');
  if (!pen) return;
  pen.setTransform(scale, 0, 0, scale, 0, 0);
  Object.assign(pen, { font: theme.font, textBaseline: 'middle', fillStyle: theme.background });
  pen.fillRect(0, 0, width / scale, height / scale);
  const scene: Scene = { pen, scale, theme, axis, tracks, picture: sources.picture, colorBy: chosen.colorBy };

  paintOverview(scene, strips.overview, wholeAxis, sources.overview);
  if (sources.hitsOverview) paintHits(scene, strips.overview, wholeAxis, sources.hitsOverview);
  if (sources.frames && isShown('frames')) paintFrames(scene, strips.frames, wholeAxis, sources.frames);
  paintWindow(scene, { top: 0, height: strips.ruler.top }, wholeAxis, axis.span);
  paintMarkTicks(scene, strips.overview, wholeAxis, marks().peek());
  paintRuler(scene, strips.ruler, stage.height);
  if (stage.film && isShown('screenshots')) paintFilm(scene, strips.screenshots, stage.film);
  paintResults(scene, strips.results, stage.results);
  pen.fillStyle = theme.line;
  for (const { top, height } of Object.values(strips)) fillSharp(scene, 0, top + height - 1, axis.width, 1);

  for (const pane of stage.panes) if (pane.height > 0) clipped(scene, pane, () => paintPane(scene, stage, pane));
  const below = { top: strips.notes.top, height: stage.height - strips.notes.top };
  clipped(scene, below, () => paintMoments(scene, stage, below));
  const { tracksTop } = stage;
  clipped(scene, { top: tracksTop, height: stage.height - tracksTop }, () => paintAllFlows(scene, stage));

  const measured = stage.latestRange;
  const markersNs = stage.heapMoments.map(({ shownNs }) => shownNs);
  if (measured && lengthOf(measured) > 0) paintMeasure(scene, strips.ruler, measured, markersNs);
}

function paintPane(scene: Scene, stage: Stage, pane: Pane): void {
  const { pen, theme, axis, tracks } = scene;
  for (const item of pane.items().filter((item) => item.track >= 0)) {
    pen.fillStyle = theme.grid;
    fillSharp(scene, 0, item.top + item.height - 1, axis.width, 1);
  }
  paintCounters(scene, pane);
  paintStates(scene, pane);
  paintSlices(scene, pane);
  paintSelected(scene, stage, pane);
  for (const { top, height, group } of pane.headers()) {
    pen.fillStyle = theme.band;
    fillSharp(scene, 0, top, axis.width, height);
    pen.fillStyle = theme.line;
    fillSharp(scene, 0, top + height - 1, axis.width, 1);
    const outline = stage.arrangement?.isCollapsed(group) && stage.sources.outlines.get(tracks.groupId(group));
    if (outline) paintLoad(scene, { top: top + 3, height: height - 4 }, axis, outline);
  }
  paintBaseRange(scene, pane);
  paintArea(scene, stage, pane);
  pen.fillStyle = theme.muted;
  if (pane === stage.panes[0]) fillSharp(scene, 0, pane.bottom - 1, axis.width, 1);
}

function paintSelected({ pen, theme, axis }: Scene, stage: Stage, pane: Pane): void {
  const { selected } = stage.sources;
  const place = selected && stage.locate(selected.slice.track);
  if (place?.pane !== pane || !selected) return;
  const [top, height] = [rowTop(place.item, selected.row), place.item.rowHeight - 1];
  const [left, right] = [Math.round(axis.nearX(selected.startNs)), Math.round(axis.nearX(selected.endNs))];
  Object.assign(pen, { strokeStyle: theme.text, lineWidth: 2 });
  if (selected.instant) {
    traceDiamond(pen, left, top + height / 2, DIAMOND_RADIUS + 1.5);
    pen.stroke();
  } else pen.strokeRect(left - 1, top - 1, Math.max(right - left, 2) + 1, height + 2);
}

/** The range that the area is compared with. */
function paintBaseRange(scene: Scene, pane: Pane): void {
  const { baseRange } = snapshot().analysis;
  if (!baseRange) return;
  const { pen, theme, axis } = scene;
  const [left, right] = [axis.nearX(baseRange.fromNs), axis.nearX(baseRange.toNs)];
  Object.assign(pen, { fillStyle: theme.mark, globalAlpha: 0.16 });
  fillSharp(scene, left, pane.top, right - left, pane.height);
  pen.globalAlpha = 1;
  for (const x of [left, right - 1]) fillSharp(scene, x, pane.top, 1, pane.height);
}

/** The ids of an area's tracks, of which there may be a million, are gathered once. */
const setByList = new WeakMap<number[], Set<number>>();

function paintArea(scene: Scene, { area }: Stage, pane: Pane): void {
  if (!area) return;
  const { pen, theme, axis, tracks } = scene;
  const [left, right] = [axis.nearX(area.fromNs), axis.nearX(area.toNs)];
  const ids = area.tracks && (setByList.get(area.tracks) ?? new Set(area.tracks));
  if (area.tracks && ids) setByList.set(area.tracks, ids);
  const isChosen = (track: number) => ids?.has(tracks.id(track));
  const items = pane.items().filter((item) => isChosen(item.track < 0 ? tracks.groupStart(item.group) : item.track));
  Object.assign(pen, { fillStyle: theme.accent, globalAlpha: 0.16 });
  for (const { top, height } of ids ? items : [pane]) fillSharp(scene, left, top, right - left, height);
  pen.globalAlpha = 1;
  for (const x of [left, right - 1]) fillSharp(scene, x, pane.top, 1, pane.height);
}

/** Heaps, marks, and the objects that were made at known moments. */
function paintMoments(scene: Scene, stage: Stage, { top, height }: Strip): void {
  const { pen, theme, axis } = scene;
  const { heap: chosenHeap, base, object } = snapshot();
  const line = (timeNs: number) => fillSharp(scene, axis.nearX(timeNs) - 0.5, top, 1, height);
  pen.fillStyle = theme.accent;
  for (const { heap, shownNs } of stage.heapMoments) {
    pen.globalAlpha = heap === chosenHeap || heap === base ? 0.9 : 0.3;
    line(shownNs);
  }
  Object.assign(pen, { fillStyle: theme.mark, globalAlpha: 1 });
  for (const { fromNs, toNs, note } of marks().peek()) {
    for (const timeNs of [fromNs, toNs]) line(timeNs);
    if (!note) continue;
    pen.globalAlpha = 0.16;
    fillSharp(scene, axis.nearX(fromNs), top, axis.nearX(toNs) - axis.nearX(fromNs), stage.strips.notes.height - 1);
    pen.globalAlpha = 1;
  }

  for (const { x, y, allocation } of allocationDots(stage)) {
    const isSelected = allocation.object === object;
    Object.assign(pen, {
      fillStyle: colorOfName(allocation.type).fill,
      strokeStyle: theme.text,
      lineWidth: isSelected ? 2 : 0.75,
    });
    pen.beginPath();
    pen.arc(x, y, isSelected ? 5.5 : Math.min(5, 3.5 + Math.log10(allocation.count)), 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  }
}

function paintAllFlows(scene: Scene, stage: Stage): void {
  const { pen, theme, picture } = scene;
  const { selected } = stage.sources;
  if (picture && (chosen.allFlows || !picture.view.flowsLeftOut)) {
    pen.globalAlpha = picture.view.flows.length > 100 ? 0.35 : 0.6;
    paintFlows(scene, stage.panes, picture.view.flows, theme.muted, 1);
    pen.globalAlpha = 1;
  }
  for (const links of selected ? [selected.flowsIn, selected.flowsOut] : []) {
    const link = chosenLink(links);
    paintFlows(
      scene,
      stage.panes,
      links.rows.map(({ from, to }) => [from, to]),
      theme.text,
      1,
    );
    if (!link) continue;
    // The halo parts it from slices of any colour.
    paintFlows(scene, stage.panes, [[link.from, link.to]], theme.background, 4);
    paintFlows(scene, stage.panes, [[link.from, link.to]], theme.text, 1.75);
  }
}
