// On the ruler's lower line: the heaps, and the user's marks. Below it, their notes.
import { formatBytes, formatDuration, formatTime, plural } from '../../client/format.ts';
import { chosenHeap } from '../state/heaps.ts';
import { marks as keptMarks, type Mark, removeMark } from '../state/marks.ts';
import { snapshot } from '../state/state.ts';
import { selectArea } from '../state/tabs.ts';
import { IconButton } from '../ui/icon.tsx';
import { clamp, lengthOf } from './axis.ts';
import { selectHeap } from './heap-actions.ts';
import { editNote } from './notes.tsx';
import type { Stage } from './stage.ts';

const CHARACTER_WIDTH = 6.8;
const DIAMOND_WIDTH = 16;
/** A note stays this wide, however near the next one or the edge is. */
const LEAST_NOTE_WIDTH = 22;
/** At the right edge, a note moves left of its mark to have so much room. */
const LAST_NOTE_WIDTH = 140;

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

function Notes({ stage: { axis, strips }, marks }: { stage: Stage; marks: Mark[] }) {
  let freeFrom = 0;
  const placed = marks.map((mark, place) => {
    const wanted = Math.min(LAST_NOTE_WIDTH, (mark.note?.length ?? 0) * CHARACTER_WIDTH + 8);
    const most = axis.width - wanted - (marks.length - place - 1) * LEAST_NOTE_WIDTH;
    const x = clamp(axis.x(mark.fromNs), freeFrom, most);
    freeFrom = x + LEAST_NOTE_WIDTH;
    return { mark, x };
  });
  return (
    <div class="markers" style={{ top: `${strips.notes.top + strips.notes.height - 2}px`, width: `${axis.width}px` }}>
      {placed.map(({ mark, x }, place) => (
        <button
          key={`${mark.fromNs} ${mark.toNs}`}
          type="button"
          class="note"
          style={{ left: `${x}px`, maxWidth: `${(placed[place + 1]?.x ?? axis.width) - x - 1}px` }}
          title={`${mark.note}\nClick to edit`}
          onClick={() => editNote(mark)}
        >
          <span class="clipped">{mark.note?.replaceAll('\n', ' ')}</span>
        </button>
      ))}
    </div>
  );
}

export function Markers({ stage }: { stage: Stage }) {
  const { axis, strips } = stage;
  const marks = keptMarks().peek();
  const shown = marks.filter(({ fromNs, toNs }) => toNs >= axis.span.fromNs && fromNs <= axis.span.toNs);
  return (
    <>
      <div class="markers" style={{ top: `${strips.ruler.top + strips.ruler.height}px`, width: `${axis.width}px` }}>
        {shown.map((mark) => (
          <span
            key={`${mark.fromNs} ${mark.toNs}`}
            class={`mark${mark.lasting ? ' lasting' : ''}`}
            style={{ left: `${clamp(axis.x(mark.fromNs), 0, axis.width - 96)}px` }}
          >
            <button
              type="button"
              title={`Mark at ${formatTime(mark.fromNs)}`}
              onClick={() => lengthOf(mark) > 0 && selectArea({ fromNs: mark.fromNs, toNs: mark.toNs, tracks: null })}
            >
              {markText(mark, marks)}
            </button>
            {!mark.note && (
              <>
                <IconButton icon="note" label="Write a note on the mark" onClick={() => editNote(mark)} />
                <IconButton icon="close" label="Remove the mark" onClick={() => removeMark(mark)} />
              </>
            )}
          </span>
        ))}
        <HeapMarkers stage={stage} />
      </div>
      <Notes stage={stage} marks={shown.filter(({ note }) => note)} />
    </>
  );
}
