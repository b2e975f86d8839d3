import { useLayoutEffect, useState } from 'preact/hooks';
import { type Answer, type Command, isCancelled, type Options, TiderootError } from '../../client/commands.ts';
import { useStore } from './state.ts';

export interface Asked<T> {
  /** The latest answer; while `pending`, it is for earlier options. */
  answer?: T;
  error?: TiderootError;
  pending: boolean;
  /** The share that is done, once an answer has taken a while. */
  done?: number;
}

/** Asks again, cancelling the earlier question, whenever the options differ by value. Null asks nothing. */
export function useQuery<C extends Command>(command: C, options: Options<C> | null): Asked<Answer<C>> {
  const trace = useStore((state) => state.trace);
  const key = JSON.stringify(options);
  const [outcome, setOutcome] = useState<Omit<Asked<Answer<C>>, 'pending'> & { key?: string }>({});
  useLayoutEffect(() => {
    const asked: Options<C> | null = JSON.parse(key);
    if (!asked || !trace) return setOutcome({});
    const control = new AbortController();
    const onProgress = (done: number) => control.signal.aborted || setOutcome((earlier) => ({ ...earlier, done }));
    trace.query(command, asked, { signal: control.signal, onProgress }).then(
      (answer) => setOutcome({ key, answer }),
      (thrown) => isCancelled(thrown) || setOutcome({ key, error: TiderootError.from(thrown) }),
    );
    return () => control.abort();
  }, [trace, command, key]);
  if (!options) return { pending: false };
  const pending = outcome.key !== key;
  return { answer: outcome.answer, pending, ...(pending ? { done: outcome.done } : { error: outcome.error }) };
}
