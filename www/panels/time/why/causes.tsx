// The names that took the time: by their own time, and as the slow and the typical call tree.
import { formatCount, formatDuration, signed } from '../../../../client/format.ts';
import type { Branch, Cause, Evidence, Why } from '../../../../pkg/tideroot.js';
import { goTo } from '../../../state/timeline.ts';
import { barOf, Swatch } from '../selection-parts.tsx';
import { useShortened } from './shortened.tsx';

const FIRST_ROWS = { causes: 5, tree: 16 };
/** In pixels. A deep tree gets smaller steps, so that names keep their room. */
const INDENT = { step: 10, most: 120 };

const EVIDENCE: Record<Evidence, [note: string, title: string]> = {
  slices: ['', ''],
  samples: ['', 'Estimated from CPU samples'],
  pause: ['pause', 'A pause of the runtime'],
  gap: ['', 'The thread was in no slice'],
};

const formatExcess = (ns: number) => (ns === 0 ? '' : signed(formatDuration)(ns).replace('-', '−'));
const formatTime = (ns: number, from: Evidence) =>
  ns === 0 ? '–' : `${from === 'samples' ? '~' : ''}${formatDuration(ns)}`;

function Name({ row, note, isLink = true }: { row: Cause | Branch; note: string; isLink?: boolean }) {
  const { name, color, source, from, place } = row;
  const [kind, explanation] = EVIDENCE[from];
  const props = { class: `cause ${from}`, title: [name, source, explanation].filter(Boolean).join('\n') };
  const content = [
    <Swatch key="swatch" name={name} color={color} />,
    <span key="name" class="clipped">
      {name} <span class="muted">{[note, kind, source?.replace(/^.*[/\\](?!:)/, '')].filter(Boolean).join(' · ')}</span>
    </span>,
  ];
  if (!place || !isLink) return <span {...props}>{content}</span>;
  return (
    <button type="button" {...props} onClick={() => goTo(place)}>
      {content}
    </button>
  );
}

const times = (count: number) => (count > 1 ? `× ${formatCount(count)}` : '');

/** More calls than usual is often the whole answer. */
function calls({ count, typicalCount }: Cause, hasPeers: boolean): string {
  const isUnusual = hasPeers && count !== typicalCount && Math.max(count, typicalCount) > 1;
  return isUnusual ? `× ${formatCount(count)}, usually ${formatCount(typicalCount)}` : times(count);
}

export function Causes({ why: { causes, peers, slice } }: { why: Why }) {
  const [shown, rest] = useShortened('causes', causes, FIRST_ROWS.causes);
  if (causes.every(({ name }) => name === slice.name)) return null;
  const greatestNs = Math.max(...causes.map(({ excessNs }) => excessNs));
  return (
    <section aria-label="Causes">
      <table class="why-table">
        <thead>
          <tr>
            <th>{peers > 0 ? 'Causes' : 'Where the time went'}</th>
            <th title="Without the time of what it called">Self</th>
            {peers > 0 && [
              <th key="typical" class="spare">
                Typical
              </th>,
              <th key="excess">Excess</th>,
            ]}
          </tr>
        </thead>
        <tbody>
          {shown.map((cause, index) => (
            <tr key={index}>
              <td class="barred" style={barOf(cause.excessNs / greatestNs)}>
                <Name row={cause} note={calls(cause, peers > 0)} />
              </td>
              <td>{formatTime(cause.selfNs, cause.from)}</td>
              {peers > 0 && [
                <td key="typical" class="muted spare">
                  {formatTime(cause.typicalSelfNs, cause.from)}
                </td>,
                <td key="excess">{formatExcess(cause.excessNs)}</td>,
              ]}
            </tr>
          ))}
        </tbody>
      </table>
      {rest}
    </section>
  );
}

/** Row by row the same call, with bars on one scale. */
export function Trees({ why: { tree, peers, peersRead } }: { why: Why }) {
  const [shown, rest] = useShortened('tree', tree, FIRST_ROWS.tree);
  if (tree.length < 2) return null;
  const longestNs = Math.max(...tree.flatMap(({ totalNs, typicalTotalNs }) => [totalNs, typicalTotalNs]));
  const step = Math.min(INDENT.step, INDENT.most / Math.max(...shown.map(({ depth }) => depth)));
  const side = (branch: Branch, ns: number, count: number, isTypical: boolean) => (
    <td class={`barred side${isTypical ? ' typical' : ''}`} style={barOf(ns / longestNs)}>
      <div style={{ '--indent': `${branch.depth * step}px` }}>
        {(ns > 0 || !isTypical) && <Name row={branch} note={times(count)} isLink={!isTypical} />}
        <span class="figure">{formatTime(ns, branch.from)}</span>
      </div>
    </td>
  );
  const typicalTitle = `Medians of ${formatCount(peersRead)}${peersRead < peers ? ` of the ${formatCount(peers)}` : ''} peers`;
  return (
    <section aria-label="Call tree">
      <table class="why-table trees">
        <thead>
          <tr>
            <th>{peers > 0 ? 'Calls in this one' : 'Calls'}</th>
            {peers > 0 && [
              <th key="typical" class="side typical" title={typicalTitle}>
                Typical
              </th>,
              <th key="excess">Excess</th>,
            ]}
          </tr>
        </thead>
        <tbody>
          {shown.map((branch, index) => (
            <tr key={index}>
              {side(branch, branch.totalNs, branch.count, false)}
              {peers > 0 && side(branch, branch.typicalTotalNs, branch.typicalCount, true)}
              {peers > 0 && <td>{formatExcess(branch.totalNs - branch.typicalTotalNs)}</td>}
            </tr>
          ))}
        </tbody>
      </table>
      {rest}
    </section>
  );
}
