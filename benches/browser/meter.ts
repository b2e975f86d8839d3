// The resident memory of every descendant of this process. Linux only.
import { readdirSync, readFileSync } from 'node:fs';

/** A process can end while it is being read. */
function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const text = (path: string) => orNothing(() => readFileSync(path, 'utf8')) ?? '';

function descendants(pid: string): string[] {
  const tasks = orNothing(() => readdirSync(`/proc/${pid}/task`)) ?? [];
  const children = tasks.flatMap((task) => text(`/proc/${pid}/task/${task}/children`).split(' ').filter(Boolean));
  return children.flatMap((child) => [child, ...descendants(child)]);
}

function residentMiB(): number {
  const kib = (pid: string) => Number(/VmRSS:\s*(\d+)/.exec(text(`/proc/${pid}/status`))?.[1] ?? 0);
  return descendants(String(process.pid)).reduce((sum, pid) => sum + kib(pid), 0) / 1024;
}

export interface Cost {
  seconds: number;
  /** The peak, above the level at the start. */
  mib: number;
}

export async function metered(work: () => Promise<unknown>): Promise<Cost> {
  const idle = residentMiB();
  let peak = idle;
  const sampler = setInterval(() => {
    peak = Math.max(peak, residentMiB());
  }, 100);
  const start = performance.now();
  await work().finally(() => clearInterval(sampler));
  return { seconds: (performance.now() - start) / 1000, mib: Math.max(peak, residentMiB()) - idle };
}
