import { useLayoutEffect, useState } from 'preact/hooks';
import {
  type Answer,
  type Command,
  cancelled,
  type Exact,
  isCancelled,
  type Options,
  TiderootError,
} from '../../client/commands.ts';
import type { Rows } from '../../pkg/tideroot.js';
import { canonicalJson } from '../ui/kept.ts';
import type { Outcome } from '../ui/status.tsx';
import type { RowSource } from '../ui/table/rows.ts';
import { snapshot, state } from './state.ts';

export interface Asked<T> extends Outcome {
  /** The latest answer; while `pending`, it is for earlier options. */
  answer?: T;
}

/** Asks again, cancelling the earlier question, whenever the options differ by value. Null asks nothing. */
export function useQuery<C extends Command, O>(command: C, options: Exact<C, O, null>): Asked<Answer<C>> {
  const { trace } = state;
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

export type RowOf<C extends Command> = Answer<C> extends { rows: (infer Row)[] } ? Row : never;

/** The rows of a command that takes `offset` and `limit`, and for sortable columns `sort` and `ascending`. */
export function queryRows<C extends Command, O>(command: C, options: Exact<C, O>): RowSource<RowOf<C>> {
  return {
    key: canonicalJson([command, options]),
    async fetch(page, control) {
      const answer = snapshot().trace?.query(command, { ...options, ...page }, control) ?? Promise.reject(cancelled());
      return (await answer) as Rows<RowOf<C>>;
    },
  };
}
