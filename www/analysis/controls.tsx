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

export function NameFilter({ value = '', onChange }: { value?: string; onChange(value: string): void }) {
  return (
    <input
      type="search"
      class="name-filter"
      aria-label="Filter by name"
      placeholder="Filter by name"
      value={value}
      onInput={({ currentTarget }) => onChange(currentTarget.value)}
    />
  );
}
