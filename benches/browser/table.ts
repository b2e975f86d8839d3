// The rows that the benchmark prints.
import { formatCount } from '../../client/format.ts';
import type { Cost } from './meter.ts';
import type { Load } from './probes.ts';

export type Parts = Record<string, () => Promise<void>>;

export function row(work: string, measured: string, target = '', isMet = true): void {
  console.log(`| ${work} | ${measured} | ${target}${isMet ? '' : ' **missed**'} |`);
}

export const cost = ({ seconds, mib }: Cost) => `${seconds.toFixed(2)} s, ${formatCount(mib)} MiB`;
export const speedOf = (load: Load) => load.megabytes / load.seconds;
export const rate = (load: Load) => `${cost(load)}, ${formatCount(speedOf(load))} MB/s`;
export const ms = (value: number) => `${value.toFixed(value < 100 ? 1 : 0)} ms`;
export const sized = (work: string, { megabytes }: { megabytes: number }) => `${work} (${formatCount(megabytes)} MB)`;

/** `wanted` is how many times as fast, and how many times smaller. */
export function beside(ours: Cost, theirs: Cost & { version: string }, wanted?: [number, number]): void {
  const [faster, smaller] = [theirs.seconds / ours.seconds, theirs.mib / ours.mib];
  const measured = `${cost(theirs)}: ours has ${faster.toFixed(1)}x the speed, ${smaller.toFixed(1)}x less memory`;
  const isMet = !wanted || (faster >= wanted[0] && smaller >= wanted[1]);
  row(`The same in ${theirs.version}`, measured, wanted && `${wanted[0]}x, ${wanted[1]}x`, isMet);
}

export const firstPaint = (what: string, { firstPaintMs }: Load) =>
  row(`First slices on screen, ${what}`, ms(firstPaintMs), 'under 500 ms', firstPaintMs < 500);

export function mainThread(what: string, tasks: number[]): void {
  const measured = tasks.length > 0 ? `${tasks.length}, the longest ${ms(Math.max(...tasks))}` : 'none';
  row(`Main-thread tasks over 50 ms, ${what}`, measured, 'none', tasks.length === 0);
}
