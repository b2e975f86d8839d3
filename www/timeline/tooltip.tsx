// What is under the pointer. It needs no question to the core and no new painting.
import { untracked } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { formatCount, formatDuration, formatPercent, plural } from '../../client/format.ts';
import type { Frames } from '../../pkg/tideroot.js';
import { formatMoment as followMoment } from '../state/files.ts';
import { THREAD_STATES } from '../state/timeline.ts';
import { boxOf, type Hit, hitAt, leadsOn, stripAt } from './hit.ts';
import { formatPlain, formatValue } from './paint/counters.ts';
import { cursorAt } from './pointer.ts';
import { Screenshot } from './screenshot.tsx';
import type { Stage } from './stage.ts';

const OFFSET = 14;

/** A component that follows a signal no longer renders along with its parent, as this one must. */
const formatMoment: typeof followMoment = (...moment) => untracked(() => followMoment(...moment));

export const framesText = ({ count, typicalNs, slow, dropped }: Frames) =>
  [
    `${plural(count, 'frame')}, typically ${formatDuration(typicalNs)}`,
    slow > 0 && `${formatCount(slow)} slow`,
    dropped > 0 && `${formatCount(dropped)} more dropped`,
  ]
    .filter(Boolean)
    .join('; ');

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
      const since = `${counter.first.length > 0 ? 'measured at' : 'since'} ${formatMoment(counter.timeNs[bucket] ?? 0, tracks?.fileOf(hit.item.track))}`;
      return [last, tracks?.name(hit.item.track) ?? '', since, min !== max && `${min} to ${max} within that pixel`];
    }
    case 'state': {
      const parts = THREAD_STATES.map(({ title }, state) => ({ title, share: hit.shares[state] ?? 0 }));
      const [most, ...others] = parts.filter(({ share }) => share > 0).sort((a, b) => b.share - a.share);
      const duration = formatDuration(hit.endNs - hit.startNs);
      if (!hit.merged) return [duration, most?.title ?? '', tracks?.name(hit.item.track)];
      const shares = [most, ...others].map((part) => part && `${part.title} ${formatPercent(part.share)}`);
      return [duration, 'of several states', ...shares];
    }
    case 'screenshot': {
      const { timesNs, endNs, file } = hit.film.strip;
      const [fromNs = 0, toNs = endNs] = timesNs.slice(hit.shot, hit.shot + 2);
      return ['', `Screenshot at ${formatMoment(fromNs, file)}`, `on screen for ${formatDuration(toNs - fromNs)}`];
    }
    case 'result': {
      const { startsNs, endsNs, names, values, title } = hit.track;
      const [startNs = 0, endNs = 0, value] = [startsNs[hit.index], endsNs[hit.index], values?.[hit.index]];
      if (value !== undefined) return [formatPlain(value), title, `since ${formatMoment(startNs)}`];
      return [
        endNs > startNs ? formatDuration(endNs - startNs) : '',
        names[hit.index] ?? '',
        `at ${formatMoment(startNs)}`,
      ];
    }
    case 'frame': {
      const { durationNs, startNs, jank } = hit.frame;
      return [
        formatDuration(durationNs),
        `Frame at ${formatDuration(startNs)}`,
        !!jank && `Janky: ${jank}`,
        frames && framesText(frames),
      ];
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
  const place = () => {
    const { pointer } = stage;
    if (!pointer) return;
    canvas.style.cursor = cursorAt(stage, pointer, leadsOn(hit));
    if (!tip.current) return;
    const [{ left, top }, { offsetWidth, offsetHeight, style }] = [canvas.getBoundingClientRect(), tip.current];
    const [x, y] = [left + pointer.x, top + pointer.y];
    style.left = `${Math.max(0, x + OFFSET + offsetWidth < innerWidth ? x + OFFSET : x - OFFSET - offsetWidth)}px`;
    style.top = `${Math.max(0, y + OFFSET + offsetHeight < innerHeight ? y + OFFSET : y - OFFSET - offsetHeight)}px`;
  };
  useLayoutEffect(place);
  if (!text) return null;

  const [figure, name, ...notes] = text;
  const isBoxed = hit?.kind === 'block' || hit?.kind === 'state';
  const box = isBoxed ? boxOf(stage, hit) : { left: pointer?.x ?? 0 };
  const pixels = Object.fromEntries(Object.entries(box).map(([side, length]) => [side, `${length}px`]));
  return (
    <>
      {isBoxed && <div class="hovered" style={pixels} />}
      {(isOnRuler || hit?.kind === 'counter' || hit?.kind === 'screenshot') && (
        <div class="time-line" style={{ left: pixels.left, top: `${stage.strips.ruler.top}px` }} />
      )}
      <div class="timeline-tip" role="tooltip" ref={tip}>
        {hit?.kind === 'screenshot' && <Screenshot index={hit.film.strip.first + hit.shot} onDrawn={place} />}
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
