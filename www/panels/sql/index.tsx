// The SQL tab. All but this file is fetched when it is first opened.
import type { ComponentType } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Tab } from '../../state/tabs.ts';
import { Status } from '../../ui/status.tsx';
import { hasSqlEngine, NOT_IN_A_REPORT, notFetched } from '../../worker/sql.ts';
import { sqlText } from './text.ts';
import './sql.css';

let loaded: { Panel?: ComponentType; error?: Error } = {};

function FetchedPanel() {
  const [{ Panel, error }, setOutcome] = useState(loaded);
  useEffect(() => {
    import('./panel.tsx').then(
      ({ SqlPanel }) => {
        loaded = { Panel: SqlPanel };
        setOutcome(loaded);
      },
      (thrown) => setOutcome({ error: notFetched(thrown) }),
    );
  }, []);
  return Panel ? <Panel /> : <Status of={{ pending: !error, error }} />;
}

function InReport() {
  const text = sqlText().value;
  return (
    <div class="sql-guide">
      <p class="notice">{NOT_IN_A_REPORT.replace(/^a/, 'A')}.</p>
      {text?.split('\n').map((line, index) => (
        <pre key={index}>{line || ' '}</pre>
      ))}
    </div>
  );
}

export const SQL_TAB: Tab = {
  id: 'sql',
  title: 'SQL',
  section: 'sql',
  isShown: ({ timeline, profile, heaps }) => !!timeline || !!profile || heaps.length > 0,
  Panel: () => (hasSqlEngine() ? <FetchedPanel /> : <InReport />),
};
