// The options that all questions about samples share, and how their weights read.
import { formatBytes, formatDuration } from '../../../../client/format.ts';
import type { MeasureSummary, ProfileView, Unit } from '../../../../pkg/tideroot.js';
import { kept } from '../../../state/kept.ts';
import { state } from '../../../state/state.ts';

export interface SampleProps {
  measure: MeasureSummary;
  view: ProfileView;
}

/** Counts in folded stacks can be fractions. */
const counts = new Intl.NumberFormat('en-US', { maximumFractionDigits: 2 });

export const UNITS: Record<Unit, { format(weight: number): string; csv?: string }> = {
  count: { format: counts.format },
  nanoseconds: { format: formatDuration, csv: 'ns' },
  bytes: { format: formatBytes, csv: 'bytes' },
};

/** The labels that apply: one of another measure waits until that is chosen again. */
export const labelsOf = (measure: MeasureSummary) =>
  state.analysis.labels?.filter(([key]) => measure.labels.includes(key)) ?? [];

export function viewOf(measure: MeasureSummary): ProfileView {
  const { analysis, area } = state;
  return {
    measure: measure.name,
    ...(measure.hasTimes ? area : null),
    labels: labelsOf(measure),
    steps: analysis.steps,
  };
}

export type Detail = 'callers' | 'callees' | 'lines' | 'source';

/** Choices that outlast a change of tab, but not the trace. */
interface Choices {
  /** The function whose details are shown. */
  key?: number;
  filter?: string;
  detail?: Detail;
  label?: string;
  value?: string;
}

const chosen = kept<Choices>({});

export const choices = () => chosen().value;

export function choose(changes: Choices): void {
  chosen().value = { ...choices(), ...changes };
}
