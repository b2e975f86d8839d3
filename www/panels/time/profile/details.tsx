// One function: who calls it, what it calls, and its lines.
import type { ComponentChildren } from 'preact';
import { useRef } from 'preact/hooks';
import type { FunctionRow, LineRow, ProfileView, Unit } from '../../../../pkg/tideroot.js';
import { queryRows, useQuery } from '../../../state/queries.ts';
import { Choice } from '../../../ui/controls.tsx';
import { MenuButton } from '../../../ui/menu.tsx';
import { Split } from '../../../ui/split.tsx';
import type { Column } from '../../../ui/table/columns.ts';
import { Table } from '../../../ui/table/table.tsx';
import { useSize } from '../../../ui/use-size.ts';
import { changeColumn, FunctionName, functionColumns, shareColumn, weightColumn } from './columns.tsx';
import { SourceText } from './source.tsx';
import { functionItems } from './steps.tsx';
import { choices, choose, type Detail } from './view.ts';

/** From this height on, callers and callees are shown together. */
const TALL = 380;

/** Lines of source to either side of a function's first. */
const SOURCE_CONTEXT = 60;

const RELATIONS = {
  callers: { title: 'Caller', empty: 'Nothing calls it.', hint: 'Its weight under this caller' },
  callees: { title: 'Callee', empty: 'It calls nothing here.', hint: "This callee's weight under it" },
};

interface Props {
  view: ProfileView;
  unit: Unit;
  row: FunctionRow;
}

type Part = Props & { children: ComponentChildren };

/** A row's weight, and its part of the function's or, in a comparison, its change. */
const weightColumns = <Row extends FunctionRow | LineRow>({ view, unit, row }: Props, hint: string): Column<Row>[] => [
  weightColumn(unit, 'Total', (part) => part.cumulative, { sort: 'cumulative', hint }),
  view.base
    ? changeColumn(unit, 'Δ total', (part) => part.cumulativeDelta ?? 0, 'cumulativeDelta')
    : shareColumn('Share', (part) => part.cumulative, row.cumulative),
];

function Calls({ relation, children, ...props }: Part & { relation: keyof typeof RELATIONS }) {
  const { view, row } = props;
  const { title, empty, hint } = RELATIONS[relation];
  return (
    <Table
      label={`${title}s`}
      columns={[...functionColumns(title), ...weightColumns<FunctionRow>(props, hint)]}
      source={queryRows('calls', { ...view, key: row.key, relation })}
      order={{ sort: view.base ? 'cumulativeDelta' : 'cumulative', ascending: false }}
      onActivate={({ key }) => choose({ key, filter: undefined })}
      menuOf={functionItems}
      empty={empty}
    >
      {children}
    </Table>
  );
}

function SourceLines({ children, ...props }: Part) {
  const { view, unit, row } = props;
  const columns: Column<LineRow>[] = [
    { title: 'Line', sort: 'line', value: (line) => line.line ?? 'not recorded' },
    weightColumn(unit, 'Self', (line) => line.self, { sort: 'self' }),
    ...weightColumns<LineRow>(props, 'With what is called from this line').map((column) =>
      column.sort === 'cumulativeDelta' ? { ...column, sort: undefined } : column,
    ),
  ];
  return (
    <Table
      label="Lines"
      columns={columns}
      source={queryRows('lines', { ...view, key: row.key })}
      order={{ sort: 'cumulative', ascending: false }}
    >
      {children}
    </Table>
  );
}

export function FunctionDetails(props: Props) {
  const { row } = props;
  const frame = useRef<HTMLDivElement>(null);
  const isTall = useSize(frame).height >= TALL;
  // A package has no lines, and is in no package itself.
  const hasLines = row.package !== null;
  const source = useQuery('source', row.source ? { file: row.source, context: SOURCE_CONTEXT } : null).answer;
  const details: [Detail, string][] = isTall
    ? [['callers', 'Calls']]
    : [
        ['callers', 'Callers'],
        ['callees', 'Callees'],
      ];
  if (hasLines) details.push(['lines', 'Lines']);
  if (source) details.push(['source', 'Source']);
  const detail = details.find(([offered]) => offered === choices().detail)?.[0] ?? 'callers';
  const choice = <Choice label="Details" options={details} value={detail} onChange={(detail) => choose({ detail })} />;
  const name = (
    <h3 class="clipped">
      <FunctionName {...row} />
    </h3>
  );
  const menu = <MenuButton label="This function" items={functionItems(row)} />;
  const heading = (title: string) => (isTall ? <span class="muted clipped">{title}</span> : [choice, name]);
  return (
    <div class="pane" ref={frame}>
      {isTall && (
        <div class="toolbar function-heading">
          {name}
          {choice}
          {menu}
        </div>
      )}
      {detail === 'source' && <div class="toolbar">{heading(row.source ?? '')}</div>}
      {detail === 'source' && source && <SourceText source={source} />}
      {detail === 'lines' && <SourceLines {...props}>{heading(row.source ?? '')}</SourceLines>}
      {(detail === 'callers' || detail === 'callees') && (
        <Split name="calls" direction="column">
          <Calls {...props} relation={detail}>
            {heading('Called by')}
          </Calls>
          {isTall ? (
            <Calls {...props} relation="callees">
              {heading('Calls')}
            </Calls>
          ) : null}
        </Split>
      )}
    </div>
  );
}
