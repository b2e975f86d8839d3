// `window.tideroot`, for users' scripts.
import { type Answer, type Command, type Options, TiderootError, usageError } from '../../client/commands.ts';
import { show } from '../app/parts.ts';
import { store, type TimeRange } from '../state/state.ts';
import type { Trace } from '../worker/trace.ts';

export function openTrace(): Trace {
  const { trace, failure } = store.get();
  if (!trace) throw failure ?? usageError('no trace is open');
  return trace;
}

export const hooks = {
  async query<C extends Command>(command: C, options = {} as Options<C>): Promise<Answer<C>> {
    return openTrace().query(command, options);
  },

  async show({ fromNs, toNs }: TimeRange): Promise<void> {
    const trace = openTrace();
    if (!(Number.isFinite(fromNs) && Number.isFinite(toNs) && fromNs <= toNs)) {
      throw usageError('show takes { fromNs, toNs }, in that order in time');
    }
    if (store.get().phase === 'ready' && !store.get().hasTimeline) {
      throw new TiderootError({ kind: 'not-found', message: 'this trace has no timeline' });
    }
    await Promise.race([show({ fromNs, toNs }), trace.closed]);
    trace.assertOpen();
  },
};

export const installHooks = () => Object.assign(window, { tideroot: hooks });
