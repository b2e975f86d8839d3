// The roots of a heap, by kind and by the range that holds them.
import { useState } from 'preact/hooks';
import { formatBytes, formatCount } from '../../../client/format.ts';
import type { RootKind, RootRow } from '../../../pkg/tideroot.js';
import { update } from '../../state/state.ts';
import { Filter } from '../../ui/controls.tsx';
import { is, kept, useKept } from '../../ui/kept.ts';
import { type Column, countColumn, textColumn } from '../../ui/table/columns.ts';
import { Table } from '../../ui/table/table.tsx';
import { Browser } from './browser.tsx';
import { useHeap, useHeapSummary } from './choice.ts';
import { retainedColumns } from './columns.tsx';
import { useChosenRow, useListed } from './listed.ts';
import { ROOT_KINDS } from './names.tsx';
import { Span } from './object/origins.tsx';

const chosenRoot = kept('roots.row', null, is.nullable(is.record({ root: is.index })));
const nameFilter = kept('roots.filter', '', is.text);
const chosenKind = kept('roots.kind', undefined, is.optional(is.keyOf(ROOT_KINDS)));

/** As many rows as a table keeps. */
const MOST_REMEMBERED = 4000;

const COLUMNS: Column<RootRow>[] = [
  textColumn('Root', 'label'),
  { title: 'Kind', sort: 'kind', width: 96, value: (row) => ROOT_KINDS[row.kind] },
  countColumn('Entries', 'count', { width: 72 }),
];

export function RootsPanel() {
  const [heap, summary] = [useHeap(), useHeapSummary()];
  const [name, setName] = useKept(nameFilter, heap);
  const [kind, setKind] = useKept(chosenKind, heap);
  const [listed, first] = useListed('roots', { heap, name, kind });
  const [select, choosing] = useChosenRow(chosenRoot, first?.rows[0]);
  // A link has only the root's number, so its range comes from the rows as they are fetched.
  const [ranged, setRanged] = useState<RootRow[]>([]);
  const fetch: typeof listed.fetch = async (page, control) => {
    const answer = await listed.fetch(page, control);
    setRanged((earlier) => [...answer.rows.filter(({ span }) => span), ...earlier].slice(0, MOST_REMEMBERED));
    return answer;
  };
  const root = ranged.find(choosing.isSelected);
  const narrow = <T,>(set: (value: T) => void, value: T) => {
    set(value);
    chosenRoot(heap).value = null;
    update({ object: null });
  };
  return (
    <Browser members={select && { of: { select } }}>
      <Table
        label="Roots"
        columns={[...COLUMNS, ...retainedColumns<RootRow>(summary, (row) => row.retainedBytes, 'retainedBytes')]}
        source={{ ...listed, fetch }}
        order={{ sort: summary?.hasRetainedSizes ? 'retainedBytes' : 'count', ascending: false }}
        empty={first?.kinds.length ? 'No root matches.' : 'No roots were recorded for this heap.'}
        {...choosing}
      >
        <Filter label="Filter roots" value={name} onChange={(name) => narrow(setName, name)} />
        <select
          class="root-kinds"
          aria-label="Kind of root"
          value={kind ?? ''}
          onChange={({ currentTarget }) => narrow(setKind, (currentTarget.value as RootKind) || undefined)}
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
