// A heap's types, while its retained sizes and chains are still being worked out.
import { cancelled } from '../../../client/commands.ts';
import type { TypeRow } from '../../../pkg/tideroot.js';
import { snapshot, update } from '../../state/state.ts';
import { Filter } from '../../ui/controls.tsx';
import { useKept } from '../../ui/kept.ts';
import type { RowSource } from '../../ui/table/rows.ts';
import { Table } from '../../ui/table/table.tsx';
import { byWeight } from './columns.tsx';
import { NAME_COLUMN, totalsColumns } from './types.tsx';
import { chosenView, nameFilter } from './types-view.ts';

export function EarlyTypes({ file }: { file: string }) {
  const [name, setName] = useKept(nameFilter);
  const [, setView] = useKept(chosenView);
  const source: RowSource<TypeRow> = {
    key: JSON.stringify([file, name]),
    fetch: (page, control) =>
      snapshot().trace?.preview('types', { name, ...page }, control) ?? Promise.reject(cancelled()),
  };
  // Whoever has begun to work in this table goes on there, and is not taken to the verdict.
  const stay = (type: string | null) => {
    setView('all');
    update({ tab: 'types', type });
  };
  return (
    <div class="pane heap">
      <Table<TypeRow>
        label="Types"
        columns={[NAME_COLUMN, ...totalsColumns(undefined)]}
        source={source}
        order={byWeight(undefined)}
        onSelect={(row) => stay(row.name)}
        empty={name ? `Nothing here has "${name}" in its name.` : 'No types.'}
      >
        <Filter
          label="Filter types"
          value={name}
          onChange={(text) => {
            setName(text);
            stay(null);
          }}
        />
        <span class="muted">Types of {file}. Retained sizes and leaks follow.</span>
      </Table>
    </div>
  );
}
