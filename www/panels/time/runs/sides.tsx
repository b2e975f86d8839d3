// Which of the open files are the runs before, and which those after.
import { useState } from 'preact/hooks';
import { plural } from '../../../../client/format.ts';
import type { Summary } from '../../../../pkg/tideroot.js';
import { fileTitles } from '../../../state/files.ts';
import { state } from '../../../state/state.ts';
import { Choice } from '../../../ui/controls.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { IconButton } from '../../../ui/icon.tsx';
import { is, kept, useKept } from '../../../ui/kept.ts';

export interface RunSides {
  before: number[];
  after: number[];
}

const chosenSides = kept<RunSides | undefined>(
  'runs.sides',
  undefined,
  is.optional(is.record({ before: is.list(is.index), after: is.list(is.index) })),
);
const comparesRuns = kept('runs.shown', undefined, is.optional(is.flag));

const EARLIER_WORDS = /(?<![a-z])(base|baseline|before|old|main|master|control)(?![a-z])/i;

/** What the runs of one side may share: a folder, a name but for its last number, or a name but for all numbers. */
const LIKENESSES = [/[^/]*$/, /\d+(?=\D*$)/, /\d+/g];

/** The two sets that the files' names fall into, if they do. `files` are oldest first. */
function evidentSides(summary: Summary, files: number[]): RunSides | undefined {
  for (const unlike of LIKENESSES) {
    const stem = (file: number) => summary.files[file]?.name.replace(unlike, '') ?? '';
    const stems = [...new Set(files.map(stem))];
    const [older = [], newer = []] = stems.map((shared) => files.filter((file) => stem(file) === shared));
    if (stems.length !== 2 || Math.min(older.length, newer.length) < 2) continue;
    const [isOlderNamed, isNewerNamed] = stems.map((shared) => EARLIER_WORDS.test(shared));
    return isNewerNamed && !isOlderNamed ? { before: newer, after: older } : { before: older, after: newer };
  }
  return undefined;
}

/** Unless the user has chosen, runs are compared where names tell the sides; elsewhere the older half is Before. */
export function useRunSides(summary: Summary, files: number[]) {
  const [[chosen], [isChosen, setShown]] = [useKept(chosenSides), useKept(comparesRuns)];
  const [evident, half] = [evidentSides(summary, files), Math.floor(files.length / 2)];
  const fitted = (side: number[]) => files.filter((file) => side.includes(file));
  const sides = chosen
    ? { before: fitted(chosen.before), after: fitted(chosen.after) }
    : (evident ?? { before: files.slice(0, half), after: files.slice(half) });
  return { sides, isShown: isChosen ?? (!!evident && !state.compared), setShown };
}

const PLACES: [keyof RunSides | null, string][] = [
  ['before', 'Before'],
  ['after', 'After'],
  [null, 'Left out'],
];

export function RunPickers({ summary, files, sides }: { summary: Summary; files: number[]; sides: RunSides }) {
  const [isChoosing, setChoosing] = useState(false);
  const [, setSides] = useKept(chosenSides);
  const titles = fileTitles(summary);
  const placeOf = (file: number): keyof RunSides | null =>
    sides.before.includes(file) ? 'before' : sides.after.includes(file) ? 'after' : null;
  const move = (moved: number, to: keyof RunSides | null) => {
    const side = (place: keyof RunSides) => files.filter((file) => (file === moved ? to : placeOf(file)) === place);
    setSides({ before: side('before'), after: side('after') });
  };
  const picker = (side: keyof RunSides, label: string) => {
    const names = sides[side].map((file) => titles[file]);
    return (
      <button type="button" class="run-picker" title={names.join('\n')} onClick={() => setChoosing(true)}>
        <span class="muted">{label}</span>
        <span class="clipped">
          {plural(names.length, 'run')}
          {names.length > 0 && `: ${names[0]}`}
          {names.length > 1 && ', …'}
        </span>
      </button>
    );
  };
  const leftOut = files.filter((file) => placeOf(file) === null);
  return (
    <>
      {picker('before', 'Before')}
      <IconButton
        icon="swap"
        label="Swap the two sides"
        onClick={() => setSides({ before: sides.after, after: sides.before })}
      />
      {picker('after', 'After')}
      {leftOut.length > 0 && <span class="muted">{plural(leftOut.length, 'file')} left out</span>}
      {isChoosing && (
        <Dialog title="Which runs are which" onClose={() => setChoosing(false)}>
          {files.map((file) => (
            <div key={file} class="run-place">
              <span class="clipped" title={titles[file]}>
                {titles[file]}
              </span>
              <Choice
                label={titles[file] ?? ''}
                options={PLACES}
                value={placeOf(file)}
                onChange={(to) => move(file, to)}
              />
            </div>
          ))}
        </Dialog>
      )}
    </>
  );
}
