// DuckDB's errors as ours.
import { messageOf, TiderootError } from '../commands.ts';

export const ONLY_THE_TRACE = 'SQL reads the trace and nothing else: no file, URL or extension';

const OUT_OF_MEMORY =
  'the query ran out of memory. Ask for fewer columns or rows, or export the tables as Parquet and query those';

interface EngineError {
  exception_type: string;
  exception_message: string;
  position?: string;
}

/** Undefined for what is no error of SQL, but a fault of the engine. */
function engineError(thrown: unknown): EngineError | undefined {
  const text = messageOf(thrown);
  try {
    return JSON.parse(text.slice(text.indexOf('{"exception_type"')));
  } catch {
    return undefined;
  }
}

/** DuckDB's parser counts characters, and all that comes after it counts bytes. */
function offsetIn(sql: string, { exception_type, position }: EngineError): number | null {
  if (position === undefined) return null;
  if (exception_type === 'Parser') return [...sql].slice(0, Number(position)).join('').length;
  return new TextDecoder().decode(new TextEncoder().encode(sql).subarray(0, Number(position))).length;
}

export const isNotOneSelect = (thrown: unknown) => /Expected a single SELECT/.test(messageOf(thrown));

/** With `sql`, the error's `offset` is its place in that text. */
export function sqlFailure(thrown: unknown, sql?: string): TiderootError {
  if (thrown instanceof TiderootError) return thrown;
  const error = engineError(thrown);
  const isOutOfMemory = error
    ? error.exception_type === 'Out of Memory' || /^(std::bad_alloc|Allocation failure)/.test(error.exception_message)
    : /memory|alloc/i.test(messageOf(thrown));
  if (isOutOfMemory) return new TiderootError({ kind: 'limit', message: OUT_OF_MEMORY });
  if (!error || /^(INTERNAL|FATAL)$/i.test(error.exception_type)) {
    const message = `the SQL engine stopped (${error?.exception_message.split('\n')[0] ?? messageOf(thrown)})`;
    return new TiderootError({ kind: 'crashed', message });
  }
  if (isNotOneSelect(thrown)) {
    return new TiderootError({ kind: 'usage', message: 'give one SELECT (in a PIVOT, list the values with IN)' });
  }
  let message = error.exception_message.replace(/\s*\n\s*/g, ' ').trim();
  if (error.exception_type === 'Permission') message = ONLY_THE_TRACE;
  // Its advice to install one cannot be followed.
  else if (/INSTALL \w+|[aA]utoload/.test(message)) message = `${message.split(/\.\s/)[0]}. ${ONLY_THE_TRACE}`;
  return new TiderootError({ kind: 'usage', message, offset: sql === undefined ? null : offsetIn(sql, error) });
}

/** From 1, with the text of that line. */
export function placeIn(sql: string, offset: number): { line: number; column: number; text: string } {
  const before = sql.slice(0, offset).split('\n');
  const text = sql.split(/\r?\n/)[before.length - 1] ?? '';
  return { line: before.length, column: (before.at(-1)?.length ?? 0) + 1, text };
}
