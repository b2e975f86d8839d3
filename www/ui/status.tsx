import { sentence } from '../../client/format.ts';
import type { Asked } from '../state/queries.ts';

/** A thin bar along the top of the nearest pane while a question is pending, and its error if it fails. */
export function Status({ of }: { of: Omit<Asked<unknown>, 'answer'> }) {
  if (of.pending) return <progress class="pending" aria-label="Working" value={of.done} />;
  if (!of.error) return null;
  return (
    <p class="notice" role="alert">
      {sentence(of.error.message.replace(/^./, (first) => first.toUpperCase()))}
    </p>
  );
}
