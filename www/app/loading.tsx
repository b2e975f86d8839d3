import { formatBytes } from '../../client/format.ts';
import { close, downloading } from '../state/opening.ts';
import { state } from '../state/state.ts';

/** Each stage rises from nothing. Reading goes on during a download, and is shown if it outlasts it. */
function stage(): { doing: string; done: number | null; bytes?: string } {
  const [{ progress }, download] = [state, downloading.value];
  if (progress?.stage === 'indexing') return { doing: 'Indexing', done: progress.done };
  if (download) {
    const { arrivedBytes, totalBytes } = download;
    const bytes = formatBytes(arrivedBytes) + (totalBytes ? ` of ${formatBytes(totalBytes)}` : '');
    return { doing: 'Downloading', done: totalBytes ? arrivedBytes / totalBytes : null, bytes };
  }
  // There is no progress until the core has been downloaded and compiled.
  if (!progress) return { doing: 'Starting', done: null };
  return {
    doing: 'Reading',
    done: progress.done,
    bytes: progress.readBytes > 0 ? formatBytes(progress.readBytes) : '',
  };
}

export function Loading() {
  const { doing, done, bytes } = stage();
  const figures = [done !== null && `${Math.floor(done * 100)}%`, bytes];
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
