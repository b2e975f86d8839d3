import { formatDuration, formatPercent } from '../../../../client/format.ts';

/** `tone` names its colour in `why.css`. */
type Share = [name: string, ns: number, tone: string];

/** One bar of the parts of a length of time, and their legend. */
export function Shares({ parts }: { parts: Share[] }) {
  const shown = parts.filter(([, ns]) => ns > 0);
  const wholeNs = shown.reduce((sum, [, ns]) => sum + ns, 0);
  return (
    <div class="shares">
      <div class="whole" aria-hidden="true">
        {shown.map(([name, ns, tone]) => (
          <span key={name} class={`tone ${tone}`} style={{ flexGrow: (100 * ns) / wholeNs }} />
        ))}
      </div>
      <ul>
        {shown.map(([name, ns, tone]) => (
          <li key={name} title={formatPercent(ns / wholeNs)}>
            <span class={`swatch tone ${tone}`} />
            <span class="muted">{name}</span> {formatDuration(ns)}
          </li>
        ))}
      </ul>
    </div>
  );
}
