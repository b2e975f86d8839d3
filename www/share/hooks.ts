// `window.tideroot`, for users' scripts.
import { type Answer, type Command, type Options, TiderootError, usageError } from '../../client/commands.ts';
import { openTrace, snapshot, type TimeRange, update } from '../state/state.ts';
import { timelinePainted } from '../state/timeline.ts';

export const hooks = {
  async query<C extends Command>(command: C, options = {} as Options<C>): Promise<Answer<C>> {
    return openTrace().query(command, options);
  },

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
