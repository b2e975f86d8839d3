// Where an object comes from: its source, its allocation, and when its root's range was registered.
import type { ComponentChildren } from 'preact';
import { formatBytes, formatDuration, plural } from '../../../../client/format.ts';
import type { AllocationRow, RootSpanRow } from '../../../../pkg/tideroot.js';
import { useQuery } from '../../../state/queries.ts';
import { openTrace, snapshot, state } from '../../../state/state.ts';
import { type TimelineRequests, withTimeline } from '../../../state/timeline.ts';
import { shortType } from '../shorten.ts';
import { useOpened } from './opened.ts';

const FIRST_FRAMES = 4;
const SOURCE_CONTEXT_LINES = 3;

function TimelineLink({ show, children }: { show(timeline: TimelineRequests): unknown; children: ComponentChildren }) {
  if (!state.hasTimeline) return <>{children}</>;
  return (
    <button type="button" class="link" title="Show on the timeline" onClick={() => withTimeline(show)}>
      {children}
    </button>
  );
}

/** Selects the range's slice, which is the last of its name to begin by then. Without one, marks its time. */
async function revealSpan(timeline: TimelineRequests, { toNs, track }: RootSpanRow, fromNs: number, label: string) {
  const filter = { tracks: track === null ? [] : [track], exactName: label, fromNs, toNs: fromNs + 1 };
  const [row] = (await openTrace().query('slices', { ...filter, kind: 'all', order: 'latest', limit: 1 })).rows;
  if (row?.trackId === track) await timeline.reveal({ track: row.trackId, lane: row.lane, ordinal: row.ordinal });
  else await timeline.revealMoment({ timeNs: fromNs, endNs: toNs ?? snapshot().summary?.timeline?.durationNs, track });
}

export function Span({ span, label }: { span: RootSpanRow; label: string }) {
  const { start, size, fromNs, toNs } = span;
  return (
    <span class="muted">
      Range <span class="mono">{start}</span>, {formatBytes(size)}
      {fromNs !== null && (
        <>
          ,{' '}
          <TimelineLink show={(timeline) => revealSpan(timeline, span, fromNs, label)}>
            registered {toNs === null ? 'since' : 'from'} {formatDuration(fromNs)}
            {toNs !== null && ` to ${formatDuration(toNs)}`}
          </TimelineLink>
        </>
      )}
    </span>
  );
}

interface StackProps {
  /** Tells it from the object's other stacks. */
  name: string;
  label: string;
  /** Innermost first. */
  frames: string[];
  /** The frame that matters, which alone is shown until the stack is unfolded. */
  marked?: number | null;
  /** Without one, so many are. */
  first?: number;
}

export function Stack({ name, label, frames, marked, first = FIRST_FRAMES }: StackProps) {
  const [opened, setOpened] = useOpened(`${name}.stack`);
  const isWhole = opened !== undefined;
  const [from, to] = isWhole ? [0, frames.length] : typeof marked === 'number' ? [marked, marked + 1] : [0, first];
  if (frames.length === 0) return null;
  return (
    <ol class="stack" aria-label={label}>
      {frames.slice(from, to).map((frame, place) => (
        <li key={place} class={from + place === (marked ?? 0) ? 'mono' : 'mono muted'}>
          {frame}
        </li>
      ))}
      {(isWhole || to - from < frames.length) && (
        <li>
          <button type="button" class="link" aria-expanded={isWhole} onClick={() => setOpened(isWhole ? undefined : 0)}>
            {isWhole ? 'Fewer frames' : `All ${plural(frames.length, 'frame')}`}
          </button>
        </li>
      )}
    </ol>
  );
}

export function Allocation({ allocation: { timeNs, track, trackName, stack, of } }: { allocation: AllocationRow }) {
  const thread = trackName ? ` on ${trackName}` : '';
  return (
    <div class="allocation">
      <h3>
        {of ? `A sampled ${shortType(of)} under it was allocated` : 'Allocated'}{' '}
        {timeNs === null ? (
          thread
        ) : (
          <TimelineLink show={(timeline) => timeline.revealMoment({ timeNs, track })}>
            at {formatDuration(timeNs)}
            {thread}
          </TimelineLink>
        )}
      </h3>
      <Stack name="allocation" label="Allocation stack" frames={stack} />
    </div>
  );
}

/** The lines that define a function or an object's class, if a source map holds them. */
export function Definition({ heap, object }: { heap: number; object: string }) {
  const { answer: source, pending } = useQuery('source', { heap, object, context: SOURCE_CONTEXT_LINES });
  if (!source || pending) return null;
  return (
    <div class="allocation">
      <h3>
        Defined in {source.file}:{source.line}
      </h3>
      <ol class="definition" aria-label="Source">
        {source.lines.map((line, place) => (
          <li key={place} class={source.firstLine + place === source.line ? 'mono' : 'mono muted'}>
            {line.replaceAll('\t', '  ') || ' '}
          </li>
        ))}
      </ol>
    </div>
  );
}
