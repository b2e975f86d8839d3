// The options that all questions about samples share, and how their weights read.
import { formatBytes, formatDuration } from '../../../../client/format.ts';
import type { MeasureSummary, ProfileView, Unit } from '../../../../pkg/tideroot.js';
import { state } from '../../../state/state.ts';
import { is } from '../../../ui/kept.ts';
import { keptChoices } from '../kept-choices.ts';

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

interface Choices {
  /** The function whose details are shown. */
  key?: number;
  filter?: string;
  detail?: Detail;
  label?: string;
  value?: string;
}

export const { choices, choose } = keptChoices<Choices>('samples', {
  key: is.optional(is.index),
  filter: is.optional(is.text),
  detail: is.optional(is.oneOf('callers', 'callees', 'lines', 'source')),
  label: is.optional(is.name),
  value: is.optional(is.text),
});
