// The spread of one name's durations. Every bar and percentile leads to its slices.
import type { Options } from '../../../client/commands.ts';
import { formatCount, formatDuration, plural } from '../../../client/format.ts';
import { useQuery } from '../../state/queries.ts';
import { Status } from '../../ui/status.tsx';

export interface Bounds {
  minNs: number;
  maxNs?: number;
}

const PERCENTILE_TITLES: Record<number, string> = { 0: 'Min', 50: 'Median', 100: 'Max' };

/** Where along the buckets a duration is written. */
const AXIS_SHARES = [0, 0.25, 0.5, 0.75];

export function describeBounds({ minNs, maxNs }: Bounds): string {
  if (maxNs === undefined) return `${formatDuration(minNs)} or more`;
  const [from, to] = [formatDuration(minNs), formatDuration(maxNs)];
  const unit = to.slice(to.indexOf(' '));
  return from === to ? to : `${from.replace(unit, '')}–${to}`;
}

const unfinishedNote = (count: number) => (count > 0 ? `, ${formatCount(count)} unfinished` : '');

interface Props {
  options: Options<'histogram'>;
  onBounds(bounds: Bounds): void;
}

export function DurationChart({ options, onBounds }: Props) {
  const asked = useQuery('histogram', options);
  const { buckets = [], percentiles = [], count } = asked.answer ?? {};
  const tallest = Math.max(...buckets.map((bucket) => bucket.count));
  const last = buckets.at(-1);
  const axis = AXIS_SHARES.map((share) => Math.floor(share * buckets.length));
  return (
    <div class="durations" aria-busy={asked.pending}>
      <Status of={asked} />
      {count === 0 && <p class="notice">No slice of this name lies here.</p>}
      {last && last.count === count && (
        <p class="notice">
          <button type="button" class="link" onClick={() => onBounds({ minNs: last.minNs })}>
            {plural(last.count, 'slice')} of {describeBounds(last)}
          </button>
          {unfinishedNote(last.unfinished)}
        </p>
      )}
      {last && last.count !== count && (
        <>
          <div class="percentiles">
            {percentiles.map(({ percent, durationNs }) => (
              <button
                key={percent}
                type="button"
                class="quiet"
                title="List the slices that took this long or longer"
                onClick={() => onBounds({ minNs: durationNs })}
              >
                <span class="muted">{PERCENTILE_TITLES[percent] ?? `p${percent}`}</span> {formatDuration(durationNs)}
              </button>
            ))}
          </div>
          <fieldset class="bars" aria-label="Slices by duration">
            <span class="muted tallest">{formatCount(tallest)}</span>
            {buckets.map(({ count, unfinished, minNs, maxNs }) => {
              const bounds = { minNs, maxNs };
              const label = `${plural(count, 'slice')} of ${describeBounds(bounds)}${unfinishedNote(unfinished)}`;
              if (count === 0) return <span key={bounds.minNs} />;
              return (
                <button
                  key={bounds.minNs}
                  type="button"
                  class={unfinished > 0 ? 'open-ended' : undefined}
                  title={label}
                  aria-label={label}
                  style={{ '--share': count / tallest }}
                  onClick={() => onBounds(bounds)}
                />
              );
            })}
          </fieldset>
          <div class="bars-axis muted" aria-hidden="true">
            {[...new Set(axis)].map((index) => (
              <span
                key={index}
                class={index === axis[0] || index === axis[2] ? undefined : 'minor'}
                style={{ left: `${(100 * index) / buckets.length}%` }}
              >
                {formatDuration(buckets[index]?.minNs ?? 0)}
              </span>
            ))}
            <span class="last">{formatDuration(last.maxNs)}</span>
          </div>
        </>
      )}
    </div>
  );
}
