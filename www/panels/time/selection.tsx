// The panel about the selected slice.
import type { ComponentChildren } from 'preact';
import { formatCount, formatDuration, formatPercent, plural } from '../../../client/format.ts';
import type { FlowLinks, SliceDetails, SliceRef } from '../../../pkg/tideroot.js';
import { formatMoment } from '../../state/files.ts';
import { useQuery } from '../../state/queries.ts';
import { state } from '../../state/state.ts';
import { selectArea } from '../../state/tabs.ts';
import { withTimeline } from '../../state/timeline.ts';
import { colorOfName } from '../../ui/colors.ts';
import { Facts } from '../../ui/facts.tsx';
import { IconButton } from '../../ui/icon.tsx';
import { Lines } from '../../ui/lines.tsx';
import { copyText } from '../../ui/output.ts';
import { Status } from '../../ui/status.tsx';
import { atLeast } from './unfinished.tsx';
import './selection.css';

function Swatch({ name, color }: { name: string; color?: number | null }) {
  return <span class="swatch" style={{ background: colorOfName(name, color).fill }} />;
}

function Part({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

interface LinkRowProps {
  name: string;
  color?: number | null;
  note?: string;
  figure: string;
  /** Drawn as a bar behind the row. */
  share?: number;
  onClick(): void;
}

function LinkRow({ name, color, note, figure, share = 0, onClick }: LinkRowProps) {
  return (
    <button
      type="button"
      class="link-row"
      title={name}
      style={{ backgroundSize: `${share * 100}% 100%` }}
      onClick={onClick}
    >
      <Swatch name={name} color={color} />
      <span class="name">
        {name} <span class="muted">{note}</span>
      </span>
      {figure}
    </button>
  );
}

const goTo = (slice: SliceRef) => () => withTimeline((timeline) => timeline.reveal(slice));

const More = ({ count, noun }: { count: number; noun: string }) =>
  count > 0 ? <p class="muted">and {plural(count, noun)}</p> : null;

function facts(slice: SliceDetails): [string, string][] {
  const durationNs = slice.endNs - slice.startNs;
  const exact = durationNs >= 1000 && !slice.estimated ? ` (${formatCount(durationNs)} ns)` : '';
  const duration = slice.unfinished
    ? `over ${formatDuration(durationNs)}: unfinished when the recording ends`
    : `${formatDuration(durationNs)}${slice.estimated ? ', estimated from CPU samples' : exact}`;
  const self = `${formatDuration(slice.selfNs)}${durationNs > 0 ? ` (${formatPercent(slice.selfNs / durationNs)})` : ''}`;
  const all: [string, string][] = [
    ['Duration', slice.instant ? '' : duration],
    ['Self time', slice.instant || slice.flat ? '' : self],
    [slice.instant ? 'Time' : 'Start', formatMoment(slice.startNs, slice.file)],
    ['Category', slice.category],
    ['Track', slice.track],
    ['Group', slice.group],
  ];
  return all.filter(([, value]) => value !== '');
}

function Inside({ slice }: { slice: SliceDetails }) {
  const asked = useQuery('children', slice.instant || slice.flat ? null : { slice: slice.slice });
  const { answer, pending } = asked;
  if (pending || !answer || answer.total === 0) return <Status of={asked} />;
  return (
    <Part title={answer.thread === null ? 'Children' : `Meanwhile on ${answer.thread}`}>
      {answer.rows.map(({ name, color, count, totalNs, unfinished, longest }) => (
        <LinkRow
          key={name}
          name={name}
          color={color}
          note={count > 1 ? `× ${formatCount(count)}` : ''}
          figure={atLeast(totalNs, unfinished)}
          share={totalNs / (slice.endNs - slice.startNs || 1)}
          onClick={goTo(longest)}
        />
      ))}
      <More count={answer.total - answer.rows.length} noun="other name" />
    </Part>
  );
}

function Flows({ links, way }: { links: FlowLinks; way: 'in' | 'out' }) {
  if (links.total === 0) return null;
  return (
    <Part title={`Flows ${way}`}>
      {links.rows.map((link, index) => (
        <LinkRow
          key={index}
          name={link.name ?? 'No slice'}
          note={`on ${link.track}`}
          figure={`${formatDuration(link.to.timeNs - link.from.timeNs)} ${way === 'in' ? 'earlier' : 'later'}`}
          onClick={() => withTimeline((timeline) => timeline.followLink(link, way))}
        />
      ))}
      <More count={links.total - links.rows.length} noun="other flow" />
    </Part>
  );
}

function Toolbar({ slice }: { slice: SliceDetails }) {
  const range = { fromNs: slice.startNs, toNs: slice.endNs };
  const text = [slice.name, ...[...facts(slice), ...slice.arguments.rows].map((row) => row.join(': '))];
  const useAsFrame = () =>
    withTimeline((timeline) => timeline.chartFrames({ track: slice.slice.track, name: slice.name }));
  return (
    <div class="toolbar">
      <Swatch name={slice.name} color={slice.color} />
      <h2 class="clipped" title={slice.name}>
        {slice.name}
      </h2>
      {range.toNs > range.fromNs && (
        <>
          <button
            type="button"
            title="Fill the timeline with this slice (F)"
            onClick={() => withTimeline((timeline) => timeline.fit(range))}
          >
            Zoom to fit
          </button>
          <button
            type="button"
            title="Add up everything that ran meanwhile, on all tracks"
            onClick={() => selectArea({ ...range, tracks: null })}
          >
            Select its range
          </button>
          <button type="button" title="Chart every slice of this name on this track as a frame" onClick={useAsFrame}>
            Use as frame
          </button>
        </>
      )}
      <IconButton
        icon="left"
        label="Previous on its row (,)"
        onClick={() => withTimeline((timeline) => timeline.step('previous'))}
      />
      <IconButton
        icon="right"
        label="Next on its row (.)"
        onClick={() => withTimeline((timeline) => timeline.step('next'))}
      />
      <IconButton icon="copy" label="Copy the details" onClick={() => copyText(text, 'the details')} />
    </div>
  );
}

/** The heading holds about so many characters; a longer name is also given in full. */
const LONG_NAME = 90;

export function SelectionPanel() {
  const { selection } = state;
  const asked = useQuery('slice', selection && { slice: selection });
  const slice = asked.answer;
  if (!slice) return <Status of={asked} />;
  const { rows, cut } = slice.arguments;
  return (
    <div class="pane selection">
      <Toolbar slice={slice} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and may hold nothing else that takes the focus */}
      <div class="selection-parts" tabIndex={0}>
        <div>
          <Facts facts={facts(slice)} />
          <Flows links={slice.flowsIn} way="in" />
          <Flows links={slice.flowsOut} way="out" />
        </div>
        {rows.length > 0 && (
          <Part title="Arguments">
            <Facts facts={rows.map(([name, text]) => [name, <Lines key={name} text={text} />])} />
            {cut && <p class="muted">There are more than can be listed.</p>}
          </Part>
        )}
        <Inside slice={slice} />
        {slice.depth > 0 && !slice.flat && (
          <Part title="Stack">
            {slice.stack.map(({ slice, name, color, durationNs }) => (
              <LinkRow
                key={slice.ordinal}
                name={name}
                color={color}
                figure={formatDuration(durationNs)}
                onClick={goTo(slice)}
              />
            ))}
            <More count={slice.depth - slice.stack.length} noun="outer slice" />
          </Part>
        )}
        {slice.name.length > LONG_NAME && (
          <Part title="Name">
            <p class="full-name">{slice.name}</p>
          </Part>
        )}
      </div>
    </div>
  );
}
