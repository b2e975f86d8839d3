// One object: why it is alive, what it holds, and what refers to it.
import { computed, signal } from '@preact/signals';
import { useLayoutEffect } from 'preact/hooks';
import { formatBytes, plural } from '../../../../client/format.ts';
import type { ObjectDetails } from '../../../../pkg/tideroot.js';
import { useQuery } from '../../../state/queries.ts';
import { navigate, state } from '../../../state/state.ts';
import { Choice } from '../../../ui/controls.tsx';
import { IconButton } from '../../../ui/icon.tsx';
import { is, kept, useKept } from '../../../ui/kept.ts';
import { Status } from '../../../ui/status.tsx';
import { select, useHeap } from '../choice.ts';
import { showRetained } from '../dominators-view.ts';
import { Flag, ObjectLink, TypeName } from '../names.tsx';
import { Chain } from './chain.tsx';
import { Contents, Referrers } from './inspector.tsx';
import './object.css';

type View = 'chain' | 'contents' | 'referrers';

const LONGEST_TRAIL = 200;
const VIEWS: [View, string][] = [
  ['chain', 'Why alive'],
  ['contents', 'Contents'],
  ['referrers', 'Referrers'],
];

const chosenView = kept<View>('object.view', 'chain', is.oneOf('chain', 'contents', 'referrers'));
const NO_VISITS = { trail: [] as string[], at: -1 };
/** By heap, the objects that were shown since the trace was opened. Like the browser's history, it is in no link. */
const visited = computed(() => state.trace && signal<Record<number, typeof NO_VISITS>>({}));

function Trail({ object }: { object: string }) {
  const [heap, byHeap] = [useHeap(), visited.value];
  const { trail, at } = byHeap?.value[heap] ?? NO_VISITS;
  const setVisited = (visits: typeof NO_VISITS) => {
    if (byHeap) byHeap.value = { ...byHeap.value, [heap]: visits };
  };
  useLayoutEffect(() => {
    if (trail[at] === object) return;
    const longer = [...trail.slice(0, at + 1), object].slice(-LONGEST_TRAIL);
    setVisited({ trail: longer, at: longer.length - 1 });
  }, [object]);
  const move = (to: number) => {
    setVisited({ trail, at: to });
    select({ object: trail[to] });
  };
  return (
    <>
      <IconButton icon="left" label="Previous object" disabled={at <= 0} onClick={() => move(at - 1)} />
      <IconButton icon="right" label="Next object" disabled={at >= trail.length - 1} onClick={() => move(at + 1)} />
    </>
  );
}

function Sizes({ details: { object, nativeBytes, space, dominator } }: { details: ObjectDetails }) {
  const own = [`${formatBytes(object.shallowBytes)} shallow`, nativeBytes > 0 && `${formatBytes(nativeBytes)} native`];
  return (
    <p class="object-sizes">
      <span>{[...own, space && `in ${space}`].filter(Boolean).join(' · ')}</span>
      {object.retainedBytes !== null && !!object.dominated && (
        <span>
          retains {formatBytes(object.retainedBytes)} with{' '}
          <button
            type="button"
            class="link"
            title="Show them among the dominators"
            onClick={() => showRetained(object.id)}
          >
            {plural(object.dominated, 'other object')}
          </button>
        </span>
      )}
      {dominator && (
        <span>
          retained by <ObjectLink object={dominator} />
        </span>
      )}
    </p>
  );
}

export function ObjectPane({ object, isTall }: { object: string; isTall: boolean }) {
  const heap = useHeap();
  const [chosen, setView] = useKept(chosenView);
  const asked = useQuery('object', { heap, object });
  const details = asked.answer;
  // With room for both, the chain is always in sight.
  const view = isTall && chosen === 'chain' ? 'contents' : chosen;
  const views = (
    <Choice label="About the object" options={VIEWS.slice(isTall ? 1 : 0)} value={view} onChange={setView} />
  );
  const inspectorControls = isTall ? views : null;
  return (
    <section class={isTall ? 'pane object-pane tall' : 'pane object-pane'} aria-label="Selected object">
      <div class="toolbar">
        <Trail object={object} />
        {details && (
          <h2 class="cell">
            <button
              type="button"
              class="link"
              title={`List all ${details.object.type}`}
              onClick={() => navigate({ tab: 'types', type: details.object.type, object, heap })}
            >
              <TypeName name={details.object.type} own short={!isTall} />
            </button>{' '}
            <span class="object-id">{details.object.id}</span> <Flag text={details.object.flag} />
          </h2>
        )}
        {!isTall && views}
      </div>
      <Status of={asked} />
      {details && (isTall || view === 'chain') && <Chain object={details.object.id} />}
      {details && view === 'contents' && <Contents details={details}>{inspectorControls}</Contents>}
      {details && view === 'referrers' && <Referrers object={details.object.id}>{inspectorControls}</Referrers>}
      {details && view !== 'chain' && <Sizes details={details} />}
    </section>
  );
}
