// Strings that are in the heap more than once.
import { formatBytes } from '../../../client/format.ts';
import type { DuplicateStringRow } from '../../../pkg/tideroot.js';
import { is, kept } from '../../ui/kept.ts';
import { bytesColumn, countColumn, textColumn } from '../../ui/table/columns.ts';
import { Table } from '../../ui/table/table.tsx';
import { Browser } from './browser.tsx';
import { useHeap } from './choice.ts';
import { SIZE_WIDTH } from './columns.tsx';
import { useChosenRow, useListed } from './listed.ts';

const chosenString = kept('strings.row', null, is.nullable(is.record({ copiesOf: is.name })));

export function StringsPanel() {
  const [source, first] = useListed('strings', { heap: useHeap() });
  const [select, choosing] = useChosenRow(chosenString, first?.rows[0]);
  const columns = [
    textColumn<DuplicateStringRow>('String', 'text', {
      sort: undefined,
      render: ({ text }) => (text.trim() ? <span class="mono">{text}</span> : <span class="muted">(blank)</span>),
    }),
    countColumn<DuplicateStringRow>('Copies', 'count', { width: SIZE_WIDTH }),
    bytesColumn<DuplicateStringRow>('Wasted', 'wastedBytes', {
      hint: 'What all copies but one retain',
      share: ({ wastedBytes }) => wastedBytes / (first?.wastedBytes || 1),
    }),
  ];
  return (
    <Browser members={select && { of: { select } }} note={first?.note}>
      <Table
        label="Duplicate strings"
        columns={columns}
        source={source}
        order={{ sort: 'wastedBytes', ascending: false }}
        empty="No string is in this heap twice."
        {...choosing}
      >
        <h2>Duplicate strings</h2>
        {!!first?.total && <span class="muted">waste {formatBytes(first.wastedBytes)}</span>}
      </Table>
    </Browser>
  );
}
