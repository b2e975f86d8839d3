// The roots of a heap, by kind and by the range that holds them.
import { formatBytes, formatCount } from '../../../client/format.ts';
import type { RootKind, RootRow } from '../../../pkg/tideroot.js';
import { kept, useKept } from '../../state/kept.ts';
import { update } from '../../state/state.ts';
import { Filter } from '../../ui/controls.tsx';
import { type Column, countColumn, textColumn } from '../../ui/table/columns.ts';
import { Table } from '../../ui/table/table.tsx';
import { Browser } from './browser.tsx';
import { useHeap, useHeapSummary } from './choice.ts';
import { retainedColumns } from './columns.tsx';
import { useChosenRow, useListed } from './listed.ts';
import { ROOT_KINDS } from './names.tsx';
import { Span } from './object/origins.tsx';

const chosenRoot = kept<RootRow | null>(null);
const rootFilter = kept<{ name: string; kind?: RootKind }>({ name: '' });

const COLUMNS: Column<RootRow>[] = [
  textColumn('Root', 'label'),
  { title: 'Kind', sort: 'kind', width: 96, value: (row) => ROOT_KINDS[row.kind] },
  countColumn('Entries', 'count', { width: 72 }),
];

export function RootsPanel() {
  const [heap, summary] = [useHeap(), useHeapSummary()];
  const [filter, setFilter] = useKept(rootFilter, heap);
  const [source, first] = useListed('roots', { heap, ...filter });
  const [root, choosing] = useChosenRow(chosenRoot, first?.rows[0]);
  const narrow = (changes: Partial<typeof filter>) => {
    setFilter({ ...filter, ...changes });
    chosenRoot(heap).value = null;
    update({ object: null });
  };
  return (
    <Browser members={root && { of: { select: root.select } }}>
      <Table
        label="Roots"
        columns={[...COLUMNS, ...retainedColumns<RootRow>(summary, (row) => row.retainedBytes, 'retainedBytes')]}
        source={source}
        order={{ sort: summary?.hasRetainedSizes ? 'retainedBytes' : 'count', ascending: false }}
        empty={first?.kinds.length ? 'No root matches.' : 'No roots were recorded for this heap.'}
        {...choosing}
      >
        <Filter label="Filter roots" value={filter.name} onChange={(name) => narrow({ name })} />
        <select
          class="root-kinds"
          aria-label="Kind of root"
          value={filter.kind ?? ''}
          onChange={({ currentTarget }) => narrow({ kind: (currentTarget.value as RootKind) || undefined })}
        >
          <option value="">All kinds</option>
          {first?.kinds.map(({ kind, roots, retainedBytes }) => (
            <option key={kind} value={kind}>
              {ROOT_KINDS[kind]} ({formatCount(roots)}){retainedBytes !== null && ` · ${formatBytes(retainedBytes)}`}
            </option>
          ))}
        </select>
      </Table>
      {root?.span && (
        <p class="list-footer">
          <Span span={root.span} label={root.label} />
        </p>
      )}
    </Browser>
  );
}
