// The reference tables of native code, from logs and from a heap's roots.
import { formatCount } from '../../../client/format.ts';
import type { ReferenceGroupRow, ReferenceTableRow, ReferenceTypeRow } from '../../../pkg/tideroot.js';
import { useQuery } from '../../state/queries.ts';
import { update } from '../../state/state.ts';
import { Choice } from '../../ui/controls.tsx';
import { is, kept, useKept } from '../../ui/kept.ts';
import { Split } from '../../ui/split.tsx';
import { Status } from '../../ui/status.tsx';
import { type Column, countColumn } from '../../ui/table/columns.ts';
import { listRows } from '../../ui/table/rows.ts';
import { Table } from '../../ui/table/table.tsx';
import { Browser } from './browser.tsx';
import { useHeap } from './choice.ts';
import { useChosenRow } from './listed.ts';
import { TypeName } from './names.tsx';

const chosenTable = kept('references.table', null, is.nullable(is.index));
const chosenRow = kept('references.row', null, is.nullable(is.record({ referenceRow: is.tuple(is.index, is.index) })));
const grouping = kept('references.view', 'rows', is.oneOf('rows', 'types'));

const GROUPINGS: ['rows' | 'types', string][] = [
  ['rows', 'Ranked'],
  ['types', 'Totals per type'],
];
const NEWEST_COLUMNS: Column<string>[] = [
  { title: 'Entry', value: String, render: (entry) => <span class="mono">{entry}</span> },
];

const entriesText = (count: number) => `${formatCount(count)} ${count === 1 ? 'entry' : 'entries'}`;
const tableName = ({ kind, label, entries }: ReferenceTableRow) =>
  `${kind.replace(/^./, (first) => first.toUpperCase())}${label ? ` · ${label}` : ''} · ${entriesText(entries)}`;

const columnsOf = (
  table: ReferenceTableRow,
): Column<Pick<ReferenceTypeRow, 'type' | 'count' | 'unique'> & { elements?: number }>[] => [
  {
    title: 'Type',
    value: ({ type, elements }) => (elements ? `${type} (${elements} elements)` : type),
    render: ({ type, elements }) => (
      <span class="cell">
        <TypeName name={type} /> {!!elements && <span class="preview">length {formatCount(elements)}</span>}
      </span>
    ),
  },
  countColumn('Entries', 'count', { sort: undefined, share: (row) => row.count / table.entries }),
  countColumn('Objects', 'unique', { sort: undefined, hint: 'How many different objects these entries are' }),
];

export function ReferencesPanel() {
  const heap = useHeap();
  const asked = useQuery('references', heap >= 0 ? { heap } : {});
  const tables = asked.answer?.tables ?? [];
  const [chosen, setChosen] = useKept(chosenTable, heap);
  const [view, setView] = useKept(grouping);
  const overflowed = tables.findIndex(({ overflowedAt }) => overflowedAt !== null);
  const mostEntries = tables.reduce((most, { entries }) => Math.max(most, entries), 0);
  const worst = overflowed >= 0 ? overflowed : tables.findIndex(({ entries }) => entries === mostEntries);
  const index = chosen !== null && chosen < tables.length ? chosen : worst;
  const table = tables[index];
  const [, choosing] = useChosenRow(chosenRow, table?.rows[0]);
  const row = table?.rows.find(choosing.isSelected);
  if (!table) return <Status of={asked} />;

  const choose = (index: number) => {
    setChosen(index);
    chosenRow(heap).value = null;
    update({ object: null });
  };
  const controls = (
    <>
      {tables.length > 1 ? (
        <select aria-label="Table" value={index} onChange={(event) => choose(Number(event.currentTarget.value))}>
          {tables.map((other, index) => (
            <option key={index} value={index}>
              {tableName(other)}
            </option>
          ))}
        </select>
      ) : (
        <h2>{tableName(table)}</h2>
      )}
      <Choice label="Grouping" options={GROUPINGS} value={view} onChange={setView} />
    </>
  );
  const key = `${heap} ${index}`;
  const isLogged = !table.rows[0]?.select;
  const empty = table.entries > 0 ? 'None of its entries is listed.' : 'This table is empty.';
  const shared = { columns: columnsOf(table), empty, children: controls };
  const openType = ({ type }: ReferenceTypeRow) => {
    const largest = table.rows.find((row) => row.type === type);
    if (largest) choosing.onSelect(largest, true, false);
    setView('rows');
  };
  const list =
    view === 'types' ? (
      <Table key={view} label="Totals per type" source={listRows(key, table.types)} onActivate={openType} {...shared} />
    ) : (
      <Table<ReferenceGroupRow>
        key={view}
        label="References"
        source={listRows(key, table.rows)}
        {...shared}
        {...(!isLogged && choosing)}
      />
    );
  const members = view === 'rows' && row?.select ? { of: { select: row.select }, type: row.type } : undefined;
  return (
    <div class="pane heap">
      <Verdict table={table} />
      {isLogged ? (
        <Split name="references" direction="row" share={0.56}>
          {list}
          {table.newest.length > 0 && (
            <Table label="Newest entries" columns={NEWEST_COLUMNS} source={listRows(key, table.newest)}>
              <h2>Newest entries</h2>
            </Table>
          )}
        </Split>
      ) : (
        <Browser members={members}>{list}</Browser>
      )}
    </div>
  );
}

function Verdict({ table: { verdict, overflowedAt, unlisted } }: { table: ReferenceTableRow }) {
  if (!verdict && overflowedAt === null && unlisted === 0) return null;
  return (
    <p class="verdict" role="note" aria-label="Verdict">
      {overflowedAt !== null && <span class="tag flag">overflowed at {formatCount(overflowedAt)}</span>} {verdict}{' '}
      {unlisted > 0 && <span class="muted">Not listed: {entriesText(unlisted)}, cleared or cut from the log.</span>}
    </p>
  );
}
