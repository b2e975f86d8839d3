import { useEffect, useRef, useState } from 'preact/hooks';
import { exportPieces } from '../../../client/export.ts';
import { formatBytes } from '../../../client/format.ts';
import { type Area, snapshot } from '../../state/state.ts';
import { saveFile } from '../../ui/output.ts';
import { toast, toastFailure } from '../../ui/toast.tsx';

/** Saves the area, or the whole trace, as Chrome JSON. */
export function SaveRange({ area }: { area: Area | null }) {
  const [savedBytes, setSavedBytes] = useState<number>();
  const control = useRef<AbortController>(undefined);
  useEffect(() => () => control.current?.abort(), []);

  async function save(): Promise<void> {
    const { trace, inputs } = snapshot();
    if (!trace) return;
    control.current = new AbortController();
    const { signal } = control.current;
    // As blobs, the pieces can leave the page's memory.
    const parts: Blob[] = [];
    let bytes = 0;
    setSavedBytes(0);
    try {
      for await (const text of exportPieces((options) => trace.query('export', options, { signal }), { ...area })) {
        const part = new Blob([text]);
        parts.push(part);
        bytes += part.size;
        setSavedBytes(bytes);
      }
      saveFile(`${inputs[0]?.name.split(/[./]/)[0]}-${area ? 'range' : 'whole'}.json`, parts, 'application/json');
      toast(`Saved ${formatBytes(bytes)} of Chrome JSON`);
    } catch (thrown) {
      toastFailure(thrown);
    }
    setSavedBytes(undefined);
  }

  const idle = area ? 'Save range' : 'Save as JSON';
  return (
    <button
      type="button"
      class="quiet"
      title="Save as Chrome JSON, which Perfetto opens too"
      onClick={() => (savedBytes === undefined ? save() : control.current?.abort())}
    >
      {savedBytes === undefined ? idle : `Cancel at ${formatBytes(savedBytes)}`}
    </button>
  );
}
