// The bar above every view of a recording with samples: what is measured, and how the samples are narrowed.
import { plural } from '../../../../client/format.ts';
import { SLICES } from '../../../../client/link-analysis.ts';
import type { MeasureSummary } from '../../../../pkg/tideroot.js';
import { analyse, measuresOf } from '../../../state/analysis.ts';
import { state } from '../../../state/state.ts';
import type { MenuItem } from '../../../ui/menu.tsx';
import { AreaChip } from '../area-chip.tsx';
import { HIDE_PLATFORM, StepChips, StepMenu, stepsWith } from './steps.tsx';
import { choose, labelsOf, UNITS } from './view.ts';
import './profile.css';

/** What the usual measures mean, by pprof's names for them. */
const MEANINGS: Record<string, string> = {
  samples: 'How often a stack was seen',
  cpu: 'Time on a processor',
  wall: 'Elapsed time, waiting included',
  delay: 'Time spent waiting for a lock',
  contentions: 'How often a lock was waited for',
  alloc_space: 'Bytes allocated, freed or not',
  alloc_objects: 'Objects allocated, freed or not',
  inuse_space: 'Bytes not yet freed',
  inuse_objects: 'Objects not yet freed',
};

function questions(measures: MeasureSummary[]): MenuItem[] {
  const [delay, allocated] = ['delay', 'alloc_space'].map((name) =>
    measures.find((measure) => measure.name === name && measure.sum !== 0),
  );
  const whichLock = ({ name, labels }: MeasureSummary) => {
    const label = labels.find((key) => /monitor|lock/i.test(key));
    choose({ label, value: undefined, key: undefined, filter: undefined });
    // Where locks have no names, the code that takes one stands for it.
    analyse({ measure: name, steps: stepsWith(HIDE_PLATFORM) }, { tab: label ? 'labels' : 'stats' });
  };
  const whoAllocates = ({ name }: MeasureSummary) => {
    choose({ key: undefined, filter: undefined });
    analyse({ measure: name, steps: stepsWith(HIDE_PLATFORM) }, { tab: 'stats' });
  };
  return [
    ...(delay ? [{ title: 'Which lock?', run: () => whichLock(delay) }] : []),
    ...(allocated ? [{ title: 'Who allocates?', run: () => whoAllocates(allocated) }] : []),
  ];
}

/** `measure` is undefined while the slices are shown. */
export function MeasureBar({ measure, hasSlices }: { measure: MeasureSummary | undefined; hasSlices: boolean }) {
  const measures = measuresOf(state.summary);
  return (
    <div class="toolbar measure-bar">
      <fieldset class="choice" aria-label="Measure">
        {hasSlices && (
          <button
            type="button"
            title="The recorded slices' time"
            aria-pressed={!measure}
            onClick={() => analyse({ measure: SLICES })}
          >
            Slices
          </button>
        )}
        {measures.map((offered) => {
          const { name, unit, sum, samples } = offered;
          return (
            <button
              key={name}
              type="button"
              title={`${Object.hasOwn(MEANINGS, name) ? MEANINGS[name] : `In ${unit}`}. ${plural(samples, 'sample')}`}
              aria-pressed={offered === measure}
              onClick={() => analyse({ measure: name })}
            >
              {name} <span class="muted">{UNITS[unit].format(sum)}</span>
            </button>
          );
        })}
      </fieldset>
      {measure && <StepMenu />}
      {measure && <StepChips measure={measure} />}
      <span class="questions">
        {questions(measures).map(({ title, run }) => (
          <button key={title} type="button" onClick={run}>
            {title}
          </button>
        ))}
      </span>
    </div>
  );
}

/** Which of a measure's samples a panel is about. */
export function SampleScope({ measure }: { measure: MeasureSummary }) {
  const { area, tab } = state;
  const isSummed = measure.files.length > 1 && tab !== 'compare';
  return (
    <>
      {measure.hasTimes ? (
        <AreaChip area={area} />
      ) : (
        area && <span class="muted">No times, so the area does not apply</span>
      )}
      {isSummed && <span class="muted nowrap">{measure.files.length} files added up</span>}
    </>
  );
}

/** Why a view is empty. */
export function NoSamples({ measure }: { measure: MeasureSummary }) {
  const { area, analysis, summary } = state;
  if (measure.sum !== 0) {
    const isNarrowed = analysis.steps?.length || labelsOf(measure).length;
    return (
      <>
        {isNarrowed
          ? 'The steps above leave no samples here.'
          : area
            ? 'No samples lie here.'
            : 'These samples have no stacks.'}
      </>
    );
  }
  const other = measuresOf(summary).find(({ sum }) => sum !== 0);
  if (!other) return <>This profile holds no samples.</>;
  return (
    <>
      Everything is zero in {measure.name}.{' '}
      <button type="button" class="link" onClick={() => analyse({ measure: other.name })}>
        Show {other.name}, which has {UNITS[other.unit].format(other.sum)}
      </button>
    </>
  );
}
