// `window.tideroot`, for users' scripts.
import { type Answer, type Command, type Options, TiderootError, usageError } from '../../client/commands.ts';
import type { SqlAnswer, SqlOptions } from '../../client/sql/types.ts';
import { openTrace, snapshot, type TimeRange, update } from '../state/state.ts';
import { timelinePainted } from '../state/timeline.ts';
import { sqlOf } from '../worker/sql.ts';

function query(command: 'sql', options: SqlOptions): Promise<SqlAnswer>;
function query<C extends Command>(command: C, options?: Options<C>): Promise<Answer<C>>;
async function query(command: string, options: object = {}): Promise<unknown> {
  if (command === 'sql') return (await sqlOf(openTrace())).answer(options as SqlOptions);
  return openTrace().query(command as 'summary', options);
}

export const hooks = {
  query,

  async show({ fromNs, toNs }: TimeRange): Promise<void> {
    const trace = openTrace();
    if (!(Number.isFinite(fromNs) && Number.isFinite(toNs) && fromNs <= toNs)) {
      throw usageError('show takes { fromNs, toNs }, in that order in time');
    }
    if (snapshot().phase === 'ready' && !snapshot().hasTimeline) {
      throw new TiderootError({ kind: 'not-found', message: 'this trace has no timeline' });
    }
    update({ view: { fromNs, toNs } });
    await Promise.race([timelinePainted(), trace.closed]);
    trace.assertOpen();
  },
};

export const installHooks = () => Object.assign(window, { tideroot: hooks });
