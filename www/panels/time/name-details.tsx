// One name: how long its slices took, which they are, and what is above and below them.
import { useState } from 'preact/hooks';
import type { NeighbourRow } from '../../../pkg/tideroot.js';
import { queryRows } from '../../state/queries.ts';
import { colorOfName } from '../../ui/colors.ts';
import { Chip, Choice } from '../../ui/controls.tsx';
import { type Column, countColumn, durationColumn, percentColumn } from '../../ui/table/columns.ts';
import { Table } from '../../ui/table/table.tsx';
import { choices, choose, type Detail } from './choices.ts';
import { type Bounds, DurationChart, describeBounds } from './histogram.tsx';
import type { SliceFilter } from './slice-filter.tsx';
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

interface Props {
  sliceFilter: SliceFilter;
  name: string;
}

export function NameDetails({ sliceFilter, name }: Props) {
  const { detail = 'durations' } = choices();
  const options = { ...sliceFilter, exactName: name };
  const key = JSON.stringify(options);
  const [picked, setPicked] = useState<{ key: string; bounds: Bounds }>();
  const bounds = picked?.key === key ? picked.bounds : undefined;
  const heading = (
    <>
      <Choice label="Details" options={DETAILS} value={detail} onChange={(detail) => choose({ detail })} />
      {detail === 'slices' && bounds ? (
        <Chip text={describeBounds(bounds)} action="List slices of any length" onRemove={() => setPicked(undefined)} />
      ) : (
        <h3 class="clipped" title={name}>
          <i class="name-swatch" style={{ background: colorOfName(name).fill }} />
          {name}
        </h3>
      )}
    </>
  );

  if (detail === 'durations') {
    const onBounds = (bounds: Bounds) => {
      setPicked({ key, bounds });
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
  const { title, empty, hint } = NEIGHBOURS[detail];
  const columns: Column<NeighbourRow>[] = [
    nameColumn(title, (row) => row.unfinished),
    countColumn('Count', 'count'),
    durationColumn('Total', 'totalNs', { width: 74, hint }),
    percentColumn('Share', 'share', { share: (row) => row.share }),
    countColumn('Unfinished', 'unfinished', { isCsvOnly: true }),
  ];
  return (
    <Table
      label={`${title}s`}
      columns={columns}
      source={queryRows('neighbours', { ...options, relation: detail })}
      order={{ sort: 'totalNs', ascending: false }}
      onActivate={(row) => choose({ name: row.name, filter: '' })}
      empty={empty}
    >
      {heading}
    </Table>
  );
}
