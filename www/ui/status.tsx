import { sentence } from '../../client/format.ts';

export interface Outcome {
  pending: boolean;
  /** The share that is done, once an answer has taken a while. */
  done?: number;
  error?: Error;
}

/** A thin bar along the top of the nearest pane while a question is pending, and its error if it fails. */
export function Status({ of }: { of: Outcome }) {
  if (of.pending) return <progress class="pending" aria-label="Working" value={of.done} />;
  if (!of.error) return null;
  return (
    <p class="notice" role="alert">
      {sentence(of.error.message.replace(/^./, (first) => first.toUpperCase()))}
    </p>
  );
}
