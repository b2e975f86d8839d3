// What is compared, of slices or of samples: two files, two sets of runs, or the selected area and an earlier one.
import type { ComponentChildren } from 'preact';
import { formatDuration, formatPercent, plural, signed } from '../../../client/format.ts';
import type { MeasureSummary, Summary } from '../../../pkg/tideroot.js';
import { analyse } from '../../state/analysis.ts';
import { comparableFiles, comparedFiles, fileTitles, formatMoment } from '../../state/files.ts';
import { navigate, state, type TimeRange } from '../../state/state.ts';
import { Chip, Choice } from '../../ui/controls.tsx';
import { IconButton } from '../../ui/icon.tsx';
import { RunPickers, type RunSides, useRunSides } from './runs/sides.tsx';

export type Side = 'before' | 'after';

export const SIDES: [Side, string][] = [
  ['before', 'Before'],
  ['after', 'After'],
];

const FORMS: [boolean, string][] = [
  [false, 'Table'],
  [true, 'Graph'],
];

const SCALES: [boolean, string][] = [
  [false, 'Totals'],
  [true, 'Shares'],
];

const COUNTS: [boolean, string][] = [
  [false, 'Two files'],
  [true, 'Runs'],
];

/** The options that make a question a comparison. */
export interface Sides {
  file?: number;
  base: { file: number } | TimeRange;
  shares?: boolean;
}

export const Change = ({ of, format }: { of: number; format(value: number): string }) => (
  <span class={of === 0 ? undefined : of > 0 ? 'slower' : 'faster'}>{signed(format)(of)}</span>
);

export function changeText(before: number, after: number): string {
  if (before === 0) return after === 0 ? '–' : 'new';
  return after === 0 ? 'gone' : signed(formatPercent)((after - before) / Math.abs(before));
}

function FilePickers({ summary, files }: { summary: Summary; files: number[] }) {
  const [titles, compared] = [fileTitles(summary), comparedFiles(state, files)];
  const isCompared = (file: number) => file === compared.before || file === compared.after;
  const swap = () => navigate({ compared: { before: compared.after, after: compared.before } });
  const [before, after] = SIDES.map(([side, label]) => (
    <label key={side}>
      <span class="muted">{label}</span>
      <select
        class="file"
        title={titles[compared[side]]}
        value={compared[side]}
        onChange={({ currentTarget }) => {
          const file = Number(currentTarget.value);
          if (isCompared(file)) swap();
          else navigate({ compared: { ...compared, [side]: file } });
        }}
      >
        {files.map((file) => (
          <option key={file} value={file}>
            {titles[file]}
          </option>
        ))}
      </select>
    </label>
  ));
  const others = titles.filter((_, file) => !isCompared(file));
  return (
    <>
      {before}
      <IconButton icon="swap" label="Swap the two files" onClick={swap} />
      {after}
      {others.length > 0 && (
        <span class="muted clipped left-out" title={others.join('\n')}>
          {plural(others.length, 'file')} left out: {others.join(', ')}
        </span>
      )}
    </>
  );
}

const rangeText = ({ fromNs, toNs }: TimeRange) => `${formatDuration(toNs - fromNs)} from ${formatMoment(fromNs)}`;

function RangePickers({ before }: { before: TimeRange }) {
  const { area } = state;
  const swap = () =>
    area && analyse({ baseRange: { fromNs: area.fromNs, toNs: area.toNs } }, { area: { ...area, ...before } });
  return (
    <>
      <span class="muted">Before</span>
      <Chip
        text={rangeText(before)}
        action="Stop comparing ranges"
        onRemove={() => analyse({ baseRange: undefined })}
      />
      <IconButton icon="swap" label="Swap the two ranges" disabled={!area} onClick={swap} />
      <span class="muted">After</span>
      <span class="clipped">{area ? rangeText(area) : 'not yet selected'}</span>
    </>
  );
}

interface Props {
  summary: Summary;
  /** Undefined for slices. */
  measure: MeasureSummary | undefined;
  children(sides: Sides): ComponentChildren;
  /** Left out where runs cannot be compared. */
  ofRuns?(sides: RunSides): ComponentChildren;
}

export function Comparing({ summary, measure, children, ofRuns }: Props) {
  const { area, analysis } = state;
  const { baseRange, shares, asGraph } = analysis;
  const files = comparableFiles(summary, measure);
  const { before, after } = comparedFiles(state, files);
  const runs = useRunSides(summary, files);
  const subject = measure ? `samples of ${measure.name}` : 'slices';
  if (!baseRange && files.length < 2) {
    return (
      <p class="notice">
        Only one file has {subject}. Choose another measure, or select a range to compare with another.
      </p>
    );
  }
  const offersRuns = ofRuns && !baseRange && files.length > 2;
  const counts = offersRuns && (
    <Choice label="Compared" options={COUNTS} value={runs.isShown} onChange={runs.setShown} />
  );
  if (offersRuns && runs.isShown) {
    const hasBoth = runs.sides.before.length > 0 && runs.sides.after.length > 0;
    return (
      <>
        <div class="toolbar compared-files">
          {counts}
          <RunPickers summary={summary} files={files} sides={runs.sides} />
        </div>
        {hasBoth ? ofRuns(runs.sides) : <p class="notice">Choose some runs for each side.</p>}
      </>
    );
  }
  const sides = baseRange ? { base: baseRange, shares } : { base: { file: before }, file: after, shares };
  const hindrance =
    measure && !measure.hasTimes
      ? `The ${subject} have no times, so ranges cannot be compared.`
      : !area && 'Now select the range to compare it with: drag along the ruler, or Shift+drag over some tracks.';
  return (
    <>
      <div class="toolbar compared-files">
        {counts}
        {baseRange ? <RangePickers before={baseRange} /> : <FilePickers summary={summary} files={files} />}
        <span class="gap" />
        <span title="Shares scale Before to the same sum as After, for runs of different lengths">
          <Choice label="Scale" options={SCALES} value={shares ?? false} onChange={(shares) => analyse({ shares })} />
        </span>
        <Choice label="Form" options={FORMS} value={asGraph ?? false} onChange={(asGraph) => analyse({ asGraph })} />
      </div>
      {baseRange && hindrance ? <p class="notice">{hindrance}</p> : children(sides)}
    </>
  );
}
