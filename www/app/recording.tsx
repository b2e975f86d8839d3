// What the open files hold, and what was lost in reading them.
import { useState } from 'preact/hooks';
import { formatDuration, sentence } from '../../client/format.ts';
import { summaryFacts, warningText } from '../../client/summary.ts';
import type { Summary, WarningRow } from '../../pkg/tideroot.js';
import { fileTitles } from '../state/files.ts';
import { reopen } from '../state/opening.ts';
import { snapshot } from '../state/state.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Facts } from '../ui/facts.tsx';
import { Icon, IconButton } from '../ui/icon.tsx';
import { isNaming } from '../worker/roles.ts';

export function RecordingDialog({ summary, onClose }: { summary: Summary; onClose(): void }) {
  const titles = fileTitles(summary);
  return (
    <Dialog title="This recording" onClose={onClose}>
      {summary.warnings.map((warning) => (
        <p key={warning} class="warning boxed">
          {sentence(warningText(summary, warning))}
        </p>
      ))}
      <h3>Contents</h3>
      <Facts facts={summaryFacts(summary)} />
      {summary.files.map((file, index) => (
        <section key={file}>
          <h3>{titles[index]}</h3>
          <Facts facts={[['Format', file.format], ...file.facts]} />
        </section>
      ))}
      {summary.passedOver.length > 0 && (
        <section>
          <h3>Passed over</h3>
          <p>No recording was found in {summary.passedOver.join(', ')}.</p>
        </section>
      )}
    </Dialog>
  );
}

/** In place of the panels, for files that were read and hold nothing to show. */
export function NothingToShow({ summary }: { summary: Summary }) {
  const holdsOnlyNames = summary.files.every((_, file) => isNaming(summary, file));
  const warnings = holdsOnlyNames ? [] : summary.warnings;
  const hint = warnings.length === 0 ? ' Check that the recorder was on while the program ran.' : '';
  return (
    <div class="notice nothing">
      <p>
        {holdsOnlyNames
          ? 'This only gives names to a recording. Drop or open that recording, and the two are read together.'
          : `This recording holds no events, samples or objects.${hint}`}
      </p>
      {warnings.map((warning) => (
        <p key={warning}>{sentence(warningText(summary, warning))}</p>
      ))}
    </div>
  );
}

const LOSSES: WarningRow['kind'][] = ['memory-limit', 'truncated', 'lost-events'];

/** A loss that changes what the picture means is said in the open, not only behind the warnings button. */
export function LossBanner({ summary }: { summary: Summary }) {
  const [isDismissed, setDismissed] = useState(false);
  const { settings } = snapshot();
  const namesLeftOutFile = ({ message }: WarningRow) =>
    summary.passedOver.some((name) => message.includes(`${name}: `));
  const losses = LOSSES.flatMap((kind) => summary.warnings.filter((warning) => warning.kind === kind));
  const loss = losses[0] ?? summary.warnings.find(namesLeftOutFile);
  const stopped = summary.files.find((file) => file.resumeAt !== null);
  if (isDismissed || !(loss || settings.resumeAt)) return null;
  return (
    <div class="warning banner" role="status">
      <Icon name="warning" />
      <span>
        {settings.resumeAt && 'This is a later part of the recording; times count from its start. '}
        {loss && sentence(warningText(summary, loss))}
      </span>
      {stopped && (
        <button type="button" onClick={() => reopen({ resumeAt: stopped.resumeAt ?? undefined })}>
          Open the part after {formatDuration(stopped.stoppedAtNs ?? 0)}
        </button>
      )}
      {settings.resumeAt && (
        <button type="button" onClick={() => reopen({ resumeAt: undefined })}>
          Open the first part
        </button>
      )}
      <IconButton icon="close" label="Dismiss" onClick={() => setDismissed(true)} />
    </div>
  );
}
