// How far an element is scrolled, kept like any other choice.
import { effect } from '@preact/signals';
import type { RefObject } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { is, kept } from './kept.ts';

const USER_EVENTS = ['pointerdown', 'wheel', 'keydown'];

const scrolled = kept<number | null>('scroll.top', null, is.nullable(is.index));

/** `name` is the element's own. The position lasts while `subject`, which stands for the content, stays the same. */
export function useKeptScroll(element: RefObject<HTMLElement | null>, name: string, subject?: unknown): void {
  const top = scrolled.about(subject, name);
  useLayoutEffect(() => {
    const target = element.current;
    if (!target) return;
    // Content comes late and in parts, so a kept position is held until the user does something.
    let held: number | null = null;
    let written: number | null | undefined;
    const hold = () => {
      if (held !== null) target.scrollTop = held;
    };
    const control = new AbortController();
    const options = { signal: control.signal, capture: true, passive: true };
    for (const type of USER_EVENTS) addEventListener(type, () => (held = null), options);
    const onScroll = () => {
      if (held !== null) return hold();
      written = Math.max(0, Math.round(target.scrollTop));
      if (written > 0 || top.peek() !== null) top.value = written;
    };
    target.addEventListener('scroll', onScroll, { signal: control.signal });
    const observer = new MutationObserver(hold);
    observer.observe(target, { childList: true, subtree: true, attributeFilter: ['style'] });
    const stop = effect(() => {
      if (top.value === written) return;
      held = top.value;
      hold();
    });
    return () => {
      stop();
      control.abort();
      observer.disconnect();
    };
  }, [element, top]);
}
