// The rows of the verdict as sentences, to choose one from.
import { type ComponentChildren, Fragment } from 'preact';
import { useId, useLayoutEffect } from 'preact/hooks';
import { formatBytes, plural } from '../../../client/format.ts';
import { sectionOf, shareText } from '../../../client/heap-text.ts';
import type { LeakRow } from '../../../pkg/tideroot.js';
import { markFirstPaint } from '../../ui/paint.ts';
import { Flag, KNOWN_LEAK, TypeName, Via } from './names.tsx';
import { shortType } from './shorten.ts';
import './suspects.css';

interface SuspectsProps {
  rows: LeakRow[];
  selected: LeakRow | undefined;
  onSelect(row: LeakRow, byKey: boolean): void;
  onActivate(): void;
}

const KEY_STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8, End: 1e9, Home: -1e9 };

/** The core's sentence, with the field, the type and the flag picked out. */
function Sentence({ row: { sentence, type, flag, blame, own, knownLeak } }: { row: LeakRow }) {
  const marks: [string | null, ComponentChildren][] = [
    [blame, <Via key="blame" path={blame ?? ''} blamed />],
    [shortType(type), <TypeName key="short" name={type} own={own || !!flag} short />],
    [flag && `(${flag})`, <Flag key="flag" text={flag} />],
  ];
  let parts: ComponentChildren[] = [sentence];
  for (const [text, mark] of marks) {
    const placeIn = (part: ComponentChildren) => (text && typeof part === 'string' ? placeOf(text, part) : -1);
    const index = parts.findIndex((part) => placeIn(part) >= 0);
    const [part, at] = [parts[index], placeIn(parts[index])];
    if (text && typeof part === 'string')
      parts = parts.toSpliced(index, 1, part.slice(0, at), mark, part.slice(at + text.length));
  }
  return (
    <span>
      {parts} {knownLeak && <span class="tag">{KNOWN_LEAK}</span>}
    </span>
  );
}

/** Where `words` stand on their own in the text. */
function placeOf(words: string, text: string): number {
  const escaped = words.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  return text.search(new RegExp(`(?<=^| )${escaped}(?![\\w$])`));
}

function Course({ history }: Pick<LeakRow, 'history'>) {
  const most = Math.max(1, ...history.map(({ bytes }) => bytes));
  const lines = history.map(
    ({ heap, count, bytes }) => `Heap ${heap}: ${plural(count, 'object')}, ${formatBytes(bytes)}`,
  );
  return (
    <span class="course" role="img" aria-label={lines.join('; ')} title={lines.join('; ')}>
      {history.map(({ heap, bytes }) => (
        <span key={heap} style={{ '--share': bytes / most }} />
      ))}
    </span>
  );
}

export function Suspects({ rows, selected, onSelect, onActivate }: SuspectsProps) {
  const id = useId();
  const place = selected ? rows.indexOf(selected) : -1;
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
        <Fragment key={index}>
          {sectionOf(row) && sectionOf(row) !== sectionOf(rows[index - 1]) && (
            <div class="section" aria-hidden="true">
              {sectionOf(row)}
            </div>
          )}
          {/* biome-ignore lint/a11y/useFocusableInteractive: the list keeps the focus */}
          {/* biome-ignore lint/a11y/useKeyWithClickEvents: and takes the keys */}
          <div
            id={`${id}-${index}`}
            role="option"
            aria-selected={row === selected}
            onClick={() => onSelect(row, false)}
            onDblClick={onActivate}
          >
            <Sentence row={row} />
            {row.history.length > 1 && <Course history={row.history} />}
            <span class="weight" title="Its share of the live heap" style={{ '--share': row.share }}>
              {shareText(row.share)}
            </span>
          </div>
        </Fragment>
      ))}
    </div>
  );
}
