// Preferences that outlast a visit. Storage can be forbidden, as in a sandboxed frame; they then last until reload.

const KEY = 'tideroot.v1.memoryBytes';

export const MEMORY_CHOICES = [256, 512, 1024, 2048, 3584].map((mebibytes) => mebibytes * 2 ** 20);

let memoryBytes: number | undefined;
try {
  memoryBytes = Number(localStorage.getItem(KEY)) || undefined;
} catch {}

export const memoryBudget = () => memoryBytes ?? Math.max(...MEMORY_CHOICES);

export function setMemoryBudget(bytes: number): void {
  memoryBytes = bytes;
  try {
    localStorage.setItem(KEY, String(bytes));
  } catch {}
}
