// The editor beside the result, or beside what there is to ask.
import { useEffect } from 'preact/hooks';
import { formatDuration } from '../../../client/format.ts';
import { placeIn } from '../../../client/sql/failure.ts';
import type { SqlProgress } from '../../../client/sql/session.ts';
import { type Starter, startersFor } from '../../../client/sql/starters.ts';
import type { TableSchema } from '../../../pkg/tideroot.js';
import { useQuery } from '../../state/queries.ts';
import { state } from '../../state/state.ts';
import { useKept } from '../../ui/kept.ts';
import { MenuButton } from '../../ui/menu.tsx';
import { Split } from '../../ui/split.tsx';
import { Status } from '../../ui/status.tsx';
import { sqlOf } from '../../worker/sql.ts';
import { Editor } from './editor.tsx';
import { Result } from './result.tsx';
import { cancelQuery, currentRun, runQuery } from './running.ts';
import { sqlText } from './text.ts';

function start({ sql }: Pick<Starter, 'sql'>): void {
  sqlText().value = sql;
  runQuery(sql);
}

const firstRowsOf = ({ name }: TableSchema) => ({ sql: `SELECT * FROM ${name} LIMIT 1000` });

function Guide({ tables }: { tables: TableSchema[] }) {
  return (
    <dl class="facts">
      {tables.map((table) => (
        <>
          <dt>
            <button type="button" class="link mono" title={table.about} onClick={() => start(firstRowsOf(table))}>
              {table.name}
            </button>
          </dt>
          <dd class="mono muted">
            {table.columns.map(({ name, about }, index) => (
              <span key={name} title={about}>
                {index > 0 && ', '}
                {name}
              </span>
            ))}
          </dd>
        </>
      ))}
    </dl>
  );
}

function Working({ progress }: { progress: SqlProgress }) {
  const words = { starting: 'Starting the SQL engine', running: 'Running', loading: 'Loading the table' };
  const text = `${words[progress.stage]}${'table' in progress ? ` ${progress.table}` : ''}…`;
  return (
    <p class="notice sql-working" role="status">
      {text}
      <progress aria-label={text} value={'done' in progress ? progress.done : undefined} key={progress.stage} />
    </p>
  );
}

function Failure({ sql, error }: NonNullable<ReturnType<typeof currentRun>['failed']>) {
  const place = error.offset === null ? null : placeIn(sql, error.offset);
  const message = error.message.replace(/^./, (first) => first.toUpperCase());
  return (
    <p class="sql-error" role="alert">
      {place && `Line ${place.line}, column ${place.column}: `}
      {message}
    </p>
  );
}

function Workbench({ tables }: { tables: TableSchema[] }) {
  const [starters, filled] = [startersFor(tables), tables.filter(({ isEmpty }) => !isEmpty)];
  const [chosenText, setText] = useKept(sqlText);
  const text = (chosenText ?? starters[0]?.sql ?? '').replace(/\r\n?/g, '\n');
  const { running, finished, failed } = currentRun();
  const run = () => runQuery(sqlText().peek()?.replace(/\r\n?/g, '\n') ?? text);
  const examples = starters.map((starter) => ({ title: starter.title, run: () => start(starter) }));
  const samples = filled.map((table) => ({ title: table.name, run: () => start(firstRowsOf(table)) }));
  return (
    <Split name="sql" direction="row" share={0.4}>
      <div class="pane">
        <div class="toolbar">
          <button type="button" class="primary" title="Ctrl+Enter" onClick={running ? cancelQuery : run}>
            {running ? 'Cancel' : 'Run'}
          </button>
          <MenuButton label="Examples" items={examples} />
          <MenuButton label="Tables" items={samples} />
        </div>
        <Editor
          text={text}
          tables={tables}
          mistakeAt={failed?.sql === text ? failed.error : undefined}
          onChange={setText}
          onRun={run}
        />
      </div>
      {finished ? (
        <Result key={finished.result.id} {...finished}>
          <span class="muted clipped">{formatDuration(Math.round(finished.milliseconds) * 1e6)}</span>
        </Result>
      ) : running ? (
        <Working progress={running.progress} />
      ) : (
        <div class="sql-guide">
          {failed && <Failure {...failed} />}
          <Guide tables={filled} />
        </div>
      )}
    </Split>
  );
}

export function SqlPanel() {
  const { trace } = state;
  const tables = useQuery('tables', {});
  useEffect(() => {
    // A failure is told when a query is run.
    if (trace)
      sqlOf(trace).then(
        (session) => session.warmUp(),
        () => undefined,
      );
  }, [trace]);
  return tables.answer ? <Workbench tables={tables.answer} /> : <Status of={tables} />;
}
