// Weight by function, or its change, beside a closer look at the chosen one.
import { percentOf } from '../../../../client/format.ts';
import type { FunctionRow, Unit } from '../../../../pkg/tideroot.js';
import { queryRows, useQuery } from '../../../state/queries.ts';
import { Filter } from '../../../ui/controls.tsx';
import { MenuButton } from '../../../ui/menu.tsx';
import { Split } from '../../../ui/split.tsx';
import { useOrder } from '../../../ui/table/choices.ts';
import type { Column } from '../../../ui/table/columns.ts';
import { Table } from '../../../ui/table/table.tsx';
import { changeText } from '../comparing.tsx';
import { exportItems } from '../flame/exporting.ts';
import { changeColumn, functionColumns, shareColumn, weightColumn } from './columns.tsx';
import { FunctionDetails } from './details.tsx';
import { NoSamples, SampleScope } from './measures.tsx';
import { functionItems } from './steps.tsx';
import { choices, choose, type SampleProps } from './view.ts';

const own = (row: FunctionRow) => row.self;
const total = (row: FunctionRow) => row.cumulative;
const ownBefore = (row: FunctionRow) => row.self - (row.selfDelta ?? 0);

const weightColumns = (unit: Unit, sum: number | undefined): Column<FunctionRow>[] => [
  weightColumn(unit, 'Self', own, { sort: 'self', hint: 'Where it is the innermost frame' }),
  shareColumn('Self %', own, sum),
  weightColumn(unit, 'Total', total, { sort: 'cumulative', hint: 'With all that it calls. Recursion counts once' }),
  shareColumn('Total %', total, sum),
];

const changeColumns = (unit: Unit): Column<FunctionRow>[] => [
  weightColumn(unit, 'Self before', ownBefore, { width: 88 }),
  weightColumn(unit, 'Self after', own, { sort: 'self' }),
  changeColumn(unit, 'Δ self', (row) => row.selfDelta ?? 0, 'selfDelta'),
  {
    ...shareColumn<FunctionRow>('Change', own, 1),
    value: (row) => (ownBefore(row) ? percentOf((row.selfDelta ?? 0) / Math.abs(ownBefore(row))) : null),
    render: (row) => changeText(ownBefore(row), row.self),
    share: undefined,
    width: 84,
  },
  changeColumn(unit, 'Δ total', (row) => row.cumulativeDelta ?? 0, 'cumulativeDelta'),
];

export function FunctionsPanel({ measure, view }: SampleProps) {
  const { filter, key } = choices();
  const label = view.base ? 'Comparison' : 'Functions';
  const columnsOf = (unit: Unit, sum?: number) => [
    ...functionColumns('Function'),
    ...(view.base ? changeColumns(unit) : weightColumns(unit, sum)),
  ];
  const [order] = useOrder(label, columnsOf(measure.unit));
  const options = { ...view, filter };
  const { answer } = useQuery('top', { ...options, ...order, limit: 1 });
  // The details are of the chosen function while the table has it, else of the first.
  const chosen = useQuery('top', key === undefined ? null : { ...options, key }).answer?.rows[0];
  const shown = chosen ?? answer?.rows[0];
  const unit = answer?.unit ?? measure.unit;
  return (
    <Split name="functions" direction="row" share={0.6}>
      <Table
        label={label}
        columns={columnsOf(unit, answer?.sum)}
        source={queryRows('top', options)}
        order={{ sort: view.base ? 'selfDelta' : 'self', ascending: false }}
        isSelected={(row) => row.key === shown?.key}
        onSelect={(row) => choose({ key: row.key })}
        onActivate={(row) => choose({ key: row.key, detail: 'lines' })}
        menuOf={functionItems}
        empty={filter ? 'No function here has that text in its name.' : <NoSamples measure={measure} />}
      >
        <SampleScope measure={measure} />
        <Filter
          label="Filter by name"
          value={filter ?? ''}
          onChange={(filter) => choose({ filter: filter || undefined })}
        />
        <MenuButton label="Export" items={exportItems({ samples: view })} />
      </Table>
      {shown ? <FunctionDetails view={view} unit={unit} row={shown} /> : null}
    </Split>
  );
}
