// One name: how long its slices took, which they are, and what is above and below them.
import type { Options } from '../../../client/commands.ts';
import type { NeighbourRow } from '../../../pkg/tideroot.js';
import { queryRows } from '../../state/queries.ts';
import { colorOfName } from '../../ui/colors.ts';
import { Chip, Choice } from '../../ui/controls.tsx';
import { is, kept, useKeptAbout } from '../../ui/kept.ts';
import { type Column, countColumn, durationColumn, percentColumn } from '../../ui/table/columns.ts';
import { Table } from '../../ui/table/table.tsx';
import { choices, choose, chooseName, type Detail } from './choices.ts';
import { type Bounds, DurationChart, describeBounds } from './histogram.tsx';
import { SLICE_COLUMNS, SliceTable } from './slice-table.tsx';
import { nameColumn } from './unfinished.tsx';

const DETAILS: [Detail, string][] = [
  ['durations', 'Durations'],
  ['slices', 'Slices'],
  ['callers', 'Callers'],
  ['callees', 'Callees'],
];

const NEIGHBOURS = {
  callers: { title: 'Caller', empty: 'Nothing is above it.', hint: 'Its time inside this caller' },
  callees: { title: 'Callee', empty: 'Nothing is inside it.', hint: "This callee's time inside it" },
};

const chosenBounds = kept<Bounds | undefined>(
  'slices.lengths',
  undefined,
  is.optional(is.record<Bounds>({ minNs: is.number, maxNs: is.optional(is.number) })),
);

interface Props {
  sliceFilter: Omit<Options<'histogram'>, 'exactName'>;
  name: string;
}

export function NameDetails({ sliceFilter, name }: Props) {
  const { detail = 'durations' } = choices();
  const options = { ...sliceFilter, exactName: name };
  const [bounds, setBounds] = useKeptAbout(chosenBounds, options);
  const title = sliceFilter.where ? `${name} · ${sliceFilter.where.value ?? '(none)'}` : name;
  const heading = (
    <>
      <Choice label="Details" options={DETAILS} value={detail} onChange={(detail) => choose({ detail })} />
      {detail === 'slices' && bounds ? (
        <Chip text={describeBounds(bounds)} action="List slices of any length" onRemove={() => setBounds(undefined)} />
      ) : (
        <h3 class="clipped" title={title}>
          <i class="name-swatch" style={{ background: colorOfName(name).fill }} />
          {title}
        </h3>
      )}
    </>
  );

  if (detail === 'durations') {
    const onBounds = (bounds: Bounds) => {
      setBounds(bounds);
      choose({ detail: 'slices' });
    };
    return (
      <>
        <div class="toolbar">{heading}</div>
        <DurationChart options={options} onBounds={onBounds} />
      </>
    );
  }
  if (detail === 'slices') {
    const { track, start, duration, self } = SLICE_COLUMNS;
    return (
      <SliceTable
        label="Slices"
        columns={[track, start, duration, self]}
        command="slices"
        options={{ ...options, ...bounds, counted: true, order: 'longest' }}
      >
        {heading}
      </SliceTable>
    );
  }
  const { title: noun, empty, hint } = NEIGHBOURS[detail];
  const columns: Column<NeighbourRow>[] = [
    nameColumn(noun, (row) => row.unfinished),
    countColumn('Count', 'count'),
    durationColumn('Total', 'totalNs', { width: 74, hint }),
    percentColumn('Share', 'share', { share: (row) => row.share }),
    countColumn('Unfinished', 'unfinished', { isCsvOnly: true }),
  ];
  return (
    <Table
      label={`${noun}s`}
      columns={columns}
      source={queryRows('neighbours', { ...options, relation: detail })}
      order={{ sort: 'totalNs', ascending: false }}
      onActivate={(row) => chooseName(row.name)}
      empty={empty}
    >
      {heading}
    </Table>
  );
}
