// All that holds an object, each holder with its chain.
import { useLayoutEffect, useRef } from 'preact/hooks';
import { formatCount, plural } from '../../../../client/format.ts';
import { holderLines } from '../../../../client/heap-text.ts';
import { useQuery } from '../../../state/queries.ts';
import { openTrace } from '../../../state/state.ts';
import { Icon } from '../../../ui/icon.tsx';
import { useKeptScroll } from '../../../ui/kept-scroll.ts';
import { Status } from '../../../ui/status.tsx';
import { useHeap } from '../choice.ts';
import { CopyButton } from '../copy-button.tsx';
import { Via } from '../names.tsx';
import { Note } from '../notes.tsx';
import { ChainLines } from './lines.tsx';
import { useOpened } from './opened.ts';

const FIRST_HOLDERS = 20;

export function Holders({ object, onClose }: { object: string; onClose(): void }) {
  const heap = useHeap();
  const [limit = FIRST_HOLDERS, setLimit] = useOpened('holders');
  const frame = useRef<HTMLDivElement>(null);
  useKeptScroll(frame, 'holders', [heap, object]);
  const query = { heap, object, brief: true, limit };
  const asked = useQuery('holders', query);
  const lines = async (withValues: boolean) =>
    holderLines(await openTrace().query('holders', { ...query, withValues }));
  const holders = asked.answer;
  const back = useRef<HTMLButtonElement>(null);
  // The button that led here is gone.
  useLayoutEffect(
    () => void (document.activeElement === document.body && back.current?.focus({ preventScroll: true })),
    [],
  );
  return (
    <div class="chain scrolls" ref={frame} aria-busy={asked.pending}>
      <div class="chain-actions">
        <button type="button" ref={back} onClick={onClose}>
          <Icon name="left" />
          Shortest chain
        </button>
        <CopyButton title="Copy as text" what="the holders" disabled={!holders} lines={lines} />
      </div>
      <Status of={asked} />
      {holders && (
        <>
          <p role="note" aria-label="What frees it">
            {holders.sentence}
          </p>
          {holders.note && <Note>{holders.note}</Note>}
          <ol aria-label="Holders">
            {holders.rows.map(({ name, references, chain }, holder) => (
              <li key={holder} class="holder">
                <h3>
                  {holders.total > 1 && `${formatCount(holder + 1)}. `}
                  <Via path={name} /> {references > 1 && <span class="tag">{plural(references, 'reference')}</span>}
                </h3>
                <ChainLines
                  name={`holder${holder}`}
                  label={`Chain of holder ${holder + 1}`}
                  chain={chain}
                  query={{ heap, object, holder }}
                />
              </li>
            ))}
          </ol>
          {holders.rows.length === limit && limit < holders.total && (
            <button type="button" class="link" onClick={() => setLimit(limit * 4)}>
              Show more of the {plural(holders.total, 'holder')}
            </button>
          )}
        </>
      )}
    </div>
  );
}
