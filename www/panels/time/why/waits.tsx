// What the thread did with its time, and who ended each wait.
import { formatDuration } from '../../../../client/format.ts';
import type { Party, Wait, Why } from '../../../../pkg/tideroot.js';
import { goTo, THREAD_STATES } from '../../../state/timeline.ts';
import { barOf, Part } from '../selection-parts.tsx';
import { Shares } from './shares.tsx';
import { useShortened } from './shortened.tsx';

const FIRST_WAITS = 3;

export function ThreadTime({ why: { states, cpuNs, slice } }: { why: Why }) {
  if (states) {
    return (
      <Part title="Its thread">
        <Shares parts={THREAD_STATES.map(({ state, title }) => [title, states[`${state}Ns`], state])} />
      </Part>
    );
  }
  if (cpuNs === null) return null;
  return (
    <Part title="Its thread">
      <Shares
        parts={[
          ['Running', cpuNs, 'running'],
          ['Not running', slice.durationNs - cpuNs, 'sleeping'],
        ]}
      />
    </Part>
  );
}

interface PartyProps {
  part: string;
  party: Pick<Party, 'thread' | 'process' | 'doing'>;
  onClick: (() => void) | null;
}

export function PartyLine({ part, party: { thread, process, doing }, onClick }: PartyProps) {
  const text = doing ? `${thread}, in ${doing}` : thread;
  return (
    <p class="party clipped" title={`${text}\n${process}`}>
      <span class="muted">{part}</span>{' '}
      {onClick ? (
        <button type="button" class="link clipped" onClick={onClick}>
          {text}
        </button>
      ) : (
        text
      )}
      <span class="muted process clipped">{process}</span>
    </p>
  );
}

function WaitRow({ wait, wholeNs }: { wait: Wait; wholeNs: number }) {
  const { owner, server, waker, chain } = wait;
  const alsoWoke = (party: Party | null) => !!party && party.tid === waker?.tid && party.thread === waker.thread;
  const parties: [string, Party | null][] = [
    [alsoWoke(owner) ? 'held and woken by' : 'held by', owner],
    [alsoWoke(server) ? 'served and woken by' : 'served by', server],
    ['woken by', alsoWoke(owner) || alsoWoke(server) ? null : waker],
    ...chain.map((party): [string, Party] => ['↳ waiting for', party]),
  ];
  const where = wait.lock ?? wait.reason ?? wait.place.name;
  return (
    <li>
      <button
        type="button"
        class="link-row"
        title={wait.text}
        style={barOf(wait.durationNs / wholeNs)}
        onClick={() => goTo(wait.place)}
      >
        <span class={`swatch tone ${wait.state}`} />
        <span class="name">
          {THREAD_STATES.find(({ state }) => state === wait.state)?.title}{' '}
          <span class="muted">{where && `${wait.lock ? 'for' : 'in'} ${where}`}</span>
        </span>
        {formatDuration(wait.durationNs)}
      </button>
      {parties.map(([part, party], index) => {
        const place = party?.place;
        return party && <PartyLine key={index} part={part} party={party} onClick={place ? () => goTo(place) : null} />;
      })}
    </li>
  );
}

export function Waits({ why: { waits, slice } }: { why: Why }) {
  const [shown, rest] = useShortened('waits', waits, FIRST_WAITS);
  if (waits.length === 0) return null;
  return (
    <Part title="Waits">
      <ul class="waits">
        {shown.map((wait, index) => (
          <WaitRow key={index} wait={wait} wholeNs={slice.durationNs} />
        ))}
      </ul>
      {rest}
    </Part>
  );
}
