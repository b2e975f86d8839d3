// What several heap panels say about their lists.
import type { ComponentChildren } from 'preact';
import { formatDuration } from '../../../client/format.ts';
import { type Area, navigate } from '../../state/state.ts';
import { Chip } from '../../ui/controls.tsx';
import { Icon } from '../../ui/icon.tsx';

/** The range of time in which the listed objects were made. */
export const RangeChip = ({ range }: { range: Area }) => (
  <Chip
    text={`made from ${formatDuration(range.fromNs)} to ${formatDuration(range.toNs)}${range.tracks ? ' on the selected threads' : ''}`}
    action="Clear the range"
    onRemove={() => navigate({ area: null, object: null })}
  />
);

export const Note = ({ children }: { children: ComponentChildren }) => (
  <p class="heap-note" role="note">
    <Icon name="info" />
    <span>{children}</span>
  </p>
);
