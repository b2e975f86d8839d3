import { formatBytes } from '../core/format.ts';
import { close } from './opening.ts';
import { useStore } from './store.ts';

export function Loading() {
  const progress = useStore((state) => state.progress);
  const { stage, done, readBytes } = progress ?? { stage: 'reading', done: 0, readBytes: 0 };
  const doing = stage === 'reading' ? 'Reading' : 'Indexing';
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
