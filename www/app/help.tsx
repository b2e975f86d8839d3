import { formatBytes } from '../../client/format.ts';
import { HEAP_KEYS } from '../panels/heap/index.tsx';
import { TIME_KEYS } from '../panels/time/index.ts';
import { MEMORY_CHOICES, memoryBudget, setMemoryBudget } from '../state/settings.ts';
import { TIMELINE_KEYS } from '../timeline/keys.ts';
import { Dialog } from '../ui/dialog.tsx';
import type { KeyHelp } from '../ui/keys.ts';

const PAGE_KEYS: KeyHelp[] = [
  [['Ctrl+O'], 'Open files'],
  [['Q'], 'Fold or unfold the panels'],
  [['Alt+←', 'Alt+→'], 'Back, forward'],
  [['↑', '↓', 'Enter'], 'Walk a table, open a row'],
  [['?'], 'This help'],
];

export function HelpDialog({ onClose }: { onClose(): void }) {
  return (
    <Dialog title="Keys and settings" onClose={onClose}>
      <div class="key-help">
        {Object.entries({ ...TIMELINE_KEYS, ...TIME_KEYS, Heaps: HEAP_KEYS, Page: PAGE_KEYS }).map(
          ([heading, entries]) => (
            <section key={heading}>
              <h3>{heading}</h3>
              <dl class="facts">
                {entries.map(([keys, action]) => [
                  <dt key="keys">{keys.map((key) => [<kbd key={key}>{key}</kbd>, ' '])}</dt>,
                  <dd key="action">{action}</dd>,
                ])}
              </dl>
            </section>
          ),
        )}
      </div>
      <h3>Memory</h3>
      <label>
        Hold at most
        <select onChange={(event) => setMemoryBudget(Number(event.currentTarget.value))}>
          {MEMORY_CHOICES.map((bytes) => (
            <option key={bytes} value={bytes} selected={bytes === memoryBudget()}>
              {formatBytes(bytes)}
            </option>
          ))}
        </select>
      </label>
      <p class="muted">Applies to the next file. At the limit Tideroot keeps what it has and says what it left out.</p>
    </Dialog>
  );
}
