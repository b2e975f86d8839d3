// The lines of the log within the visible range. Choosing one marks its moment on the timeline.

import { useRef } from 'preact/hooks';
import { formatCount } from '../../../client/format.ts';
import type { LogLevel, LogRow } from '../../../pkg/tideroot.js';
import { formatMoment } from '../../state/files.ts';
import { queryRows, useQuery } from '../../state/queries.ts';
import { state } from '../../state/state.ts';
import type { Tab } from '../../state/tabs.ts';
import { withTimeline } from '../../state/timeline.ts';
import { Chip, Choice, Filter } from '../../ui/controls.tsx';
import { IconButton } from '../../ui/icon.tsx';
import { is, kept, useKept } from '../../ui/kept.ts';
import { Lines } from '../../ui/lines.tsx';
import { copyText } from '../../ui/output.ts';
import { type Column, durationColumn, textColumn } from '../../ui/table/columns.ts';
import { Table } from '../../ui/table/table.tsx';
import { useSize } from '../../ui/use-size.ts';
import './logs.css';

const LEVELS: Record<LogLevel, string> = {
  verbose: 'All levels',
  debug: 'Debug and above',
  info: 'Info and above',
  warn: 'Warnings and above',
  error: 'Errors and above',
  fatal: 'Fatal',
};

const TIME_WIDTHS = { relative: 124, absolute: 190, wall: 246 };

/** Below this width all five columns would leave the message no room. */
const NARROW_PIXELS = 680;

const RANGES: [boolean, string][] = [
  [true, 'In view'],
  [false, 'Whole trace'],
];

const levels = kept('logs.level', 'verbose', is.oneOf(...(Object.keys(LEVELS) as LogLevel[])));
const texts = kept('logs.text', '', is.text);
const tags = kept('logs.tag', '', is.name);
const tids = kept('logs.tid', null, is.nullable(is.number));
const following = kept('logs.follows', true, is.flag);
const chosenLines = kept('logs.line', null, is.nullable(is.index));

const unsorted = { sort: undefined };

const taggedText = ({ tag, message }: LogRow) => (tag ? `${tag}: ${message}` : message);

const threadOf = ({ track, tid }: LogRow) => track ?? (tid ? `Thread ${tid}` : '');

/** In a narrow panel the colour tells the level, and the tag comes before the message. */
const columns = (isNarrow: boolean): Column<LogRow>[] => [
  durationColumn<LogRow>('Time', 'timeNs', {
    ...unsorted,
    width: isNarrow ? 72 : TIME_WIDTHS[state.clock ?? 'relative'],
    render: isNarrow ? undefined : (row) => formatMoment(row.timeNs, row.file),
  }),
  textColumn<LogRow>('Level', 'level', {
    ...unsorted,
    width: 76,
    isCsvOnly: isNarrow,
    render: ({ level }) => <span class={`log-${level}`}>{level}</span>,
  }),
  { title: 'Thread', value: threadOf, width: 130, isCsvOnly: isNarrow },
  textColumn<LogRow>('Tag', 'tag', { ...unsorted, width: 150, isCsvOnly: isNarrow }),
  textColumn<LogRow>('Message', 'message', {
    ...unsorted,
    render: (row) => (
      <span class={`log-${row.level}`}>{(isNarrow ? taggedText(row) : row.message).replaceAll(/[\r\n\t]+/g, ' ')}</span>
    ),
  }),
];

/** A message can be far longer than its row, and have several lines. */
function WholeLine({ index, onClose }: { index: number; onClose(): void }) {
  const row = useQuery('logs', { offset: index, limit: 1 }).answer?.rows[0];
  if (!row) return null;
  return (
    <section class="log-line" aria-label="Chosen line">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <div class="log-text" tabIndex={0}>
        <Lines text={taggedText(row)} />
      </div>
      <IconButton icon="copy" label="Copy the message" onClick={() => copyText(row.message, 'the message')} />
      <IconButton icon="close" label="Close the line" onClick={onClose} />
    </section>
  );
}

function LogsPanel() {
  const [level, setLevel] = useKept(levels);
  const [text, setText] = useKept(texts);
  const [tag, setTag] = useKept(tags);
  const [tid, setTid] = useKept(tids);
  const [follows, setFollows] = useKept(following);
  const [chosen, choose] = useKept(chosenLines);
  const panel = useRef<HTMLDivElement>(null);
  const { width } = useSize(panel);
  const filters = { level, text, tag, tid };
  const view = follows ? state.view : null;
  const range = view && { fromNs: Math.floor(view.fromNs), toNs: Math.floor(view.toNs) + 1 };
  const anywhere = useQuery('logs', { ...filters, limit: 0 }).answer?.total;
  const empty = anywhere ? (
    <>
      No line in view; the trace has {formatCount(anywhere)} elsewhere.{' '}
      <button type="button" onClick={() => setFollows(false)}>
        Show them
      </button>
    </>
  ) : (
    'No line passes the filters.'
  );
  const menuOf = (row: LogRow) => [
    ...(row.tag ? [{ title: `Only the tag ${row.tag}`, run: () => setTag(row.tag) }] : []),
    ...(row.tid ? [{ title: `Only the thread ${threadOf(row)}`, run: () => setTid(row.tid) }] : []),
    { title: 'Copy the message', run: () => copyText(row.message, 'the message') },
  ];
  function show({ index, timeNs, trackId }: LogRow): void {
    choose(index);
    withTimeline((timeline) => timeline.revealMoment({ timeNs, track: trackId }));
  }
  return (
    <div class="logs" ref={panel}>
      <Table
        label="Log"
        columns={columns(width > 0 && width < NARROW_PIXELS)}
        source={queryRows('logs', { ...filters, ...range })}
        isSelected={(row) => row.index === chosen}
        onSelect={show}
        menuOf={menuOf}
        empty={empty}
      >
        <Choice label="Range of the log" options={RANGES} value={follows} onChange={setFollows} />
        <select
          aria-label="Least level"
          value={level}
          onChange={({ currentTarget }) => setLevel(currentTarget.value as LogLevel)}
        >
          {Object.entries(LEVELS).map(([value, title]) => (
            <option key={value} value={value}>
              {title}
            </option>
          ))}
        </select>
        <Filter label="Filter by message or tag" value={text} onChange={setText} />
        {tag && <Chip text={`Tag ${tag}`} action="Show all tags" onRemove={() => setTag('')} />}
        {tid !== null && <Chip text={`Thread ${tid}`} action="Show all threads" onRemove={() => setTid(null)} />}
      </Table>
      {chosen !== null && <WholeLine index={chosen} onClose={() => choose(null)} />}
    </div>
  );
}

export const logsTab: Tab = {
  id: 'logs',
  title: 'Logs',
  section: 'time',
  isShown: ({ timeline }) => !!timeline?.logs,
  Panel: LogsPanel,
};
