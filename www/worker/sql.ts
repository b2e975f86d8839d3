// The way to SQL, whose code and engine are fetched when they are first needed.
import { messageOf, TiderootError, unreadable } from '../../client/commands.ts';
import type { SqlSession } from '../../client/sql/session.ts';
import type { Trace } from './trace.ts';

export const NOT_IN_A_REPORT =
  'a report does not carry the SQL engine. To query its recordings, drop this file on Tideroot’s own page';

/** The site loads its script from a file; a report has it inline, and nothing beside it. */
export const hasSqlEngine = () => document.querySelector('script[type=module][src]') !== null;

export const notFetched = (thrown: unknown) => unreadable(`the SQL engine could not be fetched (${messageOf(thrown)})`);

const sessions = new WeakMap<Trace, SqlSession>();

export async function sqlOf(trace: Trace): Promise<SqlSession> {
  if (!hasSqlEngine()) throw new TiderootError({ kind: 'not-found', message: NOT_IN_A_REPORT });
  const { newSession } = await import('./sql-session.ts').catch((thrown) => Promise.reject(notFetched(thrown)));
  const session = sessions.get(trace) ?? newSession(trace);
  sessions.set(trace, session);
  return session;
}
