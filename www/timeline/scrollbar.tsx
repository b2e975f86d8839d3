// A browser's own scrollbar ends at about 33 million pixels, which a million tracks pass.
import type { Pane } from './layout.ts';
import type { Stage } from './stage.ts';

const MIN_THUMB = 24;

/** For the pointer only; the keys scroll without it. */
export function Scrollbar({ stage, pane }: { stage: Stage; pane: Pane }) {
  const hidden = pane.contentHeight - pane.height;
  const thumb = Math.max(MIN_THUMB, pane.height ** 2 / pane.contentHeight);
  const travel = pane.height - thumb;
  if (hidden <= 0 || travel <= 0) return null;
  const top = (pane.scroll / hidden) * travel;

  const grab = (event: PointerEvent & { currentTarget: HTMLElement }) => {
    const bar = event.currentTarget;
    const along = ({ clientY }: PointerEvent) => clientY - bar.getBoundingClientRect().top;
    const grip = event.target === bar ? thumb / 2 : along(event) - top;
    const follow = (event: PointerEvent) => {
      stage.scrollBy(pane, ((along(event) - grip) / travel) * hidden - pane.scroll);
    };
    bar.setPointerCapture(event.pointerId);
    bar.addEventListener('pointermove', follow);
    bar.addEventListener('lostpointercapture', () => bar.removeEventListener('pointermove', follow), { once: true });
    follow(event);
  };
  return (
    <div class="timeline-scrollbar" style={{ top: `${pane.top}px`, height: `${pane.height}px` }} onPointerDown={grab}>
      <div style={{ top: `${top}px`, height: `${thumb}px` }} />
    </div>
  );
}
