// What is under the pointer. It needs no question to the core and no new painting.
import { untracked } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { formatCount, formatDuration, plural } from '../../client/format.ts';
import { formatMoment as followMoment } from '../state/files.ts';
import { boxOf, type Hit, hitAt, stripAt } from './hit.ts';
import { formatValue } from './paint/counters.ts';
import { cursorAt } from './pointer.ts';
import type { Stage } from './stage.ts';

const OFFSET = 14;

/** A component that follows a signal no longer renders along with its parent, as this one must. */
const formatMoment: typeof followMoment = (...moment) => untracked(() => followMoment(...moment));

type Text = [figure: string, name: string, ...notes: (string | false | undefined)[]];

function describe({ sources: { tracks, frames, selected } }: Stage, hit: Hit): Text | undefined {
  switch (hit.kind) {
    case 'block': {
      const estimated = tracks?.kind(hit.item.track) === 'samples';
      const duration = `${hit.unfinished ? 'over ' : estimated ? 'about ' : ''}${formatDuration(hit.longestNs)}`;
      const [after, before] =
        selected && hit.count === 1 ? [hit.startNs - selected.endNs, selected.startNs - hit.endNs] : [0, 0];
      return [
        hit.instant ? '' : duration,
        hit.label.name,
        hit.label.category,
        hit.instant && `at ${formatMoment(hit.startNs, tracks?.fileOf(hit.item.track))}`,
        hit.unfinished && 'Unfinished: the recording ends first',
        hit.count > 1 && `and ${plural(hit.count - 1, hit.instant ? 'other instant' : 'shorter slice')}`,
        after > 0 && `${formatDuration(after)} after the selected slice`,
        before > 0 && `${formatDuration(before)} before the selected slice`,
      ];
    }
    case 'counter': {
      const { counter, bucket } = hit;
      const [min, max, last = ''] = [counter.min, counter.max, counter.last].map((values) =>
        formatValue(counter, values[bucket] ?? 0),
      );
      const since = `since ${formatMoment(counter.timeNs[bucket] ?? 0, tracks?.fileOf(hit.item.track))}`;
      return [last, tracks?.name(hit.item.track) ?? '', since, min !== max && `${min} to ${max} within that pixel`];
    }
    case 'frame': {
      const { durationNs, startNs } = hit.frame;
      const totals = frames && `${plural(frames.count, 'frame')}, mean ${formatDuration(frames.meanNs)}`;
      return [formatDuration(durationNs), `Frame at ${formatDuration(startNs)}`, totals];
    }
    case 'allocation': {
      const { type, timeNs, count, track } = hit.allocation;
      const index = tracks?.indexOf(track ?? -1) ?? -1;
      const thread = index < 0 ? '' : ` on ${tracks?.name(index)}`;
      return [
        '',
        type,
        `made at ${formatMoment(timeNs, index < 0 ? undefined : tracks?.fileOf(index))}${thread}`,
        count > 1 && `and ${formatCount(count - 1)} more`,
      ];
    }
    case 'header':
      return undefined;
  }
}

export function Hover({ stage }: { stage: Stage }) {
  const tip = useRef<HTMLDivElement>(null);
  const { pointer, canvas } = stage;
  const hit = pointer && hitAt(stage, pointer.x, pointer.y);
  const isOnRuler = pointer && stripAt(stage, pointer.y) === 'ruler';
  const text = hit ? describe(stage, hit) : isOnRuler && [formatMoment(Math.round(stage.axis.timeNs(pointer.x))), ''];
  useLayoutEffect(() => {
    if (!pointer) return;
    canvas.style.cursor = cursorAt(stage, pointer, hit !== undefined && hit.kind !== 'counter');
    if (!tip.current) return;
    const [{ left, top }, { offsetWidth, offsetHeight, style }] = [canvas.getBoundingClientRect(), tip.current];
    const [x, y] = [left + pointer.x, top + pointer.y];
    style.left = `${Math.max(0, x + OFFSET + offsetWidth < innerWidth ? x + OFFSET : x - OFFSET - offsetWidth)}px`;
    style.top = `${y + OFFSET + offsetHeight < innerHeight ? y + OFFSET : y - OFFSET - offsetHeight}px`;
  });
  if (!text) return null;

  const [figure, name, ...notes] = text;
  const box = hit?.kind === 'block' ? boxOf(stage, hit) : { left: pointer?.x ?? 0 };
  const pixels = Object.fromEntries(Object.entries(box).map(([side, length]) => [side, `${length}px`]));
  return (
    <>
      {hit?.kind === 'block' && <div class="hovered" style={pixels} />}
      {(isOnRuler || hit?.kind === 'counter') && (
        <div class="time-line" style={{ left: pixels.left, top: `${stage.strips.ruler.top}px` }} />
      )}
      <div class="timeline-tip" role="tooltip" ref={tip}>
        <p>
          <b>{figure}</b> {name}
        </p>
        {notes.filter(Boolean).map((note) => (
          <p key={note} class="muted">
            {note}
          </p>
        ))}
      </div>
    </>
  );
}
