// The tabs that look at stacks. Each shows the slices or a measure of the samples, as the bar above it says.
import type { ComponentChildren } from 'preact';
import type { MeasureSummary, Summary } from '../../../pkg/tideroot.js';
import { chosenMeasure, isProfile, measuresOf } from '../../state/analysis.ts';
import { state } from '../../state/state.ts';
import type { Tab } from '../../state/tabs.ts';
import { SliceComparison } from './compare.tsx';
import { Comparing } from './comparing.tsx';
import { FlamePanel } from './flame.tsx';
import { SampleFlame } from './profile/flame.tsx';
import { FunctionsPanel } from './profile/functions.tsx';
import { LabelsPanel } from './profile/labels.tsx';
import { MeasureBar } from './profile/measures.tsx';
import { labelsOf, viewOf } from './profile/view.ts';
import { RunsComparison } from './runs/comparison.tsx';
import type { RunSides } from './runs/sides.tsx';
import { useSliceKinds } from './slice-filter.tsx';
import { StatisticsPanel } from './statistics.tsx';

interface Views {
  /** Left out by a view of samples alone. */
  slices?(summary: Summary): ComponentChildren;
  samples(measure: MeasureSummary, summary: Summary): ComponentChildren;
}

const measured = ({ slices, samples }: Views) =>
  function Panel() {
    const { summary, analysis, area } = state;
    const kinds = useSliceKinds(area);
    if (!summary) return null;
    if (!summary.profile) return slices?.(summary);
    const hasSlices = !!slices && (kinds ? kinds.length > 0 : !!summary.timeline?.threadSlices);
    const measure = chosenMeasure(summary, analysis) ?? (hasSlices ? undefined : measuresOf(summary)[0]);
    return (
      <>
        <MeasureBar measure={measure} hasSlices={hasSlices} />
        {measure ? samples(measure, summary) : slices?.(summary)}
      </>
    );
  };

const hasStacks = ({ timeline, profile }: Summary) => !!(timeline || profile);

const FLAME: Tab = {
  id: 'flame',
  title: 'Flame graph',
  section: 'time',
  isShown: hasStacks,
  Panel: measured({
    slices: () => <FlamePanel />,
    samples: (measure) => <SampleFlame measure={measure} view={viewOf(measure)} />,
  }),
};

const STATISTICS: Tab = {
  id: 'stats',
  title: 'Statistics',
  section: 'time',
  isShown: hasStacks,
  Panel: measured({
    slices: () => <StatisticsPanel />,
    samples: (measure) => <FunctionsPanel measure={measure} view={viewOf(measure)} />,
  }),
};

const LABELS: Tab = {
  id: 'labels',
  title: 'Labels',
  section: 'time',
  isShown: (summary) => measuresOf(summary).some(({ labels }) => labels.length > 0),
  Panel: measured({ samples: (measure) => <LabelsPanel measure={measure} view={viewOf(measure)} /> }),
};

/** Runs of samples are compared by the time that the timeline draws for them, which no step reshapes. */
const isPlainTime = (measure: MeasureSummary) =>
  measure.hasTimes &&
  ['cpu', 'wall'].includes(measure.name) &&
  !state.analysis.steps?.length &&
  !labelsOf(measure).length;

const COMPARE: Tab = {
  id: 'compare',
  title: 'Compare',
  section: 'time',
  isShown: (summary, { analysis }) =>
    !!analysis.baseRange || [summary.timeline, ...measuresOf(summary)].some((part) => part && part.files.length > 1),
  Panel: measured({
    slices: (summary) => (
      <Comparing
        summary={summary}
        measure={undefined}
        ofRuns={(sides) => <RunsComparison summary={summary} sides={sides} ofSamples={false} />}
      >
        {(sides) => <SliceComparison sides={sides} />}
      </Comparing>
    ),
    samples(measure, summary) {
      const View = state.analysis.asGraph ? SampleFlame : FunctionsPanel;
      const ofRuns = (sides: RunSides) => <RunsComparison summary={summary} sides={sides} ofSamples />;
      return (
        <Comparing summary={summary} measure={measure} ofRuns={isPlainTime(measure) ? ofRuns : undefined}>
          {(sides) => <View measure={measure} view={{ ...viewOf(measure), ...sides }} />}
        </Comparing>
      );
    },
  }),
};

/** A recording opens on the first. */
export const stackTabs = (summary: Summary): Tab[] => [
  ...(isProfile(summary) ? [FLAME, { ...STATISTICS, title: 'Functions' }] : [STATISTICS, FLAME]),
  LABELS,
  COMPARE,
];
