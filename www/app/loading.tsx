import { useEffect, useState } from 'preact/hooks';
import { formatBytes } from '../../client/format.ts';
import { EarlyTypes } from '../panels/heap/early-types.tsx';
import { close, downloading } from '../state/opening.ts';
import { state } from '../state/state.ts';

/** A load that is over sooner would only flash its table of types. */
const QUICK_LOAD_MS = 400;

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
  const [isSlow, setSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setSlow, QUICK_LOAD_MS, true);
    return () => clearTimeout(timer);
  }, []);
  const file = isSlow ? state.progress?.typesOf : undefined;
  return (
    <>
      <Progress isBar={!!file} />
      {file && <EarlyTypes file={file} />}
    </>
  );
}

function Progress({ isBar }: { isBar: boolean }) {
  const { doing, done, bytes } = stage();
  const figures = [done !== null && `${Math.floor(done * 100)}%`, bytes];
  return (
    <div class={isBar ? 'loading bar' : 'loading'}>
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
