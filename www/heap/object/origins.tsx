// From a heap to the timeline: where an object was made, and when its root's range was registered.
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { AllocationRow, RootSpanRow } from '../../../pkg/tideroot.js';
import { formatBytes, formatDuration, plural } from '../../core/format.ts';
import { useStore } from '../../shell/store.ts';
import { revealMoment } from '../../timeline/index.ts';
import { shortType } from '../shorten.ts';

const FIRST_FRAMES = 4;

interface MomentProps {
  timeNs: number;
  endNs?: number;
  track: number | null;
  children: ComponentChildren;
}

function Moment({ children, ...moment }: MomentProps) {
  if (!useStore((state) => state.hasTimeline)) return <>{children}</>;
  return (
    <button type="button" class="link" title="Show on the timeline" onClick={() => revealMoment(moment)}>
      {children}
    </button>
  );
}

export function Span({ span: { start, size, fromNs, toNs, track } }: { span: RootSpanRow }) {
  const durationNs = useStore((state) => state.summary?.timeline?.durationNs);
  return (
    <span class="muted">
      Range <span class="mono">{start}</span>, {formatBytes(size)}
      {fromNs !== null && (
        <>
          ,{' '}
          <Moment timeNs={fromNs} endNs={toNs ?? durationNs} track={track}>
            registered {toNs === null ? 'since' : 'from'} {formatDuration(fromNs)}
            {toNs !== null && ` to ${formatDuration(toNs)}`}
          </Moment>
        </>
      )}
    </span>
  );
}

/** Innermost first. Folded, it shows the frame that matters if there is one, else the first few. */
export function Stack({ label, frames, marked }: { label: string; frames: string[]; marked?: number | null }) {
  const [isWhole, setWhole] = useState(false);
  const [from, to] = isWhole
    ? [0, frames.length]
    : typeof marked === 'number'
      ? [marked, marked + 1]
      : [0, FIRST_FRAMES];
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
          <button type="button" class="link" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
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
          <Moment timeNs={timeNs} track={track}>
            at {formatDuration(timeNs)}
            {thread}
          </Moment>
        )}
      </h3>
      <Stack label="Allocation stack" frames={stack} />
    </div>
  );
}
