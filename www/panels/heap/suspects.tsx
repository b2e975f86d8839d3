// Leak suspects as sentences, to choose one from.
import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect } from 'preact/hooks';
import type { LeakRow } from '../../../pkg/tideroot.js';
import { markFirstPaint } from '../../ui/paint.ts';
import { Flag, TypeName, Via } from './names.tsx';
import './suspects.css';

interface SuspectsProps {
  rows: LeakRow[];
  selected: LeakRow | undefined;
  onSelect(row: LeakRow, byKey: boolean): void;
  onActivate(): void;
}

const KEY_STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8, End: 1e9, Home: -1e9 };

const weightOf = (row: LeakRow) => Math.max(0, row.bytesDelta ?? row.bytes);

/** The core's sentence, with the type, the flag and the field picked out where they first follow one another. */
function Sentence({ row: { sentence, type, flag, blame, own } }: { row: LeakRow }) {
  const marks: [string | null, ComponentChildren][] = [
    [type, <TypeName key="type" name={type} own={own || !!flag} short />],
    [flag && `(${flag})`, <Flag key="flag" text={flag} />],
    [blame, <Via key="blame" path={blame ?? ''} blamed />],
  ];
  const parts: ComponentChildren[] = [];
  let rest = sentence;
  for (const [text, mark] of marks) {
    const at = text ? rest.indexOf(` ${text}`) + 1 : 0;
    if (!text || at === 0) continue;
    parts.push(rest.slice(0, at), mark);
    rest = rest.slice(at + text.length);
  }
  return <span>{[...parts, rest]}</span>;
}

export function Suspects({ rows, selected, onSelect, onActivate }: SuspectsProps) {
  const id = useId();
  const place = selected ? rows.indexOf(selected) : -1;
  const heaviest = Math.max(1, ...rows.map(weightOf));
  useLayoutEffect(() => {
    markFirstPaint();
    document.getElementById(`${id}-${place}`)?.scrollIntoView({ block: 'nearest' });
  }, [place]);

  function onKeyDown(event: KeyboardEvent): void {
    const step = KEY_STEPS[event.key];
    const next = step && rows[Math.max(0, Math.min(rows.length - 1, place + step))];
    if (next) onSelect(next, true);
    else if (event.key === 'Enter') onActivate();
    else return;
    event.preventDefault();
  }

  return (
    <div
      class="suspects"
      role="listbox"
      tabIndex={0}
      aria-label="Leak suspects"
      aria-activedescendant={place >= 0 ? `${id}-${place}` : undefined}
      onKeyDown={onKeyDown}
    >
      {rows.map((row, index) => (
        // biome-ignore lint/a11y/useFocusableInteractive: the list keeps the focus
        // biome-ignore lint/a11y/useKeyWithClickEvents: and takes the keys
        <div
          key={index}
          id={`${id}-${index}`}
          role="option"
          aria-selected={row === selected}
          onClick={() => onSelect(row, false)}
          onDblClick={onActivate}
        >
          <Sentence row={row} />
          <span class="weight" style={{ '--share': weightOf(row) / heaviest }} />
        </div>
      ))}
    </div>
  );
}
