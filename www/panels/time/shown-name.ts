import { useRef } from 'preact/hooks';
import type { Options } from '../../../client/commands.ts';
import { useQuery } from '../../state/queries.ts';
import { choices } from './choices.ts';

/** The name whose details stand beside a table: the chosen one while the table has it, else the first. */
export function useShownName<C extends 'stats' | 'diffTime'>(command: C, options: Options<C>): string | undefined {
  const { name: exactName } = choices();
  const [asking, listed] = [command as 'stats', { ...options, limit: 1 } as Options<'stats'>];
  const chosen = useQuery(asking, exactName === undefined ? null : { ...listed, exactName });
  const isAbsent = exactName === undefined || (!chosen.pending && !chosen.answer?.total);
  const first = useQuery(asking, isAbsent ? listed : null);
  // While answers are awaited a new choice shows at once, and otherwise nothing flickers.
  const latest = useRef<{ exactName?: string; shown?: string }>({});
  const { current } = latest;
  if (exactName !== current.exactName) Object.assign(current, { exactName, shown: exactName });
  if (!chosen.pending && !first.pending) current.shown = isAbsent ? first.answer?.rows[0]?.name : exactName;
  return current.shown;
}
