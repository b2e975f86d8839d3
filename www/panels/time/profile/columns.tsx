// Columns of functions and of their weights.
import { formatPercent, percentOf, signed } from '../../../../client/format.ts';
import type { FunctionRow, Unit } from '../../../../pkg/tideroot.js';
import { colorOfName } from '../../../ui/colors.ts';
import type { Column } from '../../../ui/table/columns.ts';
import { Change } from '../comparing.tsx';
import { splitQualified } from '../qualified.ts';
import { UNITS } from './view.ts';

/** Of a path, what tells files apart at a glance. */
const lastPart = (source: string) => source.replace(/^.*[/\\](?=.)/s, '');

export function FunctionName({ name, source }: Pick<FunctionRow, 'name' | 'source'>) {
  const [qualifier, rest] = splitQualified(name);
  return (
    <span class="function-name" title={source ? `${name}\n${source}` : name}>
      <i class="name-swatch" style={{ background: colorOfName(name).fill }} />
      <span class="qualified clipped">
        <span class="qualifier clipped">{qualifier}</span>
        <span class="clipped">{rest}</span>
      </span>
      {source && <span class="muted clipped source">{lastPart(source)}</span>}
    </span>
  );
}

export const functionColumns = (title: string): Column<FunctionRow>[] => [
  { title, sort: 'name', value: (row) => row.name, render: (row) => <FunctionName {...row} /> },
  { title: 'Source', value: (row) => row.source, isCsvOnly: true },
];

type Reader<Row> = (row: Row) => number;

export const weightColumn = <Row,>(
  unit: Unit,
  title: string,
  value: Reader<Row>,
  more?: Partial<Column<Row>>,
): Column<Row> => ({
  title,
  value,
  format: UNITS[unit].format,
  unit: UNITS[unit].csv,
  width: 84,
  ...more,
});

export const changeColumn = <Row,>(unit: Unit, title: string, value: Reader<Row>, sort: string) =>
  weightColumn(unit, title, value, {
    sort,
    format: signed(UNITS[unit].format),
    render: (row) => <Change of={value(row)} format={UNITS[unit].format} />,
  });

/** `whole` is undefined until the first rows have come. */
export const shareColumn = <Row,>(title: string, value: Reader<Row>, whole: number | undefined): Column<Row> => ({
  title,
  value: (row) => (whole ? percentOf(value(row) / whole) : null),
  format: (percent) => formatPercent(percent / 100),
  share: (row) => (whole ? Math.min(1, Math.abs(value(row) / whole)) : 0),
  unit: '%',
  width: 68,
});
