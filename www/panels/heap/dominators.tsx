// The dominator tree: each object under the one that alone keeps it alive.
import type { ComponentChildren } from 'preact';
import type { ObjectRow } from '../../../pkg/tideroot.js';
import { useQuery } from '../../state/queries.ts';
import { navigate, openTrace, state } from '../../state/state.ts';
import { Chip, Choice } from '../../ui/controls.tsx';
import { useKept } from '../../ui/kept.ts';
import { Status } from '../../ui/status.tsx';
import { type Column, countColumn } from '../../ui/table/columns.ts';
import type { RowSource } from '../../ui/table/rows.ts';
import { Table } from '../../ui/table/table.tsx';
import { toastFailure } from '../../ui/toast.tsx';
import { Browser } from './browser.tsx';
import { inspect, useHeap, useHeapSummary } from './choice.ts';
import { objectColumn, retainedColumns, SIZE_WIDTH, shallowColumn } from './columns.tsx';
import { chosenView, keepRuns, openedRuns } from './dominators-view.ts';
import { Icicle } from './icicle.tsx';
import { ObjectName, objectText, Traits } from './names.tsx';
import { fold, isUnfolded, type Run, rowCount, runsOfPage, type Spot, unfold } from './unfolding.ts';

type TreeRow = ObjectRow & Spot;

const OBJECT_COLUMN: Column<TreeRow> = {
  ...objectColumn(),
  sort: undefined,
  render: (row) => (
    <span class="cell">
      {row.via && <span class="via">{row.via}</span>} <ObjectName object={row} short /> <Traits object={row} />
    </span>
  ),
};

function treeRows(heap: number, runs: Run[]): RowSource<TreeRow> {
  return {
    key: JSON.stringify([heap, runs]),
    async fetch({ offset, limit }, control) {
      const rows: TreeRow[] = [];
      for (const { parent, depth, first, count } of runsOfPage(runs, offset, limit)) {
        const page = await openTrace().query(
          'dominators',
          { heap, object: parent, offset: first, limit: count },
          control,
        );
        rows.push(...page.rows.map((row, place) => ({ ...row, parent, depth, index: first + place })));
      }
      return { total: rowCount(runs), rows };
    },
  };
}

export function DominatorsPanel() {
  const heap = useHeap();
  const [view, setView] = useKept(chosenView);
  const parent = state.retainer;
  const runs = openedRuns(heap, parent);
  const asked = useQuery('dominators', { heap, object: parent, limit: 1 });
  const first = asked.answer?.rows[0]?.id;
  const controls = (
    <Choice
      label="How to show the tree"
      options={[
        ['table', 'Table'],
        ['picture', 'Picture'],
      ]}
      value={view}
      onChange={setView}
    />
  );
  const topRuns = asked.answer && !asked.pending && [{ parent, depth: 0, first: 0, count: asked.answer.total }];
  return (
    <Browser firstObject={first}>
      <Status of={asked} />
      {view === 'picture' ? (
        <Icicle>{controls}</Icicle>
      ) : (
        topRuns && (
          <TreeTable top={parent} runs={runs ?? topRuns} first={first}>
            {controls}
          </TreeTable>
        )
      )}
    </Browser>
  );
}

interface TreeTableProps {
  top: string | null;
  runs: Run[];
  first: string | undefined;
  children: ComponentChildren;
}

function TreeTable({ top, runs, first, children }: TreeTableProps) {
  const [heap, summary] = [useHeap(), useHeapSummary()];
  const shown = state.object ?? first;
  const retainer = useQuery('object', top === null ? null : { heap, object: top }).answer?.object;
  async function toggle(row: TreeRow): Promise<void> {
    if (isUnfolded(runs, row.id)) return keepRuns(heap, top, fold(runs, row.id));
    try {
      const { total } = await openTrace().query('dominators', { heap, object: row.id, limit: 1 });
      keepRuns(heap, top, unfold(openedRuns(heap, top) ?? runs, row, row.id, total));
    } catch (thrown) {
      toastFailure(thrown);
    }
  }
  const columns = [
    OBJECT_COLUMN,
    countColumn<TreeRow>('Objects', 'dominated', {
      sort: undefined,
      width: SIZE_WIDTH,
      hint: 'How many others it retains',
    }),
    shallowColumn<TreeRow>(),
    ...retainedColumns<TreeRow>(summary, (row) => row.retainedBytes),
  ];
  return (
    <Table
      label="Dominators"
      columns={columns}
      source={treeRows(heap, runs)}
      scrollKey={`${heap} ${top}`}
      tree={{
        depth: (row) => row.depth,
        isExpanded: (row) => (row.dominated ? isUnfolded(runs, row.id) : undefined),
        toggle,
      }}
      isSelected={(row) => row.id === shown}
      onSelect={(row, _, byKey) => inspect(row.id, byKey)}
      onActivate={(row) => row.dominated && toggle(row)}
      empty="No object is reached from a root."
    >
      {children}
      {retainer && (
        <Chip
          text={`retained by ${objectText(retainer)}`}
          action="Show the whole heap"
          onRemove={() => navigate({ retainer: null })}
        />
      )}
    </Table>
  );
}
