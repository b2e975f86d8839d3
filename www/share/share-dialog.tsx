import { useEffect, useState } from 'preact/hooks';
import { messageOf } from '../../client/commands.ts';
import { formatBytes, sentence } from '../../client/format.ts';
import { formatLink, parseLink } from '../../client/link.ts';
import { PACK_WARNING, packReport } from '../../client/packing.ts';
import { snapshot } from '../state/state.ts';
import { Dialog } from '../ui/dialog.tsx';
import { copyText, saveFile } from '../ui/output.ts';
import { fragmentOf } from './following.ts';
import { fetchBlob, isReport } from './report.ts';
import './share.css';

async function saveReport(fragment: string, onProgress: (bytes: number) => void): Promise<void> {
  const { inputs } = snapshot();
  const files = inputs.map(async (input) => ({
    name: input.name,
    bytes: 'url' in input ? await fetchBlob(input.url) : input,
    modifiedMs: input.lastModified,
  }));
  const { place, settings } = parseLink(fragment);
  const template = await (await fetchBlob('report.html')).text();
  const parts: Blob[] = [];
  for await (const piece of packReport(template, await Promise.all(files), formatLink({ place, settings }))) {
    parts.push(new Blob([piece]));
    onProgress(parts.reduce((sum, part) => sum + part.size, 0));
  }
  saveFile(`${inputs[0]?.name.split(/[./]/)[0] || 'report'}.html`, parts, 'text/html');
}

export function ShareDialog({ onClose }: { onClose(): void }) {
  const [fragment, setFragment] = useState('');
  const [packing, setPacking] = useState<{ bytes: number } | { failure: string }>();
  useEffect(() => {
    fragmentOf(snapshot()).then(setFragment, () => undefined);
  }, []);
  const link = location.href.replace(/#.*|$/, () => fragment);
  const isLocal = snapshot().inputs.some((input) => input instanceof File);
  const pack = () => {
    setPacking({ bytes: 0 });
    saveReport(fragment, (bytes) => setPacking({ bytes })).then(onClose, (thrown) =>
      setPacking({ failure: messageOf(thrown) }),
    );
  };
  const isPacking = packing && 'bytes' in packing;
  return (
    <Dialog title="Share" onClose={onClose}>
      <h3>A link to this view</h3>
      <div class="share-row">
        <input readOnly aria-label="Link" value={link} onFocus={(event) => event.currentTarget.select()} />
        <button type="button" class="primary" onClick={() => copyText(link, 'the link').then(onClose)}>
          Copy link
        </button>
      </div>
      <p class="muted">
        {isLocal
          ? 'The link does not hold the recording. Send the file too: the link asks for it, then restores this view.'
          : 'It downloads the recording from where this page did, and restores this view.'}
      </p>
      {!isReport() && (
        <>
          <h3>One file that opens offline</h3>
          <p class="warning boxed">{PACK_WARNING}</p>
          <div class="share-row">
            <button type="button" disabled={isPacking} onClick={pack}>
              Save report
            </button>
            {isPacking && <span class="muted">Packing: {formatBytes(packing.bytes)}</span>}
          </div>
          {packing && 'failure' in packing && (
            <p class="failure boxed" role="alert">
              No report was saved: {sentence(packing.failure)}
            </p>
          )}
        </>
      )}
    </Dialog>
  );
}
