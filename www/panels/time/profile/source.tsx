// A function's source, where a source map holds it.
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Answer } from '../../../../client/commands.ts';
import { useKeptScroll } from '../../../ui/kept-scroll.ts';
import { Lines } from '../../../ui/lines.tsx';

export function SourceText({ source: { file, line, firstLine, lines } }: { source: NonNullable<Answer<'source'>> }) {
  const marked = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => marked.current?.scrollIntoView({ block: 'center' }), [file, line]);
  const scroller = useRef<HTMLElement>(null);
  useKeptScroll(scroller, 'source', [file, line]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <section ref={scroller} class="source-text mono" aria-label={`Source of ${file}`} tabIndex={0}>
      {lines.map((text, index) => {
        const number = firstLine + index;
        return (
          <div key={number} ref={number === line ? marked : undefined} aria-current={number === line}>
            <span class="muted">{number}</span>
            <Lines text={text} />
          </div>
        );
      })}
    </section>
  );
}
