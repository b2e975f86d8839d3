// Small controls for toolbars.
import { IconButton } from './icon.tsx';
import './controls.css';

interface ChoiceProps<T> {
  label: string;
  options: [value: T, title: string][];
  value: T;
  onChange(value: T): void;
}

/** A row of buttons of which one is pressed. */
export function Choice<T>({ label, options, value, onChange }: ChoiceProps<T>) {
  return (
    <fieldset class="choice" aria-label={label}>
      {options.map(([option, title]) => (
        <button key={title} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {title}
        </button>
      ))}
    </fieldset>
  );
}

export function Filter({ label, value, onChange }: { label: string; value: string; onChange(value: string): void }) {
  return (
    <input
      type="search"
      class="name-filter"
      aria-label={label}
      placeholder={label}
      spellcheck={false}
      value={value}
      onInput={({ currentTarget }) => onChange(currentTarget.value)}
    />
  );
}

/** A condition that is in force. `action` names the button that lifts it. */
export function Chip({ text, action, onRemove }: { text: string; action: string; onRemove(): void }) {
  return (
    <span class="chip">
      <span class="clipped" title={text}>
        {text}
      </span>
      <IconButton icon="close" label={action} onClick={onRemove} />
    </span>
  );
}
