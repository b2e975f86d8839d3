// Small controls that several heap panels have in their toolbars.
import type { ComponentChildren } from 'preact';
import { formatDuration } from '../core/format.ts';
import { store, type TimeRange } from '../shell/store.ts';
import { Icon } from '../ui/icon.tsx';

interface ViewsProps<View extends string> {
  label: string;
  views: [view: View, title: string][];
  chosen: View;
  onChoose(view: View): void;
}

export function Views<View extends string>({ label, views, chosen, onChoose }: ViewsProps<View>) {
  return (
    <fieldset class="views" aria-label={label}>
      {views.map(([view, title]) => (
        <button key={view} type="button" aria-pressed={view === chosen} onClick={() => onChoose(view)}>
          {title}
        </button>
      ))}
    </fieldset>
  );
}

export function Filter({ label, text, onInput }: { label: string; text: string; onInput(text: string): void }) {
  return (
    <input
      type="search"
      class="heap-filter"
      aria-label={label}
      placeholder={label}
      spellcheck={false}
      value={text}
      onInput={(event) => onInput(event.currentTarget.value)}
    />
  );
}

/** A condition that is in force, and that a click lifts. */
export function Chip({ text, action, onRemove }: { text: string; action: string; onRemove(): void }) {
  return (
    <button
      type="button"
      class="chip"
      title={`${action}: ${text}`}
      aria-label={`${action}: ${text}`}
      onClick={onRemove}
    >
      <span>{text}</span>
      <Icon name="close" />
    </button>
  );
}

/** The range of time in which the listed objects were made. */
export const RangeChip = ({ range }: { range: TimeRange }) => (
  <Chip
    text={`made from ${formatDuration(range.fromNs)} to ${formatDuration(range.toNs)}`}
    action="Clear the range"
    onRemove={() => store.go({ area: null, object: null })}
  />
);

export const Note = ({ children }: { children: ComponentChildren }) => (
  <p class="heap-note" role="note">
    <Icon name="info" />
    <span>{children}</span>
  </p>
);
