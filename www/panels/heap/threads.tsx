// The threads of a dump: a thread's stack, the locals of each frame, and what they retain.
import { formatCount } from '../../../client/format.ts';
import type { ObjectRow, ThreadFrame, ThreadRow } from '../../../pkg/tideroot.js';
import { useQuery } from '../../state/queries.ts';
import { navigate, state, update } from '../../state/state.ts';
import { Filter } from '../../ui/controls.tsx';
import { is, kept, useKept, useKeptAbout } from '../../ui/kept.ts';
import { Status } from '../../ui/status.tsx';
import { type Column, countColumn } from '../../ui/table/columns.ts';
import { listRows } from '../../ui/table/rows.ts';
import { Table } from '../../ui/table/table.tsx';
import { Browser } from './browser.tsx';
import { inspect, select, useHeap, useHeapSummary } from './choice.ts';
import { retainedColumns } from './columns.tsx';
import { useListed } from './listed.ts';
import { ObjectName, objectText, Traits } from './names.tsx';
import { shortFrame } from './shorten.ts';

const NO_FRAME = 'Frame not recorded';

const nameFilter = kept('threads.filter', '', is.text);
/** Unless one is chosen, the first row is shown: the thread that ran out of memory, or the one that retains most. */
const chosenThread = kept('threads.row', null, is.nullable(is.index));
const unfoldedFrames = kept('threads.frames', null, is.nullable(is.list(is.index)));

export function showFirstThread(heap: number): void {
  nameFilter().value = '';
  chosenThread(heap).value = null;
  navigate({ tab: 'threads', object: null });
}

const THREAD_COLUMNS: Column<ThreadRow>[] = [
  {
    title: 'Thread',
    sort: 'name',
    value: (row) => row.name,
    render: ({ name, outOfMemory }) => (
      <span class="cell">
        <span>{name}</span> {outOfMemory && <span class="tag flag">OutOfMemoryError</span>}
      </span>
    ),
  },
];

const STACK_SUMMARY_COLUMNS: Column<ThreadRow>[] = [
  {
    title: 'In',
    value: (row) => row.place,
    render: ({ place }) => place && <span class="mono">{shortFrame(place)}</span>,
  },
  countColumn('Frames', 'depth', { width: 68 }),
];

export function ThreadsPanel() {
  const [heap, summary] = [useHeap(), useHeapSummary()];
  const [name, setName] = useKept(nameFilter);
  const [chosen, setChosen] = useKept(chosenThread, heap);
  const [source, first] = useListed('threads', { heap, name, brief: true });
  const index = chosen ?? first?.rows[0]?.thread;
  const asked = useQuery('threads', index === undefined ? null : { heap, thread: index });
  const thread = asked.answer?.rows[0];
  const firstObject = thread && (heaviestLocal(thread) ?? thread.object)?.id;
  const filter = (text: string) => {
    setName(text);
    setChosen(null);
    update({ object: null });
  };
  const stack = thread && <Stack key={thread.thread} thread={thread} shown={state.object ?? firstObject} />;
  // Under a timeline, the list shares its width with the stack.
  const hasRoom = !state.hasTimeline;
  const sizes = retainedColumns<ThreadRow>(summary, (row) => row.retainedBytes, 'retainedBytes');
  return (
    <Browser detail={stack ?? (index !== undefined && <Status of={asked} />)} firstObject={firstObject}>
      <Table
        label="Threads"
        columns={[
          ...THREAD_COLUMNS,
          ...(hasRoom && first?.rows.some(({ depth }) => depth > 0) ? STACK_SUMMARY_COLUMNS : []),
          ...sizes.map((column) => ({ ...column, hint: 'What only this thread keeps alive' })),
        ]}
        source={source}
        isSelected={(row) => row.thread === index}
        onSelect={(row, _, byKey) => {
          setChosen(row.thread);
          select({ object: null }, byKey);
        }}
        empty={`No thread has "${name}" in its name.`}
      >
        <Filter label="Filter threads" value={name} onChange={filter} />
      </Table>
    </Browser>
  );
}

