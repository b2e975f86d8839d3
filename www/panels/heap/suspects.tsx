// The rows of the verdict as sentences, to choose one from.
import { Fragment } from 'preact';
import { useId, useLayoutEffect } from 'preact/hooks';
import { formatBytes, plural } from '../../../client/format.ts';
import { sectionOf, shareText } from '../../../client/heap-text.ts';
import type { LeakRow } from '../../../pkg/tideroot.js';
import { markFirstPaint } from '../../ui/paint.ts';
import { Flag, KNOWN_LEAK } from './names.tsx';
import './suspects.css';

interface SuspectsProps {
  rows: LeakRow[];
  selected: LeakRow | undefined;
  onSelect(row: LeakRow, byKey: boolean): void;
  onActivate(): void;
}

const KEY_STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8, End: 1e9, Home: -1e9 };

/** `Cache.items holds 30 Page (destroyed), 2 MiB…`, up to the end of the type. */
const OPENING = /^(?:(.+?)( holds? ))?([\d,]+ )(.+?)(?=, \d|, through | made in this range)/s;

/** The core's sentence, with the holder, the type and the flag picked out. */
function Sentence({ row: { sentence, type, flag, own, knownLeak } }: { row: LeakRow }) {
  const [opening = '', holder, verb, count, held = ''] = OPENING.exec(sentence) ?? [];
  return (
    <span>
      {holder && <span class="blame">{holder}</span>}
      {verb}
      {count}
      <span class={own || flag ? 'type-name own' : undefined} title={type}>
        {held.replace(` (${flag})`, '')}
      </span>
      {flag && ' '}
      <Flag text={flag} />
      {sentence.slice(opening.length)} {knownLeak && <span class="tag">{KNOWN_LEAK}</span>}
    </span>
  );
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
            {row.kind !== 'soft' && (
              <span class="weight" title="Its share of the live heap" style={{ '--share': row.share }}>
                {shareText(row.share)}
              </span>
            )}
          </div>
        </Fragment>
      ))}
    </div>
  );
}
