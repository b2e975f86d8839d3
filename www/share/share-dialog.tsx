import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../client/commands.ts';
import { sentence } from '../../client/format.ts';
import { type Link, parseLink } from '../../client/link.ts';
import { typedTexts } from '../../client/link-privacy.ts';
import { VALUES_WARNING } from '../../client/packing.ts';
import { LEFT_OUT, REMAINS } from '../../client/scrub.ts';
import { snapshot } from '../state/state.ts';
import { Dialog } from '../ui/dialog.tsx';
import { copyText } from '../ui/output.ts';
import { fragmentOf } from './following.ts';
import { lacksValues } from './report.ts';
import { type Saving, saveFindings, saveReport } from './saving.ts';
import './share.css';

export function ShareDialog({ onClose }: { onClose(): void }) {
  const [fragment, setFragment] = useState<string>();
  useEffect(() => {
    fragmentOf(snapshot()).then(setFragment, () => undefined);
  }, []);
  const link = parseLink(fragment ?? '');
  return (
    <Dialog title="Share" onClose={onClose}>
      <h3>A link to this view</h3>
      {location.protocol === 'file:' ? (
        <p class="muted">
          This page is a file on your machine, so no link leads to it. Save a report, which has this view and your
          notes.
        </p>
      ) : (
        <LinkBox fragment={fragment} link={link} onCopied={onClose} />
      )}
      <Files link={link} isReady={fragment !== undefined} onSaved={onClose} />
    </Dialog>
  );
}

function reachOf({ files }: Link): string {
  if (/^(127\.|localhost$|\[::1\]$)/.test(location.hostname))
    return 'It works on this machine only, while its server runs. To others, send a report.';
  if (files.length > 0) return 'It does not hold the recording. Send the file too: the link asks for it.';
  return 'It downloads the recording from where this page did.';
}

function LinkBox({ fragment, link, onCopied }: { fragment: string | undefined; link: Link; onCopied(): void }) {
  const box = useRef<HTMLInputElement>(null);
  const [isRefused, setRefused] = useState(false);
  const address = fragment === undefined ? '' : location.href.replace(/#.*|$/, () => fragment);
  async function copy(): Promise<void> {
    if (await copyText(address, 'the link')) return onCopied();
    setRefused(true);
    box.current?.focus();
  }
  return (
    <>
      <div class="share-row">
        <input ref={box} readOnly aria-label="Link" value={address} onFocus={(event) => event.currentTarget.select()} />
        <button type="button" class="primary" disabled={!address} onClick={copy}>
          Copy link
        </button>
      </div>
      {isRefused && (
        <p role="alert">The browser does not let this page copy. The link is selected: copy it yourself.</p>
      )}
      <p class="muted">It holds all that you chose and typed here. {reachOf(link)}</p>
    </>
  );
}

const List = ({ title, items }: { title: string; items: string[] }) => (
  <section aria-label={title}>
    <h4>{title}</h4>
    <ul>
      {items.map((item) => (
        <li key={item}>{item}</li>
      ))}
    </ul>
  </section>
);

/** One piece of work at a time, which ends with the dialog. */
function useSaving(withValues: boolean, onSaved: () => void) {
  const [status, setStatus] = useState<{ progress?: string; failure?: string }>({});
  const running = useRef<AbortController>(undefined);
  useLayoutEffect(() => () => running.current?.abort(), []);
  async function run(save: (saving: Saving) => Promise<void>): Promise<void> {
    if (running.current) return;
    running.current = new AbortController();
    const { signal } = running.current;
    setStatus({ progress: 'Reading' });
    try {
      await save({ withValues, signal, onProgress: (progress) => setStatus({ progress }) });
      onSaved();
    } catch (thrown) {
      setStatus(signal.aborted ? {} : { failure: messageOf(thrown) });
    }
    running.current = undefined;
  }
  return { ...status, run };
}

function Files({ link, isReady, onSaved }: { link: Link; isReady: boolean; onSaved(): void }) {
  const [withValues, setWithValues] = useState(false);
  const [keepsTyped, setKeepsTyped] = useState(false);
  const { progress, failure, run } = useSaving(withValues, onSaved);
  const texts = withValues ? [] : typedTexts(link.place);
  // A disabled button would lose the focus, and Esc with it.
  const button = (title: string, save: (saving: Saving) => Promise<void>) => (
    <button type="button" aria-disabled={!isReady || !!progress} onClick={() => isReady && run(save)}>
      {title}
    </button>
  );
  const box = (title: string, isOn: boolean, set: (isOn: boolean) => void) => (
    <label class="share-choice" title={title}>
      <input type="checkbox" checked={isOn} disabled={!!progress} onChange={() => set(!isOn)} />
      <span class="clipped">{title}</span>
    </label>
  );
  return (
    <>
      <h3>A file that opens offline</h3>
      <div class="share-offers">
        <div>{button('Save report', (saving) => saveReport(link, keepsTyped, saving))}</div>
        <p class="muted">The viewer and the whole recording, at this view. It does not carry the SQL engine.</p>
        <div>
          {button('Save findings', (saving) => saveFindings('html', saving))}
          {button('As Markdown', (saving) => saveFindings('markdown', saving))}
        </div>
        <p class="muted">Findings only: a few kilobytes, with no recording.</p>
      </div>
      {progress && <p role="status">{progress}… Closing this window cancels it.</p>}
      {failure && (
        <p class="failure boxed" role="alert">
          Nothing was saved: {sentence(failure)}
        </p>
      )}
      {!lacksValues() && box("Keep the program's values", withValues, setWithValues)}
      {texts.length > 0 && box(`Keep my searches and filters: “${texts.join('”, “')}”`, keepsTyped, setKeepsTyped)}
      {withValues ? (
        <p class="warning boxed">{VALUES_WARNING}</p>
      ) : (
        <div class="share-contents">
          <List
            title="Left out"
            items={
              texts.length > 0 && !keepsTyped
                ? [...LEFT_OUT, 'your searches, filters and SQL, so lists open unfiltered']
                : LEFT_OUT
            }
          />
          <List title="Still in a report" items={[...REMAINS, 'your marks and notes']} />
        </div>
      )}
    </>
  );
}
