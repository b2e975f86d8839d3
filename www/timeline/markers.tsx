// On the ruler's lower line: the heaps, and the user's marks.
import { formatBytes, formatDuration, formatTime, plural } from '../core/format.ts';
import { store } from '../shell/store.ts';
import { selectArea, selectHeap } from './actions.ts';
import { clamp, lengthOf } from './axis.ts';
import type { Mark, Stage } from './stage.ts';

const HEAP_LABEL_WIDTH = 62;
const DIAMOND_WIDTH = 16;

function HeapMarkers({ stage: { axis } }: { stage: Stage }) {
  const { summary, heap: chosen, base } = store.get();
  const heaps = summary?.heaps ?? [];
  const placed = heaps.flatMap((heap, index) =>
    heap.timeNs === null ? [] : [{ ...heap, index, x: axis.x(heap.timeNs) }],
  );
  const shown = placed.filter(({ x }) => x >= -1 && x <= axis.width + 1).sort((a, b) => a.x - b.x);
  // Heaps that were taken in quick succession are moved apart, so that each can be clicked.
  const spacing = Math.min(DIAMOND_WIDTH, axis.width / shown.length);
  let freeFrom = 0;
  for (const [place, marker] of shown.entries()) {
    marker.x = clamp(marker.x - DIAMOND_WIDTH / 2, freeFrom, axis.width - (shown.length - place) * spacing);
    freeFrom = marker.x + spacing;
  }
  return shown.map(({ index, x, objects, bytes }, place) => {
    const room = (shown[place + 1]?.x ?? axis.width) - x;
    const labelsLeft = room < HEAP_LABEL_WIDTH && x - (shown[place - 1]?.x ?? -HEAP_LABEL_WIDTH) > 2 * HEAP_LABEL_WIDTH;
    return (
      <button
        key={index}
        type="button"
        class={`heap-marker${labelsLeft ? ' flipped' : ''}`}
        style={labelsLeft ? { right: `${axis.width - x - DIAMOND_WIDTH}px` } : { left: `${x}px` }}
        aria-label={`Heap ${index}`}
        aria-pressed={index === (chosen ?? heaps.length - 1) || index === base}
        title={`Heap ${index}: ${plural(objects, 'object')}, ${formatBytes(bytes)}${heaps.length > 1 ? '\nShift+click another to compare the two' : ''}`}
        onClick={(event) => selectHeap(index, { compare: event.shiftKey || event.ctrlKey || event.metaKey })}
      >
        {(labelsLeft || room >= HEAP_LABEL_WIDTH) && `heap ${index}`}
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
