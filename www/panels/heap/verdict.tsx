// What the heaps say in plain words, and what else explains their size.
import type { HeldRow, Leaks } from '../../../pkg/tideroot.js';
import { useHeapSummary } from './choice.ts';
import { listHeld } from './held.tsx';
import { showFirstThread } from './threads.tsx';

const WORDS: Record<Leaks['verdict'], string> = { leak: 'Leak', grew: 'Grew', none: 'No leak', unknown: 'Unknown' };

const Aside = ({ text, action, onFollow }: { text: string; action: string; onFollow(): void }) => (
  <p class="muted">
    {text}{' '}
    <button type="button" class="link" onClick={onFollow}>
      {action}
    </button>
  </p>
);

export function Verdict({ leaks: { verdict, headline, heap }, ways }: { leaks: Leaks; ways: HeldRow[] }) {
  const thread = useHeapSummary()?.outOfMemoryThread;
  const rest = headline.replace(`${WORDS[verdict]}: `, '').replace(/^./, (first) => first.toUpperCase());
  return (
    <div class="verdict leak-verdict" role="note" aria-label="Verdict">
      <p>
        <strong class={verdict}>{WORDS[verdict]}</strong> {rest}
      </p>
      {thread && (
        <Aside
          text={`Thread ${thread} threw OutOfMemoryError.`}
          action="See its stack"
          onFollow={() => showFirstThread(heap)}
        />
      )}
      {ways.map(
        ({ held, sentence }) =>
          sentence && <Aside key={held} text={sentence} action="See the types" onFollow={() => listHeld(heap, held)} />,
      )}
    </div>
  );
}
