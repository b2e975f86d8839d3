// What the time panels look at: the slices, or one measure of the samples.
import { type Analysis, SLICES } from '../../client/link-analysis.ts';
import type { MeasureSummary, Summary } from '../../pkg/tideroot.js';
import { navigate, type Place, snapshot } from './state.ts';

export const measuresOf = (summary: Summary | null) => summary?.profile?.measures ?? [];

/** Whether the recording has more samples than slices, and so opens on their flame graph. */
export function isProfile(summary: Summary): boolean {
  const samples = Math.max(-1, ...measuresOf(summary).map((measure) => measure.samples));
  return samples >= (summary.timeline?.threadSlices ?? 0);
}

/** Undefined for the slices. */
export function chosenMeasure(summary: Summary | null, { measure }: Analysis): MeasureSummary | undefined {
  const measures = measuresOf(summary);
  if (measure !== undefined) return measures.find(({ name }) => name === measure);
  return summary && isProfile(summary) ? measures[0] : undefined;
}

/** A step that Back undoes. */
export function analyse(changes: Analysis, place?: Partial<Place>): void {
  navigate({ analysis: { ...snapshot().analysis, ...changes }, ...place });
}

/** Without what this recording does not have. */
export function fittedAnalysis(analysis: Analysis, summary: Summary): Analysis {
  const { measure, labels, groupBy, baseRange } = analysis;
  const isLabel = (key?: string) => measuresOf(summary).some(({ labels }) => labels.includes(key ?? ''));
  const isKnown =
    measure === SLICES ? summary.profile && summary.timeline : measuresOf(summary).some(({ name }) => name === measure);
  return {
    ...analysis,
    measure: isKnown ? measure : undefined,
    labels: labels?.filter(([key]) => isLabel(key)),
    groupBy: isLabel(groupBy) ? groupBy : undefined,
    baseRange: summary.timeline ? baseRange : undefined,
  };
}
