// Arrows from one slice to another.
import type { FlowEnd } from '../../../pkg/tideroot.js';
import { clamp } from '../axis.ts';
import { type Pane, rowTop } from '../layout.ts';
import type { Scene } from './scene.ts';

const HEAD = 6;

/** An end far off screen still gives the arrow its direction. */
const FAR = 4000;

/** An end in a collapsed group lies on its header; one that is filtered out lies nowhere. */
function pointOf({ axis, tracks }: Scene, panes: Pane[], end: FlowEnd): [x: number, y: number] | undefined {
  const track = tracks.indexOf(end.track);
  for (const pane of track < 0 ? [] : panes) {
    const item = pane.ofTrack(track) ?? pane.ofGroup(tracks.groupOf(track));
    if (!item) continue;
    const y = item.rows > 0 ? rowTop(item, end.row) + item.rowHeight / 2 : item.top + item.height / 2;
    // Past the top of the lower pane, it would seem to point at a pinned track.
    const highest = pane === panes[0] || panes[0]?.height === 0 ? pane.top - FAR : pane.top;
    return [
      clamp(axis.x(end.timeNs), -FAR, axis.width + FAR),
      clamp(y, highest, pane.bottom + (pane === panes[0] ? 0 : FAR)),
    ];
  }
  return undefined;
}

export function paintFlows(
  scene: Scene,
  panes: Pane[],
  flows: [FlowEnd, FlowEnd][],
  color: string,
  width: number,
): void {
  const { pen } = scene;
  pen.strokeStyle = pen.fillStyle = color;
  pen.lineWidth = width;
  for (const flow of flows) {
    const [from, to] = flow.map((end) => pointOf(scene, panes, end));
    if (!from || !to) continue;
    const [[fromX, fromY], [toX, toY]] = [from, to];
    if (fromY === toY && toX - fromX < HEAD) continue;
    const reach = clamp(Math.abs(toX - fromX) / 2, 18, 60);
    const sag = fromY === toY ? Math.min(14, reach) : 0;
    pen.beginPath();
    pen.moveTo(fromX, fromY);
    pen.bezierCurveTo(fromX + reach, fromY + sag, toX - reach - HEAD, toY + sag, toX - HEAD, toY);
    pen.stroke();
    pen.beginPath();
    pen.arc(fromX, fromY, width + 0.8, 0, 2 * Math.PI);
    pen.moveTo(toX, toY);
    pen.lineTo(toX - HEAD - 1, toY + HEAD / 2 + width / 2);
    pen.lineTo(toX - HEAD - 1, toY - HEAD / 2 - width / 2);
    pen.fill();
  }
}
