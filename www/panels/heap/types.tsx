// Totals by type, package or class loader, or their growth since another heap; then a row's objects.
import { useLayoutEffect, useRef } from 'preact/hooks';
import { formatBytes, formatCount, signed } from '../../../client/format.ts';
import type { GroupBy, HeapSummary, TypeChange, TypeRow } from '../../../pkg/tideroot.js';
import { state, update } from '../../state/state.ts';
import { Chip, Choice, Filter } from '../../ui/controls.tsx';
import { useKept } from '../../ui/kept.ts';
import { bytesColumn, type Column, countColumn } from '../../ui/table/columns.ts';
import { Table } from '../../ui/table/table.tsx';
import { useSize } from '../../ui/use-size.ts';
import { Browser } from './browser.tsx';
import { chosenBase, select, useHeap, useHeapSummary } from './choice.ts';
import { byWeight, retainedColumns, SIZE_WIDTH, shallowColumn } from './columns.tsx';
import { HeldMenu, useHeld } from './held.tsx';
import { TypeHistory } from './history.tsx';
import { useListed } from './listed.ts';
import { TypeName } from './names.tsx';
import { chosenGroup, chosenView, nameFilter, type TypeGroup, type TypesView } from './types-view.ts';

/** In a list narrower than this, all five columns of growth would leave no room for the names. */
const NARROW = 580;

const GROUP_TITLES: Record<GroupBy, string> = { type: 'Type', package: 'Package', loader: 'Class loader' };

export const NAME_COLUMN: Column<TypeRow | TypeChange> = {
  title: 'Type',
  sort: 'name',
  value: (row) => row.name,
  render: ({ name, own }) => (
    <span class="cell">
      <TypeName name={name} own={own} />
    </span>
  ),
};

const groupColumns = (by: GroupBy, onOpen: (row: TypeRow) => void): Column<TypeRow>[] => [
  {
    ...NAME_COLUMN,
    title: GROUP_TITLES[by],
    ...(by === 'package' && {
      render: ({ name, own }) => <span class={own ? 'type-name own' : undefined}>{name}</span>,
    }),
  },
  {
    title: 'Types',
    sort: 'types',
    width: 60,
    format: formatCount,
    value: (row) => row.types ?? null,
    render: (row) => (
      <button
        type="button"
        class="link"
        tabIndex={-1}
        title="List them (Enter)"
        onClick={(event) => {
          event.stopPropagation();
          onOpen(row);
        }}
      >
        {formatCount(row.types ?? 0)}
      </button>
    ),
  },
];

export const totalsColumns = (heap: HeapSummary | undefined): Column<TypeRow>[] => [
  countColumn('Count', 'count', { width: SIZE_WIDTH }),
  shallowColumn('shallowBytes'),
  ...(heap?.nativeBytes ? [bytesColumn<TypeRow>('Native', 'nativeBytes', { width: SIZE_WIDTH })] : []),
  ...retainedColumns<TypeRow>(heap, (row) => row.retainedBytes, 'retainedBytes'),
];

const growthColumns = (heap: HeapSummary | undefined, isNarrow: boolean): Column<TypeChange>[] => [
  NAME_COLUMN,
  ...(isNarrow ? [] : [countColumn<TypeChange>('Count', 'count', { width: 68 })]),
  countColumn('Δ count', 'countDelta', { format: signed(formatCount), width: SIZE_WIDTH }),
  bytesColumn('Δ shallow', 'bytesDelta', { format: signed(formatBytes) }),
  ...(heap?.hasRetainedSizes && !isNarrow
    ? [bytesColumn<TypeChange>('Δ retained', 'retainedDelta', { format: signed(formatBytes), width: 96 })]
    : []),
];

const within = (group: TypeGroup | undefined) => ({
  package: group?.by === 'package' ? group.key : undefined,
  loader: group?.by === 'loader' ? group.key : undefined,
});

const matches = (name: string, part: string) => name.toLowerCase().includes(part.toLowerCase());

