// The steps that reshape a profile: how they are offered, worded and undone.
import { useState } from 'preact/hooks';
import { MATCH_ACTIONS, type MatchAction, partsOf, stepOf, stepText } from '../../../../client/link-analysis.ts';
import type { FunctionMatch, FunctionRow, MeasureSummary, ProfileStep } from '../../../../pkg/tideroot.js';
import { analyse } from '../../../state/analysis.ts';
import { state } from '../../../state/state.ts';
import { Chip } from '../../../ui/controls.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { MenuButton, type MenuItem } from '../../../ui/menu.tsx';
import { copyText } from '../../../ui/output.ts';
import { labelsOf } from './view.ts';

const ACTIONS: Record<MatchAction, { verb: string; note: string }> = {
  focus: { verb: 'Focus on', note: 'it becomes the root' },
  only: { verb: 'Only samples with', note: 'whole stacks stay' },
  hide: { verb: 'Hide', note: 'its callers get its weight' },
  drop: { verb: 'Drop samples with', note: 'their weight goes' },
};

const PLAIN_STEPS = { foldRecursion: 'Fold recursion', groupByPackage: 'Group by package' };

const FIELDS = { name: 'whose name holds', file: 'whose file or library holds', package: 'in the package' };

export const HIDE_PLATFORM = stepOf('hide', { platform: true });

function matchText({ exactName, name, file, package: within }: FunctionMatch): string {
  if (name) return `“${name}”`;
  if (file) return `file ${file}`;
  return within ? `package ${within}` : (exactName ?? "the runtime's own code");
}

function describe(step: ProfileStep): string {
  if (typeof step === 'string') return PLAIN_STEPS[step];
  const [action, match] = partsOf(step);
  return `${ACTIONS[action].verb} ${matchText(match)}`;
}

const isTaken = (step: ProfileStep) => state.analysis.steps?.map(stepText).includes(stepText(step));

export const stepsWith = (step: ProfileStep) => [...(state.analysis.steps ?? []), ...(isTaken(step) ? [] : [step])];

const takeStep = (step: ProfileStep) => analyse({ steps: stepsWith(step) });

const itemOf = (step: ProfileStep, note?: string): MenuItem => ({
  title: describe(step),
  note,
  run: () => takeStep(step),
});

export function functionItems({
  name,
  source,
  file,
  package: within,
}: Pick<FunctionRow, 'name' | 'source'> & Partial<Pick<FunctionRow, 'file' | 'package'>>): MenuItem[] {
  const match = source ? { exactName: name, source } : { exactName: name };
  return [
    ...MATCH_ACTIONS.map((action) => itemOf(stepOf(action, match), ACTIONS[action].note)),
    ...(file ? [itemOf(stepOf('hide', { file }))] : []),
    ...(within && within !== file ? [itemOf(stepOf('hide', { package: within }))] : []),
    { title: 'Copy its name', run: () => copyText([name], 'the name') },
  ];
}

function MatchDialog({ onClose }: { onClose(): void }) {
  function submit(event: SubmitEvent & { currentTarget: HTMLFormElement }): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    takeStep(stepOf(form.get('action') as MatchAction, { [String(form.get('field'))]: String(form.get('text')) }));
    onClose();
  }
  return (
    <Dialog title="By name, file or package" onClose={onClose}>
      <form class="match-form" onSubmit={submit}>
        <select name="action" aria-label="Action">
          {(['hide', 'drop', 'only', 'focus'] as const).map((action) => (
            <option key={action} value={action}>
              {ACTIONS[action].verb} functions
            </option>
          ))}
        </select>
        <select name="field" aria-label="Matched by">
          {Object.entries(FIELDS).map(([field, title]) => (
            <option key={field} value={field}>
              {title}
            </option>
          ))}
        </select>
        <input name="text" aria-label="Text" required autofocus spellcheck={false} autocomplete="off" />
        <button type="submit" class="primary">
          Apply
        </button>
      </form>
      <p class="muted">
        Hiding takes frames out of the stacks, and their callers get their weight. Dropping takes whole samples out.
      </p>
    </Dialog>
  );
}

export function StepMenu() {
  const [isAsking, setAsking] = useState(false);
  const offered: ProfileStep[] = [HIDE_PLATFORM, 'foldRecursion', 'groupByPackage'];
  const items = [
    ...offered.filter((step) => !isTaken(step)).map((step) => itemOf(step)),
    { title: 'By name, file or package…', note: 'hide, drop, keep or focus', run: () => setAsking(true) },
  ];
  return (
    <>
      <MenuButton label="Reshape" items={items} />
      {isAsking && <MatchDialog onClose={() => setAsking(false)} />}
    </>
  );
}

/** In the order in which they apply. */
export function StepChips({ measure }: { measure: MeasureSummary }) {
  const { steps = [], labels = [] } = state.analysis;
  const chips = [
    ...labelsOf(measure).map((label) => ({
      text: `${label[0]}: ${label[1] || '(none)'}`,
      onRemove: () => analyse({ labels: labels.filter((other) => other !== label) }),
    })),
    ...steps.map((step) => ({
      text: describe(step),
      onRemove: () => analyse({ steps: steps.filter((other) => other !== step) }),
    })),
  ];
  return (
    <>
      {chips.map((chip, index) => (
        <Chip key={index} action={`Undo: ${chip.text}`} {...chip} />
      ))}
      {chips.length > 1 && (
        <button type="button" class="link" onClick={() => analyse({ steps: undefined, labels: undefined })}>
          Undo all
        </button>
      )}
    </>
  );
}
