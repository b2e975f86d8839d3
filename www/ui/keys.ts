import { useLayoutEffect, useRef } from 'preact/hooks';

/** The keys, any one of which does it, and what they do. */
export type KeyHelp = readonly [keys: readonly string[], action: string];

/** Whether a key press belongs to a text field or a dialog, or has been handled already. */
export const isTaken = (event: Event) =>
  event.defaultPrevented ||
  (event.target instanceof Element && !!event.target.closest('input, textarea, select, dialog'));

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
