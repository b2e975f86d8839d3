import { closeSync, openSync, writeSync } from 'node:fs';

/** Writes what `produce` emits, a megabyte at a time. */
export function writeText(path: string, produce: (emit: (text: string) => void) => void): void {
  const file = openSync(path, 'w');
  let pending = '';
  produce((text) => {
    pending += text;
    if (pending.length < 1 << 20) return;
    writeSync(file, pending);
    pending = '';
  });
  writeSync(file, pending);
  closeSync(file);
}

/** The same numbers from 0 to 1 on every run. */
export function seededRandom(): () => number {
  let state = 1;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}
