// The figures by which the web judges a page. Each leads to its place.
import { formatCount, formatDuration, plural } from '../../../client/format.ts';
import type { PageSummary, PageVisit, Vital } from '../../../pkg/tideroot.js';
import { reveal } from './go.ts';
import { formatScore } from './lists.tsx';

const VITALS = [
  ['lcp', 'LCP', 'Largest contentful paint: good up to 2.5 s', 'no load recorded'],
  ['inp', 'INP', 'Interaction to next paint: good up to 200 ms', 'no interaction'],
  ['cls', 'CLS', 'Cumulative layout shift: good up to 0.1', 'not recorded'],
  ['fcp', 'FCP', 'First contentful paint: good up to 1.8 s', 'no load recorded'],
] as const;

const RATINGS: Record<Vital['rating'], string> = { good: 'good', 'needs-improvement': 'needs work', poor: 'poor' };

export function Vitals({ page, visit }: { page: PageSummary; visit: PageVisit | undefined }) {
  const { frames, counts } = page;
  const all = frames.presented + frames.partial + frames.dropped;
  return (
    <ul class="vitals" aria-label="Web vitals">
      {VITALS.map(([key, title, hint, absent]) => {
        const vital = visit?.[key];
        if (!vital) {
          const note = visit?.startNs != null && key.endsWith('cp') ? 'not painted' : absent;
          return <Figure key={key} {...{ title, hint, note }} value="–" />;
        }
        const { value, rating, slice, about } = vital;
        return (
          <Figure
            key={key}
            title={title}
            hint={about ? `${hint}\n${about}` : hint}
            value={key === 'cls' ? formatScore(value) : formatDuration(value)}
            note={RATINGS[rating]}
            rating={rating}
            onClick={slice ? () => reveal(slice) : undefined}
          />
        );
      })}
      <Figure
        title="Blocking"
        hint="What long tasks took beyond 50 ms each, in the whole recording"
        value={counts.longTasks ? formatDuration(page.blockingNs) : '–'}
        note={plural(counts.longTasks, 'long task')}
      />
      {all > 0 && (
        <Figure
          title="Dropped"
          hint={`${plural(frames.pictures, 'picture')} reached the screen; ${plural(frames.partial, 'frame')} lacked the main thread's update`}
          value={formatCount(frames.dropped)}
          note={`of ${plural(all, 'frame')}`}
        />
      )}
    </ul>
  );
}

interface FigureProps {
  title: string;
  hint: string;
  value: string;
  note: string;
  rating?: Vital['rating'];
  onClick?(): void;
}

function Figure({ title, hint, value, note, rating, onClick }: FigureProps) {
  const text = (
    <>
      <span class="muted">{title}</span> <strong class={rating}>{value}</strong>{' '}
      <span class={rating ?? 'muted'}>{note}</span>
    </>
  );
  return (
    <li title={hint}>
      {onClick ? (
        <button type="button" class="quiet" onClick={onClick}>
          {text}
        </button>
      ) : (
        <div>{text}</div>
      )}
    </li>
  );
}
