// On the ruler's lower line: the heaps, and the user's marks.
import { formatBytes, formatDuration, formatTime, plural } from '../../client/format.ts';
import { chosenHeap } from '../state/heaps.ts';
import { snapshot } from '../state/state.ts';
import { selectArea } from '../state/tabs.ts';
import { clamp, lengthOf } from './axis.ts';
import { selectHeap } from './heap-actions.ts';
import type { Mark, Stage } from './stage.ts';

const CHARACTER_WIDTH = 6.8;
const DIAMOND_WIDTH = 16;

function heapLabel(heap: number, outsideNs: number): string {
  if (outsideNs === 0) return `heap ${heap}`;
  return `heap ${heap}, ${formatDuration(Math.abs(outsideNs))} ${outsideNs > 0 ? 'later' : 'earlier'}`;
}

function HeapMarkers({ stage: { axis, heapMoments } }: { stage: Stage }) {
  const { summary, base } = snapshot();
  const heapCount = summary?.heaps.length ?? 0;
  const placed = heapMoments.map((moment) => ({ ...moment, x: axis.x(moment.shownNs) }));
  const shown = placed.filter(({ x }) => x >= -1 && x <= axis.width + 1);
  shown.sort((a, b) => a.x - b.x || a.outsideNs - b.outsideNs);
  // Heaps that were taken in quick succession are moved apart, so that each can be clicked.
  const spacing = Math.min(DIAMOND_WIDTH, axis.width / shown.length);
  let freeFrom = 0;
  for (const [place, marker] of shown.entries()) {
    marker.x = clamp(marker.x - DIAMOND_WIDTH / 2, freeFrom, axis.width - (shown.length - place) * spacing);
    freeFrom = marker.x + spacing;
  }
  freeFrom = 0;
  return shown.map(({ heap, x, objects, bytes, outsideNs }, place) => {
    const label = heapLabel(heap, outsideNs);
    const width = label.length * CHARACTER_WIDTH;
    const room = (shown[place + 1]?.x ?? axis.width) - x - DIAMOND_WIDTH;
    const fitsRight = width <= room;
    const isFlipped = !fitsRight && x - width >= freeFrom;
    freeFrom = x + DIAMOND_WIDTH + (isFlipped ? 0 : Math.min(width, room));
    const hint = heapCount > 1 ? '\nShift+click another to compare the two' : '';
    return (
      <button
        key={heap}
        type="button"
        class={`heap-marker${isFlipped ? ' flipped' : ''}`}
        style={isFlipped ? { right: `${axis.width - x - DIAMOND_WIDTH}px` } : { left: `${x}px` }}
        aria-label={`Heap ${heap}`}
        aria-pressed={heap === chosenHeap(snapshot()) || heap === base}
        title={`${label}: ${plural(objects, 'object')}, ${formatBytes(bytes)}${hint}`}
        onClick={(event) => selectHeap(heap, { compare: event.shiftKey || event.ctrlKey || event.metaKey })}
      >
        {fitsRight || isFlipped ? label : room >= 3 * CHARACTER_WIDTH && heap}
      </button>
    );
  });
}

/** A span tells its length; a moment, how long after the mark before it it comes. */
function markText(mark: Mark, marks: Mark[]): string {
  if (lengthOf(mark) > 0) return formatDuration(lengthOf(mark));
  const before = marks.filter(({ toNs }) => toNs < mark.fromNs).map(({ toNs }) => toNs);
  return before.length > 0 ? `+${formatDuration(mark.fromNs - Math.max(...before))}` : formatDuration(mark.fromNs);
}

export function Markers({ stage }: { stage: Stage }) {
  const { axis, marks, strips } = stage;
  const remove = (mark: Mark) => Object.assign(stage, { marks: marks.filter((other) => other !== mark) }).update();
  return (
    <div class="markers" style={{ top: `${strips.ruler.top + strips.ruler.height}px`, width: `${axis.width}px` }}>
      {marks
        .filter(({ fromNs, toNs }) => toNs >= axis.span.fromNs && fromNs <= axis.span.toNs)
        .map((mark) => (
          <span
            key={`${mark.fromNs} ${mark.toNs}`}
            class={`mark${mark.lasting ? ' lasting' : ''}`}
            style={{ left: `${clamp(axis.x(mark.fromNs), 0, axis.width - 80)}px` }}
          >
            <button
              type="button"
              title={`Mark at ${formatTime(mark.fromNs)}`}
              onClick={() => lengthOf(mark) > 0 && selectArea({ fromNs: mark.fromNs, toNs: mark.toNs, tracks: null })}
            >
              {markText(mark, marks)}
            </button>
            <button type="button" aria-label="Remove the mark" onClick={() => remove(mark)}>
              ×
            </button>
          </span>
        ))}
      <HeapMarkers stage={stage} />
    </div>
  );
}
