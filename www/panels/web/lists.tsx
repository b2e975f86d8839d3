// The columns of a page's lists.
import { formatDuration } from '../../../client/format.ts';
import type {
  ForcedLayouts,
  Interaction,
  LayoutShift,
  LongTask,
  PageListName,
  PageRow,
  Request,
  UserTiming,
} from '../../../pkg/tideroot.js';
import { formatMoment } from '../../state/files.ts';
import { state } from '../../state/state.ts';
import { bytesColumn, type Column, countColumn, durationColumn, textColumn } from '../../ui/table/columns.ts';
import type { Order } from '../../ui/table/rows.ts';

interface List {
  title: string;
  order: Order;
  /** Whether the Why of a row says more than its arguments do. */
  hasCause: boolean;
  columns(file: number): Column<PageRow>[];
}

const START_WIDTHS = { relative: 110, absolute: 190, wall: 246 };

const BY_START = { sort: 'startNs', ascending: true };
const worst = (sort: string) => ({ sort, ascending: false });

/** The core gives each list only rows of its own kind. */
function list<Row extends PageRow>(about: Omit<List, 'columns'>, columns: Column<Row>[]): List {
  const start = (file: number) =>
    durationColumn<PageRow>('Start', 'startNs', {
      width: START_WIDTHS[state.clock ?? 'relative'],
      render: (row) => formatMoment(row.startNs, file),
    });
  return { ...about, columns: (file) => [...(columns as Column<PageRow>[]), start(file)] };
}

const PHASES = [
  ['inputDelayNs', 'Input delay', 'Until the first handler ran: the main thread was busy with something else'],
  ['processingNs', 'Processing', 'While the handlers ran'],
  ['presentationNs', 'Presentation', 'From the last handler until the result was on the screen'],
] as const;

const sourceColumn = <Row extends { source: string }>(): Column<Row> => ({
  title: 'Source',
  sort: 'source',
  value: (row) => row.source,
  render: ({ source }) => (
    <span class="muted" title={source}>
      {source.replace(/^\w+:\/\/[^/]*\/(?=[^:])/, '')}
    </span>
  ),
});

function statusText({ status, failed, unfinished, cached }: Request): string {
  if (failed && (status ?? 0) < 400) return 'failed';
  return unfinished ? 'pending' : `${status ?? ''}${cached ? ' cached' : ''}`;
}

export const formatScore = (score: number) => (score === 0 ? '0' : score.toFixed(score < 0.001 ? 4 : 3));

export const LISTS: Record<PageListName, List> = {
  interactions: list<Interaction>({ title: 'Interactions', order: worst('durationNs'), hasCause: true }, [
    textColumn('Input', 'name'),
    durationColumn('Latency', 'durationNs', { hint: 'From the input until its result was on the screen' }),
    ...PHASES.map(([field, title, hint]) =>
      durationColumn<Interaction>(title, field, {
        width: 110,
        hint,
        share: (row) => row[field] / (row.durationNs || 1),
      }),
    ),
  ]),
  longTasks: list<LongTask>({ title: 'Long tasks', order: worst('durationNs'), hasCause: true }, [
    textColumn('Mostly in', 'name'),
    durationColumn('Duration', 'durationNs'),
    durationColumn('Blocking', 'blockingNs', { hint: 'What it took beyond 50 ms' }),
    durationColumn('CPU time', 'cpuNs', { hint: 'For the rest of it the thread waited, or the machine was busy' }),
    sourceColumn(),
  ]),
  forcedLayouts: list<ForcedLayouts>({ title: 'Forced layouts', order: worst('totalNs'), hasCause: false }, [
    textColumn('Forced by', 'name', { hint: 'One row for each caller and task' }),
    durationColumn('Total', 'totalNs'),
    countColumn('Layouts', 'layouts'),
    countColumn('Styles', 'styles', { hint: 'Recalculations of style' }),
    sourceColumn(),
  ]),
  layoutShifts: list<LayoutShift>({ title: 'Layout shifts', order: worst('score'), hasCause: false }, [
    {
      title: 'Shift',
      sort: 'followsInput',
      value: (row) => (row.followsInput ? 'After input, so not counted' : 'Unexpected'),
    },
    countColumn('Score', 'score', { format: formatScore }),
    countColumn('Elements', 'elements', { hint: 'That moved; the browser names five at most' }),
  ]),
  requests: list<Request>({ title: 'Requests', order: BY_START, hasCause: false }, [
    textColumn('Name', 'name', {
      render: (row) => (
        <span class={row.failed ? 'poor' : undefined} title={`${row.method} ${row.url}`}>
          {row.name} {row.blocksRendering && <span class="blocking">blocks rendering</span>}
        </span>
      ),
    }),
    durationColumn('Duration', 'durationNs', {
      render: (row) => `${row.unfinished ? '≥ ' : ''}${formatDuration(row.durationNs)}`,
    }),
    {
      title: 'Status',
      sort: 'status',
      width: 90,
      value: statusText,
      render: (row) => <span class={row.failed ? 'poor' : undefined}>{statusText(row)}</span>,
    },
    durationColumn('Waiting', 'waitingNs', { hint: 'Until the headers of the answer had come' }),
    bytesColumn('Size', 'bytes', { hint: 'As it was sent' }),
    textColumn('Type', 'type', { width: 90 }),
    textColumn('URL', 'url', { render: (row) => <span class="muted">{row.url}</span> }),
  ]),
  userTimings: list<UserTiming>({ title: 'User timings', order: BY_START, hasCause: false }, [
    textColumn('Name', 'name'),
    durationColumn('Duration', 'durationNs', {
      render: (row) => (row.durationNs ? formatDuration(row.durationNs) : 'mark'),
    }),
    textColumn('Track', 'track'),
  ]),
};
