// The timeline above and the tabs below.
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Summary } from '../../pkg/tideroot.js';
import { HEAP_TABS } from '../panels/heap/index.tsx';
import { logsTab } from '../panels/logs/index.tsx';
import { SQL_TAB } from '../panels/sql/index.tsx';
import { timeTabs } from '../panels/time/index.ts';
import { PAGE_TAB } from '../panels/web/index.ts';
import { isProfile } from '../state/analysis.ts';
import { navigate, state, update } from '../state/state.ts';
import { activeTab, TAB_IDS, type Tab } from '../state/tabs.ts';
import { NOTES_TAB } from '../timeline/notes.tsx';
import { Timeline } from '../timeline/timeline.tsx';
import { IconButton } from '../ui/icon.tsx';
import { is, kept, useKept } from '../ui/kept.ts';
import { usePageKeys } from '../ui/keys.ts';
import { Split } from '../ui/split.tsx';
import { useSize } from '../ui/use-size.ts';
import { Loading } from './loading.tsx';
import { NothingToShow } from './recording.tsx';
import './workspace.css';

const folded = kept('workspace.folded', false, is.flag);

function timelineShare(summary: Summary | null): number {
  if (summary?.timeline?.opensOnFindings) return 0.56;
  if (summary && isProfile(summary)) return 0.34;
  return summary?.hasHeapData || summary?.profile || summary?.timeline?.alignment ? 0.48 : 0.56;
}

export function Workspace() {
  const { hasTimeline, summary } = state;
  const [wantsFolded, setFolded] = useKept(folded);
  const isFolded = wantsFolded && hasTimeline;
  const fold = hasTimeline ? () => setFolded(!isFolded) : undefined;
  usePageKeys((event) => {
    if (event.code !== 'KeyQ' || event.ctrlKey || event.metaKey) return false;
    fold?.();
    return true;
  });
  const drawer = summary ? <Drawer summary={summary} isFolded={isFolded} onFold={fold} /> : <Loading />;
  return (
    <>
      <Split name="timeline" direction="column" share={timelineShare(summary)}>
        {hasTimeline ? <Timeline /> : null}
        {isFolded ? null : drawer}
      </Split>
      {isFolded && drawer}
    </>
  );
}

const allTabs = (summary: Summary): Tab[] => [
  ...timeTabs(summary).flatMap((tab) => (tab.id === TAB_IDS.selection ? [tab, PAGE_TAB] : [tab])),
  logsTab,
  NOTES_TAB,
  ...HEAP_TABS,
  SQL_TAB,
];

const TAB_STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

function Drawer({ summary, isFolded, onFold }: { summary: Summary; isFolded: boolean; onFold?: () => void }) {
  const tabs = allTabs(summary).filter((tab) => tab.isShown(summary, state));
  const active = activeTab(tabs, summary, state.tab);
  const list = useRef<HTMLDivElement>(null);
  const { width } = useSize(list);
  useLayoutEffect(() => {
    const [strip, tab] = [list.current, list.current?.querySelector<HTMLElement>('[aria-selected=true]')];
    if (strip && tab) strip.scrollLeft = tab.offsetLeft - (strip.clientWidth - tab.offsetWidth) / 2;
  }, [active?.id, tabs.length, width]);
  if (!active) return <NothingToShow summary={summary} />;

  const choose = (tab: Tab) => {
    navigate({ tab: tab.id });
    if (isFolded) onFold?.();
  };
  const step = (event: KeyboardEvent) => {
    const by = event.altKey ? undefined : TAB_STEPS[event.key];
    const next = by && tabs.at((tabs.indexOf(active) + by) % tabs.length);
    if (!next) return;
    event.preventDefault();
    update({ tab: next.id });
    document.getElementById(`tab-${next.id}`)?.focus();
  };
  return (
    <>
      <div class="tabs">
        <div role="tablist" aria-label="Panels" ref={list} onKeyDown={step}>
          {tabs.map((tab, index) => (
            <button
              key={tab.id}
              id={`tab-${tab.id}`}
              type="button"
              role="tab"
              class={index > 0 && tab.section !== tabs[index - 1]?.section ? 'section' : undefined}
              aria-selected={tab === active}
              tabIndex={tab === active ? 0 : -1}
              onClick={() => choose(tab)}
            >
              {tab.title}
            </button>
          ))}
        </div>
        {active.Controls && (
          <div class="tab-controls">
            <active.Controls />
          </div>
        )}
        {onFold && (
          <IconButton icon={isFolded ? 'up' : 'down'} label="Fold or unfold the panels (Q)" onClick={onFold} />
        )}
      </div>
      {!isFolded && (
        <div class="pane" role="tabpanel" aria-labelledby={`tab-${active.id}`}>
          <active.Panel key={active.id} />
        </div>
      )}
    </>
  );
}
