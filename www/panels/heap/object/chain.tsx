// Why an object is alive: from a named root down to it, a line for each step.
import { useRef } from 'preact/hooks';
import { useQuery } from '../../../state/queries.ts';
import { openTrace } from '../../../state/state.ts';
import { is, kept, useKeptAbout } from '../../../ui/kept.ts';
import { useKeptScroll } from '../../../ui/kept-scroll.ts';
import { Status } from '../../../ui/status.tsx';
import { hasChains, useHeap, useHeapSummary } from '../choice.ts';
import { CopyButton } from '../copy-button.tsx';
import { Note } from '../notes.tsx';
import { Holders } from './holders.tsx';
import { ChainLines } from './lines.tsx';
import { ShownObject } from './opened.ts';
import { Allocation, Definition } from './origins.tsx';
import './chain.css';

/** What was asked about one object. It outlasts a visit to another view, and does not apply to the next object. */
const asking = kept('object.question', null, is.nullable(is.oneOf('holders', 'weak')));

export function Chain({ object }: { object: string }) {
  const [question, setAsking] = useKeptAbout(asking, object, useHeap());
  return (
    <ShownObject.Provider value={object}>
      {question === 'holders' ? (
        <Holders key={object} object={object} onClose={() => setAsking(null)} />
      ) : (
        <ShortestChain object={object} />
      )}
    </ShownObject.Provider>
  );
}

function ShortestChain({ object }: { object: string }) {
  const [heap, summary] = [useHeap(), useHeapSummary()];
  const [question, setAsking] = useKeptAbout(asking, object, heap);
  const frame = useRef<HTMLDivElement>(null);
  useKeptScroll(frame, 'chain', [heap, object]);
  const query = { heap, object, followWeak: question === 'weak' };
  const asked = useQuery('chain', { ...query, limit: 0 });
  const chain = asked.answer;
  const lines = async (withValues: boolean) =>
    (await openTrace().query('chain', { ...query, limit: 0, withValues })).text;
  const canSearch = !summary?.sampled && hasChains(summary);
  return (
    <div class="chain scrolls" ref={frame} aria-busy={asked.pending}>
      <Status of={asked} />
      {chain && (
        <>
          {chain.root ? (
            <ChainLines
              key={chain.object.id}
              name="chain"
              label="Chain"
              chain={chain}
              query={asked.pending ? null : query}
            />
          ) : (
            <p class="no-chain" role="note" aria-label="Why there is no chain">
              {chain.explanation}
            </p>
          )}
          {!chain.shortest && chain.root && <Note>Found within the memory limit: a shorter chain may exist.</Note>}
          <div class="chain-actions">
            {canSearch && chain.object.reach === 'strong' && (
              <button
                type="button"
                title="All that must let go before it is freed"
                onClick={() => setAsking('holders')}
              >
                What else holds it?
              </button>
            )}
            <CopyButton title="Copy as text" what="the chain" lines={lines} />
            {canSearch && (
              <label>
                <input
                  type="checkbox"
                  checked={question === 'weak'}
                  onChange={() => setAsking(question === 'weak' ? null : 'weak')}
                />
                Follow weak references
              </label>
            )}
          </div>
          {chain.allocation && <Allocation key={chain.object.id} allocation={chain.allocation} />}
          <Definition heap={heap} object={object} />
        </>
      )}
    </div>
  );
}
