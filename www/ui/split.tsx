import type { ComponentChildren } from 'preact';
import { useRef } from 'preact/hooks';
import { is, kept, useKept } from './kept.ts';

interface SplitProps {
  /** Links keep the user's choice under it. */
  name: string;
  direction: 'row' | 'column';
  /** What the first child takes at the start, from 0 to 1. */
  share?: number;
  /** One that is null leaves all the room to the other, which keeps its state. */
  children: [ComponentChildren, ComponentChildren];
}

const KEY_STEPS: Record<string, number> = { ArrowLeft: -0.05, ArrowUp: -0.05, ArrowRight: 0.05, ArrowDown: 0.05 };

const [LEAST, MOST] = [0.08, 0.92];

const shares = kept('split.share', undefined, is.optional(is.between(LEAST, MOST)));

export function Split({ direction, share: initial = 0.5, name, children: [first, second] }: SplitProps) {
  const [chosen, setShare] = useKept(shares, name);
  const share = chosen ?? initial;
  const whole = useRef<HTMLDivElement>(null);
  const resize = (to: number) => setShare(Math.min(MOST, Math.max(LEAST, Number(to.toFixed(3)))));
  const drag = (event: PointerEvent & { currentTarget: Element }) => {
    if (!whole.current || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const box = whole.current.getBoundingClientRect();
    // The style sheet stacks a row that is too narrow.
    const isRow = getComputedStyle(whole.current).flexDirection === 'row';
    resize(isRow ? (event.clientX - box.left) / box.width : (event.clientY - box.top) / box.height);
  };
  const step = (event: KeyboardEvent) => {
    const by = KEY_STEPS[event.key];
    if (!by) return;
    event.preventDefault();
    resize(share + by);
  };
  return (
    <div ref={whole} class={`split ${direction}`}>
      {first && (
        <div class="pane" style={{ flexGrow: share * 100 }}>
          {first}
        </div>
      )}
      {first && second && (
        <hr
          tabIndex={0}
          aria-label="Resize"
          aria-orientation={direction === 'row' ? 'vertical' : 'horizontal'}
          aria-valuenow={Math.round(share * 100)}
          onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
          onPointerMove={drag}
          onKeyDown={step}
        />
      )}
      {second && (
        <div class="pane" style={{ flexGrow: (1 - share) * 100 }}>
          {second}
        </div>
      )}
    </div>
  );
}
