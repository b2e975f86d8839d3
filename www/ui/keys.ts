import { useLayoutEffect, useRef } from 'preact/hooks';

/** The keys, any one of which does it, and what they do. */
export type KeyHelp = readonly [keys: readonly string[], action: string];

/** A menu keeps the focus after a choice, and needs no other keys than these. */
const MENU_KEYS = /^(Arrow|Page|Home$|End$|Enter$| $)/;

/** Whether a key press belongs to a text field, a menu or a dialog, or has been handled already. */
export function isTaken(event: Event): boolean {
  const isIn = (selector: string) => event.target instanceof Element && !!event.target.closest(selector);
  const isForMenu = isIn('select') && event instanceof KeyboardEvent && MENU_KEYS.test(event.key);
  return event.defaultPrevented || isForMenu || isIn('input, textarea, dialog');
}

/** Listens on the whole page. The handler answers true for a key that it has used. */
export function usePageKeys(handle: (event: KeyboardEvent) => boolean): void {
  const latest = useRef(handle);
  latest.current = handle;
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => !isTaken(event) && latest.current(event) && event.preventDefault();
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, []);
}
