// A stretch of one track in place of a slice: a state of its thread, or any other.
import { formatDuration } from '../../../client/format.ts';
import type { StepTo, ThreadMoment, ThreadStateDetails } from '../../../pkg/tideroot.js';
import { formatMoment } from '../../state/files.ts';
import { useQuery } from '../../state/queries.ts';
import type { TimeRange } from '../../state/state.ts';
import { goTo, THREAD_STATES, withTimeline } from '../../state/timeline.ts';
import { Facts } from '../../ui/facts.tsx';
import { IconButton } from '../../ui/icon.tsx';
import { Part, Parts } from './selection-parts.tsx';
import { WhyPart } from './why/index.tsx';
import { PartyLine } from './why/waits.tsx';

function meaning({ state, preempted, ioWait, cpu }: ThreadStateDetails): string {
  switch (state) {
    case 'running':
      return cpu === null ? 'Running' : `Running on CPU ${cpu}`;
    case 'runnable':
      return `${preempted ? 'Preempted' : 'Awake'}, and waiting for a CPU`;
    case 'sleeping':
      return 'Sleeping until it is woken';
    case 'blocked':
      return ioWait ? 'Blocked on input or output' : 'Blocked in the kernel';
  }
}

function Moment({ part, moment }: { part: string; moment: ThreadMoment | null }) {
  if (!moment) return null;
  const { name, process, sliceName, slice, track, timeNs } = moment;
  // With no slice there, its state just before is what leads on.
  const go = () =>
    slice
      ? goTo({ slice, trackId: track, startNs: timeNs, endNs: timeNs })
      : withTimeline((timeline) => timeline.selectState(track, timeNs - 1));
  return <PartyLine part={part} party={{ thread: name, process, doing: sliceName }} onClick={go} />;
}

function StateDetails({ details }: { details: ThreadStateDetails }) {
  const { thread, waker, server, reason, startNs, endNs } = details;
  const facts: [string, string][] = [
    ['State', meaning(details)],
    ['Reason', reason ?? ''],
    ['Woken by', details.wokenByInterrupt ? 'An interrupt: a timer or a device' : ''],
    ['Duration', formatDuration(endNs - startNs)],
    ['Start', formatMoment(startNs)],
    ['Thread', thread.name],
    ['Process', thread.process],
  ];
  return (
    <div class="columns">
      <div>
        <Facts facts={facts.filter(([, value]) => value !== '')} />
      </div>
      {(thread.slice || waker || server) && (
        <Part title="Threads involved">
          <Moment part="on" moment={thread.slice && thread} />
          <Moment part="served by" moment={server} />
          <Moment part={details.mayBeBystander ? 'woken while this ran:' : 'woken by'} moment={waker} />
        </Part>
      )}
    </div>
  );
}

export function RangeSelection({ track, range: { fromNs, toNs } }: { track: number; range: TimeRange }) {
  const state = useQuery('threadState', { track, timeNs: fromNs });
  const details = state.answer?.startNs === fromNs && state.answer.endNs === toNs ? state.answer : undefined;
  const why = useQuery('why', state.pending || details ? null : { trackId: track, fromNs, toNs });
  const place = why.answer?.slice;
  const step = (to: StepTo) => () => withTimeline((timeline) => timeline.step(to));
  const title = details
    ? `${THREAD_STATES.find(({ state }) => state === details.state)?.title}: ${details.thread.name}`
    : place && `${formatDuration(toNs - fromNs)} of ${place.track}`;
  return (
    <div class="pane selection">
      <div class="toolbar">
        {details && <span class={`swatch tone ${details.state}`} />}
        <h2 class="clipped" title={title}>
          {title}
        </h2>
        <button
          type="button"
          title="Fill the timeline with it (F)"
          onClick={() => withTimeline((timeline) => timeline.fit({ fromNs, toNs }))}
        >
          Zoom to fit
        </button>
        {details && <IconButton icon="left" label="The state before (,)" onClick={step('previous')} />}
        {details && <IconButton icon="right" label="The state after (.)" onClick={step('next')} />}
      </div>
      <Parts subject={[track, fromNs, toNs]}>
        {details ? <StateDetails details={details} /> : <WhyPart asked={why} />}
      </Parts>
    </div>
  );
}
