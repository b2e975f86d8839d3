// What times mean: how several files are aligned, the unit that they are read in, and the clock that they are shown on.
import { sentence } from '../../client/format.ts';
import { alignmentText } from '../../client/summary.ts';
import type { LoadSettings, Summary } from '../../pkg/tideroot.js';
import { fileTitles, rulerFile } from '../state/files.ts';
import { reopen } from '../state/opening.ts';
import { type Place, snapshot, state, update } from '../state/state.ts';
import { Choice } from '../ui/controls.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { toast } from '../ui/toast.tsx';

const ALIGNMENTS = { start: 'Aligned at their starts', mixed: 'Some aligned at their starts', clock: 'On one clock' };

const CLOCKS: [Place['clock'], string][] = [
  [null, "From the trace's start"],
  ['absolute', "On the file's own clock"],
  ['wall', 'As date and time'],
];

const UNITS: [LoadSettings['timeUnit'], string][] = [
  [undefined, 'Automatic'],
  ['ns', 'ns'],
  ['us', 'µs'],
  ['ms', 'ms'],
  ['s', 's'],
];

async function align(wanted: 'start' | 'clock'): Promise<void> {
  await reopen({ align: wanted });
  const outcome = snapshot().summary?.timeline?.alignment;
  if (outcome && outcome !== wanted) toast('These files have no clock in common');
}

export function AlignmentSwitch({ summary }: { summary: Summary }) {
  const alignment = summary.timeline?.alignment;
  if (!alignment) return null;
  const offered = Object.entries(ALIGNMENTS).filter(([value]) => value !== 'mixed' || value === alignment);
  return (
    <select
      class="alignment"
      aria-label="How the files are aligned"
      title={sentence(alignmentText(summary) ?? '')}
      value={alignment}
      onChange={({ currentTarget }) => align(currentTarget.value as 'start' | 'clock')}
    >
      {offered.map(([value, title]) => (
        <option key={value} value={value}>
          {title}
        </option>
      ))}
    </select>
  );
}

export function ClocksDialog({ summary, onClose }: { summary: Summary; onClose(): void }) {
  const { clock, settings } = state;
  const files = summary.timeline?.files ?? [];
  const dated = files.filter((file) => summary.files[file]?.wallClock).length;
  const ruler = files.length > 1 ? fileTitles(summary)[rulerFile(state) ?? -1] : undefined;
  return (
    <Dialog title="Times" onClose={onClose}>
      <h3>Show times</h3>
      <Choice
        label="Show times"
        options={CLOCKS.filter(([offered]) => offered !== 'wall' || dated > 0)}
        value={clock}
        onChange={(clock) => update({ clock })}
      />
      <p class="muted">
        {dated === 0 && 'This recording does not tell its date. '}
        {dated > 0 && dated < files.length && 'Not every file tells its date. '}
        {ruler && `The ruler follows ${ruler}, and each slice its own file.`}
      </p>
      <h3>Unit of the times in trace JSON</h3>
      <Choice
        label="Time unit"
        options={UNITS}
        value={settings.timeUnit}
        onChange={(timeUnit) => reopen({ timeUnit })}
      />
      <p class="muted">
        The format prescribes microseconds, but some programs write another unit. Choosing one reads the files again.
      </p>
    </Dialog>
  );
}
