// Why a slice, or a stretch of one thread, took as long as it did.
import { formatCount, formatDuration } from '../../../../client/format.ts';
import { withoutAccounts } from '../../../../client/scrub.ts';
import type { Place, Why } from '../../../../pkg/tideroot.js';
import type { Asked } from '../../../state/queries.ts';
import { goTo } from '../../../state/timeline.ts';
import { IconButton } from '../../../ui/icon.tsx';
import { copyText } from '../../../ui/output.ts';
import { Status } from '../../../ui/status.tsx';
import { barOf, LinkRow, Part } from '../selection-parts.tsx';
import { Causes, Trees } from './causes.tsx';
import { Sentence } from './sentence.tsx';
import { Shares } from './shares.tsx';
import { ThreadTime, Waits } from './waits.tsx';
import './why.css';

function Length({ why: { slice, peers, typical, typicalNs } }: { why: Why }) {
  if (typicalNs === null) return null;
  const longestNs = Math.max(slice.durationNs, typicalNs);
  const title = peers === 1 ? 'Its one peer' : `Median of ${formatCount(peers)} peers`;
  return (
    <Part title="Length">
      <div class="bar-row" style={barOf(slice.durationNs / longestNs)}>
        <span class="name">This one</span>
        {slice.unfinished && 'over '}
        {formatDuration(slice.durationNs)}
      </div>
      <div class="bar-row typical" style={barOf(typicalNs / longestNs)}>
        <span class="name">
          {typical ? (
            <button type="button" class="link" title="Go to that one" onClick={() => goTo(typical)}>
              {title}
            </button>
          ) : (
            title
          )}
        </span>
        {formatDuration(typicalNs)}
      </div>
    </Part>
  );
}

function Places({ title, places, wholeNs }: { title: string; places: Place[]; wholeNs: number }) {
  if (places.length === 0) return null;
  return (
    <Part title={title}>
      {places.map((place) => (
        <LinkRow
          key={`${place.trackId} ${place.startNs}`}
          name={place.name}
          note={place.name === place.track ? '' : `on ${place.track}`}
          figure={formatDuration(place.durationNs)}
          share={place.durationNs / wholeNs}
          onClick={() => goTo(place)}
        />
      ))}
    </Part>
  );
}

function Circumstances({ why }: { why: Why }) {
  const { slice, jank, phases, gpu } = why;
  return (
    <div class="circumstances">
      {jank && (
        <Part title="Jank">
          <p>
            <span class={`jank ${jank.fault}`}>{jank.reason}</span>{' '}
            <span class="muted">{jank.fault === 'own' ? 'by this process' : 'not by this process'}</span>
          </p>
        </Part>
      )}
      {phases.length > 0 && (
        <Part title="Phases">
          <Shares parts={phases.map(({ name, durationNs }, index) => [name, durationNs, `phase-${index}`])} />
        </Part>
      )}
      {gpu && (
        <Part title="GPU">
          <Shares
            parts={[
              ['Busy', gpu.busyNs, 'running'],
              ['Idle', gpu.idleNs, 'sleeping'],
            ]}
          />
        </Part>
      )}
      <ThreadTime why={why} />
      <Places title="Its work" places={why.work} wholeNs={slice.durationNs} />
      <Waits why={why} />
      <Places title="Pauses" places={why.pauses} wholeNs={slice.durationNs} />
    </div>
  );
}

export function WhyPart({ asked }: { asked: Asked<Why> }) {
  const why = asked.error ? undefined : asked.answer;
  return (
    <section class="why" aria-label="Why" aria-busy={asked.pending}>
      <Status of={asked} />
      {why && (
        <>
          <div class="why-sentence">
            <p>
              <Sentence text={why.sentence} />
            </p>
            <IconButton
              icon="copy"
              label="Copy the sentence"
              onClick={() => copyText([withoutAccounts(why.sentence)], 'the sentence')}
            />
          </div>
          <div class="columns">
            <div>
              <Length why={why} />
              <Causes why={why} />
            </div>
            <Circumstances why={why} />
          </div>
          <Trees why={why} />
        </>
      )}
    </section>
  );
}
