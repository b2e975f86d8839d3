// The open files: what to call them, which two are compared, and their clocks.
import { formatTime } from '../../client/format.ts';
import { momentText } from '../../client/summary.ts';
import type { MeasureSummary, Summary } from '../../pkg/tideroot.js';
import { type State, state } from './state.ts';

const titlesBySummary = new WeakMap<Summary, string[]>();

/** Files of one name are numbered in the order in which they were given, and dated if they tell when they began. */
export function fileTitles(summary: Summary): string[] {
  const titles =
    titlesBySummary.get(summary) ??
    summary.files.map((file, _, files) => {
      const namesakes = files.filter(({ name }) => name === file.name);
      if (namesakes.length === 1) return file.name;
      const began = momentText(file, file.startNs ?? 0, 'wall')?.replace(/\.\d+/, '');
      return `${file.name} #${namesakes.indexOf(file) + 1}${began ? ` (${began})` : ''}`;
    });
  titlesBySummary.set(summary, titles);
  return titles;
}

/** The files that have what is measured, oldest first. */
export function comparableFiles(summary: Summary | null, measure: MeasureSummary | undefined): number[] {
  const having = measure?.files ?? summary?.timeline?.files ?? [];
  return summary?.filesByAge.filter((file) => having.includes(file)) ?? [];
}

/** Unless the user has chosen, the oldest and the newest. */
export function comparedFiles({ compared }: State, files: number[]): { before: number; after: number } {
  const fits = compared && files.includes(compared.before) && files.includes(compared.after);
  return fits ? compared : { before: files[0] ?? 0, after: files.at(-1) ?? 0 };
}

/** The file whose clock the ruler shows: the first that has the chosen one. */
export function rulerFile({ clock, summary }: State): number | undefined {
  const hasClock = (index: number) => clock && momentText(summary?.files[index], 0, clock);
  return summary?.timeline?.files.find(hasClock);
}

/** A moment on the chosen clock. For a file that lacks it, and by default, the time from the trace's start. */
export function formatMoment(ns: number, file = rulerFile(state)): string {
  const { clock, summary } = state;
  const text = clock && momentText(summary?.files[file ?? -1], ns, clock);
  if (!text) return formatTime(ns);
  return clock === 'wall' ? text : `${text} s`;
}
