import { formatBytes } from '../../client/format.ts';
import { close } from '../state/opening.ts';
import { state } from '../state/state.ts';

export function Loading() {
  const { progress } = state;
  const { stage, done = null, readBytes = 0 } = progress ?? {};
  // There is no progress until the core has been downloaded and compiled.
  const doing = stage ? { reading: 'Reading', indexing: 'Indexing' }[stage] : 'Starting';
  const figures = [done !== null && `${Math.floor(done * 100)}%`, stage === 'reading' && formatBytes(readBytes)];
  return (
    <div class="loading">
      <p>
        {doing} <span class="muted">{figures.filter(Boolean).join(' · ')}</span>
      </p>
      <progress aria-label={doing} value={done ?? undefined} />
      <button type="button" onClick={close}>
        Cancel
      </button>
    </div>
  );
}
