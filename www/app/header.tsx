import { useLayoutEffect, useState } from 'preact/hooks';
import { printable } from '../../client/printable.ts';
import type { Summary } from '../../pkg/tideroot.js';
import { ObjectSearchBox } from '../panels/heap/objects.tsx';
import { FunctionSearchBox } from '../panels/time/profile/search-box.tsx';
import { SearchBox } from '../panels/time/search-box.tsx';
import { isReport } from '../share/report.ts';
import { ShareDialog } from '../share/share-dialog.tsx';
import { close } from '../state/opening.ts';
import { state } from '../state/state.ts';
import { Icon, IconButton } from '../ui/icon.tsx';
import { usePageKeys } from '../ui/keys.ts';
import { titleOf } from '../worker/input.ts';
import { AlignmentSwitch, ClocksDialog } from './clocks.tsx';
import { chooseFiles } from './file-input.tsx';
import { HelpDialog } from './help.tsx';
import { RecordingDialog } from './recording.tsx';

function Search({ summary: { timeline, profile, hasHeapData } }: { summary: Summary }) {
  if (timeline) return <SearchBox />;
  return profile && !hasHeapData ? <FunctionSearchBox /> : <ObjectSearchBox />;
}

export function Header() {
  const title = state.trace ? titleOf(state.inputs) : '';
  const { summary } = state;
  const [dialog, setDialog] = useState<'help' | 'recording' | 'clocks' | 'share'>();
  const onClose = () => setDialog(undefined);
  document.title = title ? `${printable(title)} – Tideroot` : 'Tideroot';
  // A dialog is about the files that it was opened on.
  useLayoutEffect(onClose, [state.inputs]);
  usePageKeys((event) => {
    if (event.key === '?') setDialog('help');
    return event.key === '?';
  });
  return (
    <header class={title ? 'header has-trace' : 'header'}>
      <Brand />
      {title && (
        <>
          <h1 title={title}>{title}</h1>
          {summary && <IconButton icon="info" label="About this recording" onClick={() => setDialog('recording')} />}
          {summary?.timeline && (
            <IconButton icon="clock" label="Clock and time unit" onClick={() => setDialog('clocks')} />
          )}
          {summary && <AlignmentSwitch summary={summary} />}
        </>
      )}
      <div class="header-middle">{summary && <Search summary={summary} />}</div>
      {summary && summary.warnings.length > 0 && (
        <button type="button" class="warning" onClick={() => setDialog('recording')}>
          <Icon name="warning" />
          <span>
            {summary.warnings.length}
            <span class="wordy">{summary.warnings.length === 1 ? ' warning' : ' warnings'}</span>
          </span>
        </button>
      )}
      <button type="button" class="quiet" onClick={chooseFiles}>
        <Icon name="open" />
        <span class="wordy">Open</span>
      </button>
      {summary && (
        <button type="button" class="quiet" onClick={() => setDialog('share')}>
          <Icon name="share" />
          <span class="wordy">Share</span>
        </button>
      )}
      <IconButton icon="help" label="Keys and settings (?)" onClick={() => setDialog('help')} />
      {dialog === 'help' && <HelpDialog onClose={onClose} />}
      {dialog === 'recording' && summary && <RecordingDialog summary={summary} onClose={onClose} />}
      {dialog === 'clocks' && summary && <ClocksDialog summary={summary} onClose={onClose} />}
      {dialog === 'share' && summary && <ShareDialog onClose={onClose} />}
    </header>
  );
}

function Brand() {
  // The page's own icon, which a packed report has inline.
  const icon = document.querySelector<HTMLLinkElement>('link[rel=icon]')?.href;
  const brand = (
    <>
      <img src={icon} alt="" width={18} height={18} />
      <span class="wordy">Tideroot</span>
    </>
  );
  // A report's start page would offer no way back to it.
  if (isReport()) return <span class="brand">{brand}</span>;
  return (
    <button type="button" class="quiet brand" title="Back to the start page" onClick={close}>
      {brand}
    </button>
  );
}
