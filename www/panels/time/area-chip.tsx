import { formatDuration, plural } from '../../../client/format.ts';
import { analyse } from '../../state/analysis.ts';
import { type Area, navigate, state } from '../../state/state.ts';
import { Chip } from '../../ui/controls.tsx';
import { IconButton } from '../../ui/icon.tsx';

/** The part of the trace that a panel is about. */
export function AreaChip({ area }: { area: Area | null }) {
  if (!area) {
    return (
      <span class="scope" title="Shift+drag on the timeline to look at a part">
        Whole trace
      </span>
    );
  }
  const { fromNs, toNs } = area;
  const tracks = area.tracks ? plural(area.tracks.length, 'track') : 'all tracks';
  const compare = () => analyse({ baseRange: { fromNs, toNs } }, { area: null, tab: 'compare' });
  return (
    <span class="scope">
      <Chip
        text={`${formatDuration(toNs - fromNs)} of ${tracks}`}
        action="Back to the whole trace"
        onRemove={() => navigate({ area: null })}
      />
      {state.tab !== 'compare' && <IconButton icon="swap" label="Compare this range with another" onClick={compare} />}
    </span>
  );
}
