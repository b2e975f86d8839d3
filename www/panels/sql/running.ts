// The query that is running, and what the last one gave. It outlasts the tab, and ends with the trace.
import { computed, signal } from '@preact/signals';
import { isCancelled, TiderootError } from '../../../client/commands.ts';
import type { SqlProgress, SqlSession } from '../../../client/sql/session.ts';
import type { SqlResult } from '../../../client/sql/types.ts';
import { openTrace, state } from '../../state/state.ts';
import { forgetOrder } from '../../ui/table/choices.ts';
import { sqlOf } from '../../worker/sql.ts';

export const RESULT_LABEL = 'SQL result';

export interface Finished {
  session: SqlSession;
  sql: string;
  result: SqlResult;
  /** Without loading. */
  milliseconds: number;
}

interface Run {
  running?: { progress: SqlProgress; control: AbortController };
  finished?: Finished;
  failed?: { sql: string; error: TiderootError };
}

const ofTrace = computed(() => ({ trace: state.trace, run: signal<Run>({}) }));

export const currentRun = () => ofTrace.value.run.value;

export async function runQuery(sql: string): Promise<void> {
  const { run } = ofTrace.value;
  const { running, finished } = run.value;
  running?.control.abort();
  // A heading that was clicked in one result must not undo the ORDER BY of the next.
  forgetOrder(RESULT_LABEL);
  finished?.session.release(finished.result);
  const control = new AbortController();
  const show = (next: Run) => {
    if (!control.signal.aborted) run.value = next;
  };
  let startMs = 0;
  const onProgress = (progress: SqlProgress) => {
    startMs = performance.now();
    show({ running: { progress, control } });
  };
  onProgress({ stage: 'running' });
  try {
    const session = await sqlOf(openTrace());
    const result = await session.run(sql, { signal: control.signal, onProgress });
    show({ finished: { session, sql, result, milliseconds: performance.now() - startMs } });
  } catch (thrown) {
    show(isCancelled(thrown) ? {} : { failed: { sql, error: TiderootError.from(thrown) } });
  }
}

export function cancelQuery(): void {
  const { run } = ofTrace.value;
  run.value.running?.control.abort();
  run.value = {};
}
