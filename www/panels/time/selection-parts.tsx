// The pieces that the Selection panel is made of.
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { plural } from '../../../client/format.ts';
import { colorOfName } from '../../ui/colors.ts';
import { useKeptScroll } from '../../ui/kept-scroll.ts';

/** All below the toolbar. It starts at the top for each `subject`. */
export function Parts({ subject, children }: { subject: unknown; children: ComponentChildren }) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => element.current?.scrollTo(0, 0), [JSON.stringify(subject)]);
  useKeptScroll(element, 'selection', subject);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and may hold nothing else that takes the focus
    <div class="selection-parts" tabIndex={0} ref={element}>
      {children}
    </div>
  );
}

export function Swatch({ name, color }: { name: string; color?: number | null }) {
  return <span class="swatch" style={{ background: colorOfName(name, color).fill }} />;
}

export function Part({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

/** For an element whose background is a bar. */
export const barOf = (share: number) => ({ backgroundSize: `${Math.max(0, Math.min(1, share || 0)) * 100}% 100%` });

interface LinkRowProps {
  name: string;
  color?: number | null;
  note?: string;
  figure: string;
  /** Drawn as a bar behind the row. */
  share?: number;
  onClick(): void;
}

export function LinkRow({ name, color, note, figure, share = 0, onClick }: LinkRowProps) {
  return (
    <button
      type="button"
      class="link-row"
      title={`${name} ${note ?? ''}`.trim()}
      style={barOf(share)}
      onClick={onClick}
    >
      <Swatch name={name} color={color} />
      <span class="name">
        {name} <span class="muted">{note}</span>
      </span>
      {figure}
    </button>
  );
}

export const More = ({ count, noun }: { count: number; noun: string }) =>
  count > 0 ? <p class="muted">and {plural(count, noun)}</p> : null;
