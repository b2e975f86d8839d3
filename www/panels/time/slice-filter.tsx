// What a panel is about: the selected area or the whole trace, and one kind of slices.
import type { Options } from '../../../client/commands.ts';
import type { SliceKind } from '../../../pkg/tideroot.js';
import { useQuery } from '../../state/queries.ts';
import { type Area, state } from '../../state/state.ts';
import { AreaChip } from './area-chip.tsx';
import { choices, choose } from './choices.ts';

export type SliceFilter = Options<'sliceKinds'>;

const KIND_TITLES: Record<SliceKind, string> = {
  thread: 'Thread slices',
  samples: 'CPU samples',
  async: 'Async slices',
  runtime: 'Runtime spans',
  frames: 'Frames',
  cpu: 'CPU scheduling',
  summary: "Producer's totals",
  all: 'All slices',
};

/** Undefined until they are known. Slices made from samples are not offered: the samples themselves are. */
export function useSliceKinds(area: Area | null): SliceKind[] | undefined {
  const { hasTimeline, summary } = state;
  const { answer } = useQuery('sliceKinds', hasTimeline ? { tracks: area?.tracks } : null);
  return hasTimeline ? answer?.filter((kind) => kind !== 'samples' || !summary?.profile) : [];
}

/** The options for a question about `area`, and the controls that show and change them. */
export function useSliceFilter(area: Area | null) {
  const { kind: chosen } = choices();
  const present = useSliceKinds(area);
  // `all` leaves out a producer's totals, which repeat the rest.
  const summed = present?.filter((kind) => kind !== 'summary') ?? [];
  const kinds: SliceKind[] | undefined = present && summed.length > 1 ? [...present, 'all'] : present;
  // The core's default is thread slices, or else samples. Naming the default would only ask everything twice.
  const first = kinds?.[0] === 'thread' ? undefined : kinds?.[0];
  const kind = !kinds || kinds.some((kind) => kind === chosen) ? chosen : first;
  const sliceFilter: SliceFilter = { ...area, kind };
  const controls = (
    <>
      <AreaChip area={area} />
      {kinds && kinds.length > 1 && (
        <select
          aria-label="Kind of slices"
          value={kind ?? kinds[0]}
          onChange={({ currentTarget }) => choose({ kind: kinds[currentTarget.selectedIndex] })}
        >
          {kinds.map((kind) => (
            <option key={kind} value={kind}>
              {KIND_TITLES[kind]}
            </option>
          ))}
        </select>
      )}
    </>
  );
  return { sliceFilter, controls };
}
