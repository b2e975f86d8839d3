// The panel about the selected slice.
import { formatCount, formatDuration, formatPercent } from '../../../client/format.ts';
import type { FlowLinks, SliceDetails, SliceRef } from '../../../pkg/tideroot.js';
import { formatMoment } from '../../state/files.ts';
import { useQuery } from '../../state/queries.ts';
import { state } from '../../state/state.ts';
import { selectArea, selectedTrack } from '../../state/tabs.ts';
import { withTimeline } from '../../state/timeline.ts';
import { Facts } from '../../ui/facts.tsx';
import { IconButton } from '../../ui/icon.tsx';
import { Lines } from '../../ui/lines.tsx';
import { MenuButton, type MenuItem } from '../../ui/menu.tsx';
import { copyText } from '../../ui/output.ts';
import { Status } from '../../ui/status.tsx';
import { LinkRow, More, Part, Parts, Swatch } from './selection-parts.tsx';
import { RangeSelection } from './selection-range.tsx';
import { atLeast } from './unfinished.tsx';
import { WhyPart } from './why/index.tsx';
import './selection.css';

const reveal = (slice: SliceRef) => () => withTimeline((timeline) => timeline.reveal(slice));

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
    <Part title="Children">
      {answer.rows.map(({ name, color, count, totalNs, unfinished, longest }) => (
        <LinkRow
          key={name}
          name={name}
          color={color}
          note={count > 1 ? `× ${formatCount(count)}` : ''}
          figure={atLeast(totalNs, unfinished)}
          share={totalNs / (slice.endNs - slice.startNs || 1)}
          onClick={reveal(longest)}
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
  const actions: (MenuItem & { hint: string })[] = [
    {
      title: 'Zoom to fit',
      hint: 'Fill the timeline with this slice (F)',
      run: () => withTimeline((timeline) => timeline.fit(range)),
    },
    {
      title: 'Select its range',
      hint: 'Add up everything that ran meanwhile, on all tracks',
      run: () => selectArea({ ...range, tracks: null }),
    },
    {
      title: 'Use as frame',
      hint: 'Chart every slice of this name on this track as a frame',
      run: () => withTimeline((timeline) => timeline.chartFrames({ track: slice.slice.track, name: slice.name })),
    },
  ];
  return (
    <div class="toolbar">
      <Swatch name={slice.name} color={slice.color} />
      <h2 class="clipped" title={slice.name}>
        {slice.name}
      </h2>
      {range.toNs > range.fromNs && (
        <>
          {actions.map(({ title, hint, run }) => (
            <button key={title} type="button" class="if-wide" title={hint} onClick={run}>
              {title}
            </button>
          ))}
          <span class="if-narrow">
            <MenuButton label="More" items={actions} />
          </span>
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

function SliceSelection({ selection }: { selection: SliceRef }) {
  const asked = useQuery('slice', { slice: selection });
  const slice = asked.answer;
  const hasLength = !!slice && slice.endNs > slice.startNs;
  const why = useQuery('why', hasLength ? { slice: slice.slice } : null);
  if (!slice) return <Status of={asked} />;
  const { rows, cut } = slice.arguments;
  return (
    <div class="pane selection">
      <Toolbar slice={slice} />
      <Parts subject={selection}>
        {hasLength && <WhyPart asked={why} />}
        <div class="columns">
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
                  onClick={reveal(slice)}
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
      </Parts>
    </div>
  );
}

export function SelectionPanel() {
  const { selection, area } = state;
  const track = selectedTrack(area);
  if (selection) return <SliceSelection selection={selection} />;
  return area && track !== undefined ? <RangeSelection track={track} range={area} /> : null;
}
