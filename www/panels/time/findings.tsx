// What stands out in a recording's time, in a few sentences that each lead to their place.
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { formatDuration } from '../../../client/format.ts';
import { withoutAccounts } from '../../../client/scrub.ts';
import type { Finding, FindingKind } from '../../../pkg/tideroot.js';
import { analyse } from '../../state/analysis.ts';
import { fileTitles } from '../../state/files.ts';
import { useQuery } from '../../state/queries.ts';
import { openTrace, snapshot, state } from '../../state/state.ts';
import { TAB_IDS, type Tab } from '../../state/tabs.ts';
import { goTo, timelinePainted } from '../../state/timeline.ts';
import { IconButton } from '../../ui/icon.tsx';
import { is, kept, useKept } from '../../ui/kept.ts';
import { useKeptScroll } from '../../ui/kept-scroll.ts';
import { copyText } from '../../ui/output.ts';
import { Status } from '../../ui/status.tsx';
import { toastFailure } from '../../ui/toast.tsx';
import { barOf } from './selection-parts.tsx';
import { Sentence } from './why/sentence.tsx';
import './findings.css';

const KINDS: Record<FindingKind, string> = {
  frame: 'Frame',
  interaction: 'Interaction',
  task: 'Long task',
  outlier: 'Outlier',
  lock: 'Lock',
  pause: 'Pause',
  remark: 'Remark',
};

const chosenFile = kept('findings.file', null, is.nullable(is.index));

/** Undefined for all of them. */
const fileOf = (chosen: number | null) => snapshot().summary?.timeline?.files.find((file) => file === chosen);

function Row({ finding: { kind, sentence, lostNs, place, measure }, mostNs }: { finding: Finding; mostNs: number }) {
  const isVisited = place.slice !== null && JSON.stringify(place.slice) === JSON.stringify(state.selection);
  return (
    <li aria-current={isVisited}>
      <button type="button" class="finding" title="Go there, and see why" onClick={() => goTo(place, { fit: true })}>
        <span class="kind muted">{KINDS[kind]}</span>
        <span class="lost" style={barOf(lostNs / mostNs)} title="The time lost, over all the times that it happened">
          {lostNs > 0 && formatDuration(lostNs)}
        </span>
        <span class="text">
          <Sentence text={sentence} />
        </span>
      </button>
      {measure !== null && (
        <button type="button" class="link" onClick={() => analyse({ measure }, { tab: 'flame', area: null })}>
          Flame graph
        </button>
      )}
    </li>
  );
}

function FindingsPanel() {
  const [file] = useKept(chosenFile);
  // The picture comes first.
  const [isDrawn, setDrawn] = useState(false);
  useLayoutEffect(() => void timelinePainted().then(() => setDrawn(true)), []);
  const asked = useQuery('findings', isDrawn ? { file: fileOf(file) } : null);
  const { rows = [], sentence } = asked.answer ?? {};
  const list = useRef<HTMLDivElement>(null);
  useKeptScroll(list, 'findings', file);
  const mostNs = Math.max(...rows.map(({ lostNs }) => lostNs));
  return (
    <div class="findings" ref={list}>
      <Status of={isDrawn ? asked : { pending: true }} />
      {sentence && <p class="notice">{sentence}</p>}
      {rows.length > 0 && (
        <ol>
          {rows.map((finding, index) => (
            <Row key={index} finding={finding} mostNs={mostNs} />
          ))}
        </ol>
      )}
    </div>
  );
}

function FindingsControls() {
  const [chosen, choose] = useKept(chosenFile);
  const { summary } = state;
  const [files, titles, file] = [summary?.timeline?.files ?? [], summary ? fileTitles(summary) : [], fileOf(chosen)];
  const copy = async () => {
    const { rows, sentence } = await openTrace().query('findings', { file });
    const names = (file === undefined ? files : [file]).map((file) => titles[file]).join(', ');
    const lines = sentence ? [sentence] : rows.map((row, index) => `${index + 1}. ${row.sentence}`);
    await copyText([`Findings in ${names}`, '', ...lines].map(withoutAccounts), 'the findings');
  };
  return (
    <>
      {files.length > 1 && (
        <select
          class="findings-file"
          aria-label="File of the findings"
          value={file ?? ''}
          onChange={({ currentTarget: { value } }) => choose(value === '' ? null : Number(value))}
        >
          <option value="">All files</option>
          {files.map((file) => (
            <option key={file} value={file}>
              {titles[file]}
            </option>
          ))}
        </select>
      )}
      <IconButton icon="copy" label="Copy the findings" onClick={() => copy().catch(toastFailure)} />
    </>
  );
}

export const FINDINGS_TAB: Tab = {
  id: TAB_IDS.findings,
  title: 'Findings',
  section: 'time',
  // The slices of a plain profile are only estimates, of which nothing can be said that its flame graph does not.
  isShown: ({ timeline, hasHeapData }) =>
    timeline !== null && (timeline.opensOnFindings || timeline.threadSlices > 0 || hasHeapData),
  Panel: FindingsPanel,
  Controls: FindingsControls,
};
