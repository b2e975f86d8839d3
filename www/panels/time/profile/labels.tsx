// Weight by the value of a label, such as thread, class or lock, beside the functions behind the chosen value.
import { formatCount } from '../../../../client/format.ts';
import type { FunctionRow, SampleLabelRow } from '../../../../pkg/tideroot.js';
import { analyse } from '../../../state/analysis.ts';
import { queryRows, useQuery } from '../../../state/queries.ts';
import { state } from '../../../state/state.ts';
import { Choice } from '../../../ui/controls.tsx';
import { Split } from '../../../ui/split.tsx';
import type { Column } from '../../../ui/table/columns.ts';
import { Table } from '../../../ui/table/table.tsx';
import { functionColumns, shareColumn, weightColumn } from './columns.tsx';
import { NoSamples, SampleScope } from './measures.tsx';
import { functionItems } from './steps.tsx';
import { choices, choose, type SampleProps } from './view.ts';

/** More keys than this go in a menu. */
const MOST_BUTTONS = 4;

const valueText = (value: string) => value || '(none)';

function keepOnly(label: [key: string, value: string]): void {
  const others = state.analysis.labels?.filter(([key]) => key !== label[0]) ?? [];
  analyse({ labels: [...others, label] }, { tab: 'flame' });
}

function keepAlso(label: [key: string, value: string]): void {
  analyse({ labels: [...(state.analysis.labels ?? []).filter((other) => `${other}` !== `${label}`), label] });
}

function ValueDetails({ measure, view, label }: SampleProps & { label: [key: string, value: string] }) {
  const options = { ...view, labels: [...(view.labels ?? []), label] };
  const sum = useQuery('top', { ...options, limit: 0 }).answer?.sum;
  const own = (row: FunctionRow) => row.self;
  const showFunction = ({ key }: FunctionRow) => {
    choose({ key, filter: undefined });
    analyse({ labels: options.labels }, { tab: 'stats' });
  };
  return (
    <Table
      label="Its functions"
      columns={[
        ...functionColumns('Function'),
        weightColumn(measure.unit, 'Self', own, { sort: 'self' }),
        weightColumn(measure.unit, 'Total', (row: FunctionRow) => row.cumulative, { sort: 'cumulative' }),
        shareColumn('Total %', (row: FunctionRow) => row.cumulative, sum),
      ]}
      source={queryRows('top', options)}
      order={{ sort: 'self', ascending: false }}
      onActivate={showFunction}
      menuOf={functionItems}
      empty="These samples have no stacks."
    >
      <h3 class="clipped" title={label[1]}>
        {valueText(label[1])}
      </h3>
      <button type="button" title="Keep only these samples, and show their flame graph" onClick={() => keepOnly(label)}>
        Only these
      </button>
    </Table>
  );
}

export function LabelsPanel({ measure, view: whole }: SampleProps) {
  const keys = measure.labels;
  const label = keys.find((key) => key === choices().label) ?? keys[0];
  // A filter on this label would leave nothing else to choose.
  const view = { ...whole, labels: whole.labels?.filter(([key]) => key !== label) };
  const { answer } = useQuery('sampleLabels', label === undefined ? null : { ...view, label });
  if (label === undefined) return <p class="notice">The samples of {measure.name} have no labels.</p>;
  const { value: chosen } = choices();
  const isListed = answer && (answer.total > answer.rows.length || answer.rows.some((row) => row.value === chosen));
  const value = (isListed ? chosen : undefined) ?? answer?.rows[0]?.value;
  const weight = (row: SampleLabelRow) => row.weight;
  const columns: Column<SampleLabelRow>[] = [
    { title: label, sort: 'value', value: (row) => valueText(row.value) },
    weightColumn(measure.unit, 'Total', weight, { sort: 'weight' }),
    shareColumn('Share', weight, answer?.sum),
    { title: 'Samples', sort: 'samples', value: (row) => row.samples, format: formatCount, width: 84 },
  ];
  const onLabel = (label: string) => choose({ label, value: undefined });
  return (
    <Split name="labels" direction="row" share={0.56}>
      <Table
        label="Labels"
        columns={columns}
        source={queryRows('sampleLabels', { ...view, label })}
        order={{ sort: 'weight', ascending: false }}
        isSelected={(row) => row.value === value}
        onSelect={({ value }) => choose({ value })}
        onActivate={({ value }) => keepOnly([label, value])}
        menuOf={({ value }) => [
          { title: `Only ${valueText(value)}`, run: () => keepOnly([label, value]) },
          { title: 'Add to the values that are kept', run: () => keepAlso([label, value]) },
          { title: `Flame graph by ${label}`, run: () => analyse({ groupBy: label }, { tab: 'flame' }) },
        ]}
        empty={<NoSamples measure={measure} />}
      >
        <SampleScope measure={measure} />
        {keys.length > MOST_BUTTONS ? (
          <select aria-label="Label" value={label} onChange={({ currentTarget }) => onLabel(currentTarget.value)}>
            {keys.map((key) => (
              <option key={key} value={key}>
                {key}
              </option>
            ))}
          </select>
        ) : (
          <Choice label="Label" options={keys.map((key) => [key, key])} value={label} onChange={onLabel} />
        )}
      </Table>
      {value === undefined ? null : <ValueDetails measure={measure} view={view} label={[label, value]} />}
    </Split>
  );
}
