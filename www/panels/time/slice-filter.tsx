// What a panel is about: the selected area or the whole trace, and one kind of slices.
import type { Options } from '../../../client/commands.ts';
import { formatDuration, plural } from '../../../client/format.ts';
import type { SliceKind } from '../../../pkg/tideroot.js';
import { useQuery } from '../../state/queries.ts';
import { type Area, navigate } from '../../state/state.ts';
import { Chip } from '../../ui/controls.tsx';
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

/** The options for a question about `area`, and the controls that show and change them. */
export function useSliceFilter(area: Area | null) {
  const { kind: chosen } = choices();
  const { answer: present } = useQuery('sliceKinds', { tracks: area?.tracks });
  // `all` leaves out a producer's totals, which repeat the rest.
  const summed = present?.filter((kind) => kind !== 'summary') ?? [];
  const kinds: SliceKind[] | undefined = present && summed.length > 1 ? [...present, 'all'] : present;
  const kind = !kinds || kinds.some((kind) => kind === chosen) ? chosen : undefined;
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
  return { sliceFilter, controls, isSampled: (kind ?? kinds?.[0]) === 'samples' };
}

export function AreaChip({ area }: { area: Area | null }) {
  if (!area) {
    return (
      <span class="scope" title="Shift+drag on the timeline to look at a part">
        Whole trace
      </span>
    );
  }
  const tracks = area.tracks ? plural(area.tracks.length, 'track') : 'all tracks';
  return (
    <span class="scope">
      <Chip
        text={`${formatDuration(area.toNs - area.fromNs)} of ${tracks}`}
        action="Back to the whole trace"
        onRemove={() => navigate({ area: null })}
      />
    </span>
  );
}
