// Why an object is alive: from a named root down to it, a line for each step.
import { useRef, useState } from 'preact/hooks';
import { plural } from '../../../../client/format.ts';
import type { ChainAnswer, ChainQuery } from '../../../../pkg/tideroot.js';
import { useQuery } from '../../../state/queries.ts';
import { Chip } from '../../../ui/controls.tsx';
import { Icon } from '../../../ui/icon.tsx';
import { copyText } from '../../../ui/output.ts';
import { Status } from '../../../ui/status.tsx';
import { hasChains, useHeap, useHeapSummary } from '../choice.ts';
import { Note } from '../notes.tsx';
import { type Ignored, ignoringLink, rulesOf } from './ignoring.ts';
import { Line, RootLine } from './lines.tsx';
import { Allocation } from './origins.tsx';
import './chain.css';

/** Of a chain that does not fold, so many lines are shown at each end, and more on request. */
const LINES_AT_EACH_END = 60;

const PLAIN = { object: '', ignored: [] as Ignored[], followWeak: false };

export function Chain({ object }: { object: string }) {
  const [heap, summary] = [useHeap(), useHeapSummary()];
  const [latest, setSearch] = useState(PLAIN);
  // What is ignored belongs to one object: left in force, it would make the next look collectable.
  const search = latest.object === object ? latest : { ...PLAIN, object };
  const { ignored, followWeak } = search;
  const query = { heap, object, followWeak, ...rulesOf(ignored) };
  const asked = useQuery('chain', { ...query, limit: 0 });
  const chain = asked.answer;
  const frame = useRef<HTMLDivElement>(null);
  const setIgnored = (ignored: Ignored[]) => {
    setSearch({ ...search, ignored });
    // The button that asked for this may be gone with the answer.
    frame.current?.focus();
  };
  const ignore = (more: Ignored) => asked.pending || setIgnored([...ignored, more]);
  const culprit = chain?.lines.find((line) => line.blamed) ?? chain?.lines.at(-1);
  const copy = (chain: ChainAnswer) =>
    copyText([...chain.text, ...ignored.map(({ text }) => `(ignoring ${text})`)].join('\n'), 'the chain');
  return (
    <div ref={frame} tabIndex={-1} class="chain scrolls" aria-busy={asked.pending}>
      <Status of={asked} />
      {ignored.length > 0 && (
        <div class="chain-actions">
          <span class="muted">Ignoring</span>
          {ignored.map((one) => (
            <Chip
              key={one.text}
              text={one.text}
              action={`Restore ${one.text}`}
              onRemove={() => setIgnored(ignored.filter((other) => other !== one))}
            />
          ))}
          {ignored.length > 1 && (
            <button type="button" class="link" onClick={() => setIgnored([])}>
              Restore all
            </button>
          )}
        </div>
      )}
      {chain && (
        <>
          <Lines key={chain.object.id} chain={chain} query={asked.pending ? null : query} onIgnore={ignore} />
          {!chain.shortest && chain.root && <Note>Found within the memory limit: a shorter chain may exist.</Note>}
          <div class="chain-actions">
            {culprit && !summary?.sampled && (
              <button
                type="button"
                title={`Search again without ${ignoringLink(culprit, culprit.object).text}`}
                onClick={() => ignore(ignoringLink(culprit, culprit.object))}
              >
                What else holds it?
              </button>
            )}
            <button type="button" onClick={() => copy(chain)}>
              <Icon name="copy" />
              Copy as text
            </button>
            {!summary?.sampled && hasChains(summary) && (
              <label>
                <input
                  type="checkbox"
                  checked={followWeak}
                  onChange={() => setSearch({ ...search, followWeak: !followWeak })}
                />
                Follow weak references
              </label>
            )}
          </div>
          {chain.allocation && <Allocation key={chain.object.id} allocation={chain.allocation} />}
        </>
      )}
    </div>
  );
}

interface LinesProps {
  chain: ChainAnswer;
  /** The search that found the chain; null while another is under way. */
  query: ChainQuery | null;
  onIgnore(ignored: Ignored): void;
}

function Lines({ chain, query, onIgnore }: LinesProps) {
  const [atEachEnd, setAtEachEnd] = useState(LINES_AT_EACH_END);
  const { root, lines } = chain;
  if (!root) {
    return (
      <p class="no-chain" role="note" aria-label="Why there is no chain">
        {chain.explanation}
      </p>
    );
  }
  const hidden = Math.max(0, lines.length - 2 * atEachEnd);
  const draw = (from: number, to?: number) =>
    lines
      .slice(from, to)
      .map((line) => (
        <Line key={line.link} line={line} isLast={line === lines.at(-1)} query={query} onIgnore={onIgnore} />
      ));
  return (
    <ol class="steps" aria-label="Chain">
      <RootLine root={root} isStaticField={chain.staticField !== null} onIgnore={onIgnore} />
      {draw(0, atEachEnd)}
      {hidden > 0 && (
        <li class="gap">
          <button type="button" class="link" onClick={() => setAtEachEnd(atEachEnd * 4)}>
            {plural(hidden, 'more line')}
          </button>
        </li>
      )}
      {draw(atEachEnd + hidden)}
    </ol>
  );
}
