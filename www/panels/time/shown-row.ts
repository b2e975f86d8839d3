import { useRef } from 'preact/hooks';
import type { Options } from '../../../client/commands.ts';
import { useQuery } from '../../state/queries.ts';
import { choices } from './choices.ts';

interface Shown {
  name: string;
  group?: string | null;
}

/** The row whose details stand beside a table: the chosen one while the table has its name, else the first. */
export function useShownRow<C extends 'stats' | 'diffTime' | 'diffRuns'>(
  command: C,
  options: Options<C>,
): Shown | undefined {
  const { name: exactName, group } = choices();
  const [asking, listed] = [command as 'stats', { ...options, limit: 1 } as Options<'stats'>];
  const chosen = useQuery(asking, exactName === undefined ? null : { ...listed, exactName });
  const isAbsent = exactName === undefined || (!chosen.pending && !chosen.answer?.total);
  const first = useQuery(asking, isAbsent ? listed : null);
  // While answers are awaited a new choice shows at once, and otherwise nothing flickers.
  const latest = useRef<{ exactName?: string; shown?: Shown }>({});
  const { current } = latest;
  if (exactName !== current.exactName)
    Object.assign(current, { exactName, shown: exactName === undefined ? undefined : { name: exactName } });
  if (!chosen.pending && !first.pending) current.shown = (isAbsent ? first : chosen).answer?.rows[0];
  return group && !isAbsent ? { name: exactName, group: group[0] } : current.shown;
}