/** The local that retains most, if that is more than the thread's own object does. */
function heaviestLocal({ frames, object }: ThreadRow): ObjectRow | undefined {
  const weight = (row?: ObjectRow | null) => row?.retainedBytes ?? row?.shallowBytes ?? -1;
  const locals = frames.flatMap(({ locals }) => locals.filter(({ shared }) => !shared));
  const [heaviest] = locals.sort((a, b) => weight(b) - weight(a));
  return weight(heaviest) > weight(object) ? heaviest : undefined;
}

/** A frame, one of its locals, or the thread's own object, which is in no frame. */
interface StackRow {
  place: number | null;
  frame?: ThreadFrame;
  object?: ObjectRow & { shared?: boolean };
}

const STACK_COLUMN: Column<StackRow> = {
  title: 'Frames and their locals',
  value: ({ frame, object }) => (object ? objectText(object) : (frame?.name ?? NO_FRAME)),
  render: ({ place, frame, object }) =>
    object ? (
      <span class="cell">
        <ObjectName object={object} short /> {place === null && <span class="tag">the thread</span>}
        {object.shared && (
          <span class="tag" title="Something outside this thread holds it too">
            shared
          </span>
        )}{' '}
        <Traits object={object} />
      </span>
    ) : (
      <span class="cell">
        <span class={frame?.own ? 'mono own-frame' : 'mono'}>{frame?.name ? shortFrame(frame.name) : NO_FRAME}</span>
        {frame && frame.localCount > frame.locals.length && (
          <span class="tag">
            {formatCount(frame.locals.length)} of {formatCount(frame.localCount)} locals
          </span>
        )}
      </span>
    ),
};

function Stack({ thread, shown }: { thread: ThreadRow; shown: string | undefined }) {
  const summary = useHeapSummary();
  const { frames, object, name, state: doing, outOfMemory } = thread;
  // It opens with the locals of the innermost frame of the program's own, and of the one that holds most.
  const heaviest = heaviestLocal(thread);
  const telling = [
    frames.findIndex(({ own }) => own),
    frames.findIndex(({ locals }) => locals.some((one) => one === heaviest)),
  ];
  const [chosen, setUnfolded] = useKeptAbout(unfoldedFrames, thread.thread, useHeap());
  const unfolded = chosen ?? telling.filter((place) => place >= 0);
  const rows: StackRow[] = [
    ...(object ? [{ place: null, object }] : []),
    ...frames.flatMap((frame, place) => [
      { place, frame },
      ...(unfolded.includes(place) ? frame.locals.map((object) => ({ place, object })) : []),
    ]),
  ];
  const toggle = ({ place, frame }: StackRow) => {
    if (place === null || !frame) return;
    setUnfolded(unfolded.includes(place) ? unfolded.filter((other) => other !== place) : [...unfolded, place]);
  };
  const bytesOf = ({ frame, object }: StackRow) => (frame ? frame.retainedBytes || null : object?.retainedBytes);
  return (
    <Table<StackRow>
      label="Stack"
      columns={[STACK_COLUMN, ...retainedColumns(summary, bytesOf)]}
      source={listRows(`${thread.thread} ${unfolded}`, rows)}
      scrollKey={String(thread.thread)}
      tree={{
        depth: ({ place, frame }) => (frame || place === null ? 0 : 1),
        isExpanded: ({ place, frame }) => (frame?.localCount ? unfolded.includes(place ?? -1) : undefined),
        toggle,
      }}
      isSelected={(row) => !!row.object && row.object.id === shown}
      onSelect={(row, _, byKey) => row.object && inspect(row.object.id, byKey)}
      onActivate={toggle}
      empty="The file has no stack or locals for this thread."
    >
      <h2>{name}</h2>
      <span class="muted">{[outOfMemory && 'threw OutOfMemoryError', doing].filter(Boolean).join(', ')}</span>
    </Table>
  );
}
