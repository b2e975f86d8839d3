// Totals by type, or their growth since another heap; then a type's objects.
import { formatBytes, formatCount, signed } from '../../../client/format.ts';
import type { HeapSummary, TypeChange, TypeRow } from '../../../pkg/tideroot.js';
import { kept, useKept } from '../../state/kept.ts';
import { state } from '../../state/state.ts';
import { Choice, Filter } from '../../ui/controls.tsx';
import { bytesColumn, type Column, countColumn } from '../../ui/table/columns.ts';
import { Table } from '../../ui/table/table.tsx';
import { Browser } from './browser.tsx';
import { chosenBase, select, useHeap, useHeapSummary } from './choice.ts';
import { byWeight, retainedColumns, SIZE_WIDTH, shallowColumn } from './columns.tsx';
import { History } from './history.tsx';
import { useListed } from './listed.ts';
import { TypeName } from './names.tsx';

const nameFilter = kept('');
const chosenView = kept<'all' | 'own' | 'growth' | null>(null);

const NAME_COLUMN: Column<TypeRow | TypeChange> = {
  title: 'Type',
  sort: 'name',
  value: (row) => row.name,
  render: ({ name, own }) => (
    <span class="cell">
      <TypeName name={name} own={own} />
    </span>
  ),
};

const totalsColumns = (heap: HeapSummary | undefined): Column<TypeRow>[] => [
  NAME_COLUMN,
  countColumn('Count', 'count', { width: SIZE_WIDTH }),
  shallowColumn('shallowBytes'),
  ...(heap?.nativeBytes ? [bytesColumn<TypeRow>('Native', 'nativeBytes', { width: SIZE_WIDTH })] : []),
  ...retainedColumns<TypeRow>(heap, (row) => row.retainedBytes, 'retainedBytes'),
];

const growthColumns = (heap: HeapSummary | undefined): Column<TypeChange>[] => [
  NAME_COLUMN,
  countColumn('Count', 'count', { width: 68 }),
  countColumn('Δ count', 'countDelta', { format: signed(formatCount), width: SIZE_WIDTH }),
  bytesColumn('Δ shallow', 'bytesDelta', { format: signed(formatBytes) }),
  ...(heap?.hasRetainedSizes
    ? [bytesColumn<TypeChange>('Δ retained', 'retainedDelta', { format: signed(formatBytes), width: 96 })]
    : []),
];

export function TypesPanel() {
  const [heap, summary, base] = [useHeap(), useHeapSummary(), chosenBase(state)];
  const [name, setName] = useKept(nameFilter);
  const [chosen, setView] = useKept(chosenView);
  // Dumps that were opened together are there to be compared; a heap of a recording, only when asked.
  const wantsGrowth = state.base !== null || !state.hasTimeline;
  const wanted = chosen ?? (wantsGrowth ? 'growth' : 'all');
  const view = wanted === 'growth' && base === null ? 'all' : wanted;
  const [totals, firstTotals] = useListed('types', { heap, name, own: view === 'own' });
  const [changes, firstChanges] = useListed('diffHeaps', { heap, base, name });
  const type = state.type ?? (view === 'growth' ? firstChanges : firstTotals)?.rows[0]?.name;

  const views: [typeof wanted, string][] = [
    ['all', 'All'],
    ['own', 'Own'],
  ];
  if (base !== null) views.push(['growth', 'Growth']);
  const shared = {
    isSelected: (row: { name: string }) => row.name === type,
    onSelect: (row: { name: string }, _: boolean, byKey: boolean) => select({ type: row.name, object: null }, byKey),
    empty: name ? `No type here has "${name}" in its name.` : view === 'growth' ? 'No type changed.' : 'No types.',
    children: (
      <>
        <Filter label="Filter types" value={name} onChange={setName} />
        <Choice<typeof wanted> label="Which types" options={views} value={view} onChange={setView} />
      </>
    ),
  };
  return (
    <Browser members={type === undefined ? undefined : { of: { type }, type }}>
      {view === 'growth' ? (
        <Table
          key="growth"
          label="Growth by type"
          columns={growthColumns(summary)}
          source={changes}
          order={{ sort: 'bytesDelta', ascending: false }}
          {...shared}
        />
      ) : (
        <Table
          key="totals"
          label="Types"
          columns={totalsColumns(summary)}
          source={totals}
          order={byWeight(summary)}
          {...shared}
        />
      )}
      {type !== undefined && <History type={type} of={{ type }} />}
    </Browser>
  );
}