export function TypesPanel() {
  const [heap, summary, base] = [useHeap(), useHeapSummary(), chosenBase(state)];
  const [name, setName] = useKept(nameFilter);
  const [chosen, setView] = useKept(chosenView);
  const [grouping, setGrouping] = useKept(chosenGroup, heap);
  const chosenHeld = useHeld();
  const list = useRef<HTMLDivElement>(null);
  const isNarrow = useSize(list).width < NARROW;
  // Dumps that were opened together are there to be compared; a heap of a recording, only when asked.
  const wantsGrowth = state.base !== null || !state.hasTimeline;
  const wanted = chosen ?? (wantsGrowth ? 'growth' : 'all');
  const view = wanted === 'growth' && base === null ? 'all' : wanted;
  const { by, group }: typeof grouping = view === 'growth' ? { by: 'type' } : grouping;
  const held = view === 'growth' ? undefined : chosenHeld;
  const narrowed = { held, ...within(by === 'type' ? group : undefined) };
  const [totals, firstTotals] = useListed('types', { heap, name, by, own: view === 'own', ...narrowed });
  const [changes, firstChanges] = useListed('diffHeaps', { heap, base, name });
  const first = (view === 'growth' ? firstChanges : firstTotals)?.rows[0];
  const groupOf = ({ key, name }: { key?: string | null; name: string }) =>
    by !== 'type' && typeof key === 'string' ? { by, key, name } : undefined;
  const type = by === 'type' ? (state.type ?? (first && 'key' in first ? undefined : first?.name)) : undefined;
  const shownGroup = group ?? (first && groupOf(first));

  // A type that another tab asks for must be in the list.
  useLayoutEffect(() => {
    if (state.type === null) return;
    if (!matches(state.type, name)) setName('');
    if (by !== 'type') setGrouping({ by: 'type' });
  }, [state.type]);
  const forget = () => update({ type: null, object: null });
  const regroup = (next: typeof grouping) => {
    forget();
    setGrouping(next);
    if (next.by !== by) setName('');
  };
  const filter = (text: string) => {
    if (by !== 'type') regroup({ by, group: group && matches(group.name, text) ? group : undefined });
    else if (state.type === null || !matches(state.type, text)) forget();
    setName(text);
  };
  const changeView = (next: TypesView) => {
    if (next === 'own') regroup({ by, group: by === 'type' ? group : undefined });
    setView(next);
  };
  const open = (row: TypeRow) => regroup({ by: 'type', group: groupOf(row) });

  const views: [TypesView, string][] = [
    ['all', 'All'],
    ['own', 'Own'],
  ];
  if (base !== null) views.push(['growth', 'Growth']);
  const shared = {
    isSelected: (row: TypeRow | TypeChange) => row.name === (type ?? shownGroup?.name),
    onSelect(row: TypeRow | TypeChange, _: boolean, byKey: boolean) {
      if (by === 'type') select({ type: row.name, object: null }, byKey);
      else regroup({ by, group: groupOf(row) });
    },
    empty: name ? `Nothing here has "${name}" in its name.` : view === 'growth' ? 'No type changed.' : 'No types.',
    children: (
      <>
        <Filter label="Filter types" value={name} onChange={filter} />
        <Choice label="Which types" options={views} value={view} onChange={changeView} />
        {view !== 'growth' && <GroupMenu by={by} onChange={(by) => regroup({ by })} />}
        {view !== 'growth' && <HeldMenu />}
      </>
    ),
  };
  const hasMembers = type !== undefined || (by !== 'type' && shownGroup);
  const controls = by === 'type' && group && (
    <Chip text={`in ${group.name}`} action="Back to the groups" onRemove={() => regroup({ by: group.by, group })} />
  );
  return (
    <Browser members={hasMembers ? { of: { type, held, ...within(shownGroup) }, type } : undefined}>
      <div class="pane" ref={list}>
        {controls && <div class="toolbar">{controls}</div>}
        {view === 'growth' ? (
          <Table<TypeChange>
            key="growth"
            label="Growth by type"
            columns={growthColumns(summary, isNarrow)}
            source={changes}
            order={{ sort: 'bytesDelta', ascending: false }}
            {...shared}
          />
        ) : (
          <Table<TypeRow>
            key={by}
            label={by === 'type' ? 'Types' : `Types by ${by}`}
            columns={[...(by === 'type' ? [NAME_COLUMN] : groupColumns(by, open)), ...totalsColumns(summary)]}
            source={totals}
            order={byWeight(summary)}
            onActivate={by === 'type' ? undefined : open}
            {...shared}
          />
        )}
        {type !== undefined && <TypeHistory type={type} />}
      </div>
    </Browser>
  );
}

function GroupMenu({ by, onChange }: { by: GroupBy; onChange(by: GroupBy): void }) {
  const ways: GroupBy[] = useHeapSummary()?.hasLoaders ? ['type', 'package', 'loader'] : ['type', 'package'];
  return (
    <select
      class="menu"
      aria-label="Group by"
      value={by}
      onChange={({ currentTarget }) => onChange(ways[currentTarget.selectedIndex] ?? 'type')}
    >
      {ways.map((way) => (
        <option key={way} value={way}>
          By {way}
        </option>
      ))}
    </select>
  );
}
