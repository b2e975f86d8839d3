// The objects behind a row: one by one, or with their chains merged into a tree.
import type { ComponentChildren } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { formatCount, plural } from '../../../client/format.ts';
import type { ChainTreeRow, ObjectRow, ObjectsQuery } from '../../../pkg/tideroot.js';
import { Chip, Choice } from '../../ui/controls.tsx';
import { canonicalJson, is, kept, useKept, useKeptAbout } from '../../ui/kept.ts';
import { type Column, countColumn, durationColumn } from '../../ui/table/columns.ts';
import { Table } from '../../ui/table/table.tsx';
import { hasChains, inspect, select, useHeap, useHeapSummary } from './choice.ts';
import { byWeight, objectColumn, retainedColumns, shallowColumn } from './columns.tsx';
import { useListed } from './listed.ts';
import { ROOT_KINDS, TypeName } from './names.tsx';
import { Note } from './notes.tsx';
import { shortType } from './shorten.ts';

export const membersView = kept('members.view', 'objects', is.oneOf('objects', 'merged'));
/** The node of the merged chains that the objects are held through. */
const chosenNode = kept('members.through', null, is.nullable(is.record({ node: is.index, label: is.text })));
const collapsedNodes = kept('members.folded', [], is.list(is.index));

export interface Membership {
  of: ObjectsQuery;
  /** Their type, if they all have the same. */
  type?: string;
  /** Go first in the toolbar. */
  controls?: ComponentChildren;
  empty?: string;
}

interface MembersProps extends Membership {
  shown: string | undefined;
  /** Leaves room for little more than a name and a size. */
  isNarrow: boolean;
  onFirst(object: string | undefined): void;
}

export function Members(props: MembersProps) {
  const [heap, summary] = [useHeap(), useHeapSummary()];
  const [view, setView] = useKept(membersView);
  const of = { ...props.of, heap };
  const [under, setUnder] = useKeptAbout(chosenNode, of);
  const controls = (
    <>
      {props.controls}
      {hasChains(summary) && (
        <Choice
          label="How to list the objects"
          options={[
            ['objects', 'Objects'],
            ['merged', 'Merged chains'],
          ]}
          value={view}
          onChange={setView}
        />
      )}
    </>
  );
  const listUnder = (row: ChainTreeRow) => {
    setUnder(row);
    setView('objects');
    select({ object: null });
  };
  if (view === 'merged' && hasChains(summary))
    return <MergedChains {...props} of={of} controls={controls} onList={listUnder} />;
  const chip = under && (
    <Chip text={`through ${under.label}`} action="List all again" onRemove={() => setUnder(null)} />
  );
  return <ObjectList {...props} of={{ ...of, under: under?.node }} controls={[controls, chip]} />;
}

function ObjectList({ of, type, controls, empty, shown, isNarrow, onFirst }: MembersProps) {
  const heap = useHeapSummary();
  const [source, first] = useListed('objects', of);
  useLayoutEffect(() => first && onFirst(first.rows[0]?.id), [first]);
  const made = durationColumn<ObjectRow>('Made at', 'allocatedNs', { width: 76, hint: 'When it was allocated' });
  const columns = [
    { ...objectColumn(type, isNarrow), title: type ? shortType(type) : 'Object', hint: type },
    ...(heap?.allocations && (type || !isNarrow) ? [made] : []),
    ...(isNarrow && heap?.hasRetainedSizes ? [] : [shallowColumn<ObjectRow>('shallowBytes')]),
    ...retainedColumns<ObjectRow>(heap, (row) => row.retainedBytes, 'retainedBytes'),
  ];
  return (
    <Table
      label="Objects"
      columns={columns}
      source={source}
      order={byWeight(heap)}
      isSelected={(row) => row.id === shown}
      onSelect={(row, _, byKey) => inspect(row.id, byKey)}
      empty={empty ?? 'This heap has no such object.'}
    >
      {controls}
    </Table>
  );
}

const STEP_COLUMN: Column<ChainTreeRow> = {
  title: 'From the roots down',
  value: ({ label, type }) => [label, type].filter(Boolean).join(' → '),
  render: ({ label, type, own, rootKind, isRun }) => (
    <span class="cell">
      {label && <span class={type ? 'via' : 'root-name'}>{label}</span>}{' '}
      {rootKind && <span class="tag">{ROOT_KINDS[rootKind]}</span>}
      {type && <TypeName name={type} own={own} short />} {isRun && <span class="tag">repeats</span>}
    </span>
  ),
};

function MergedChains({ of, controls, empty, onFirst, onList }: MembersProps & { onList(row: ChainTreeRow): void }) {
  const heap = useHeapSummary();
  const [collapsed, setCollapsed] = useKeptAbout(collapsedNodes, of);
  const [source, tree] = useListed('chainTree', { of, collapsed });
  useLayoutEffect(() => tree && onFirst(tree.rows[0]?.example), [tree]);
  const isSample = !!tree && tree.merged < tree.selected;
  const count = countColumn<ChainTreeRow>('Objects', 'count', {
    sort: undefined,
    width: 70,
    share: (row) => row.count / (tree?.merged ?? 1),
    render: (row) =>
      isSample ? (
        formatCount(row.count)
      ) : (
        <button type="button" class="link" tabIndex={-1} title="List them (Enter)" onClick={() => onList(row)}>
          {formatCount(row.count)}
        </button>
      ),
  });
  const sizes = retainedColumns<ChainTreeRow>(heap, (row) => row.retainedBytes);
  const toggle = ({ node }: ChainTreeRow) =>
    setCollapsed(collapsed.includes(node) ? collapsed.filter((other) => other !== node) : [...collapsed, node]);
  return (
    <>
      <Table
        label="Merged chains"
        columns={[STEP_COLUMN, count, ...(sizes.length > 0 ? sizes : [shallowColumn<ChainTreeRow>()])]}
        source={source}
        scrollKey={canonicalJson(of)}
        tree={{
          depth: (row) => row.depth,
          isExpanded: (row) => (row.hasChildren ? !collapsed.includes(row.node) : undefined),
          toggle,
        }}
        onSelect={(row, _, byKey) => inspect(row.example, byKey)}
        onActivate={isSample ? undefined : onList}
        empty={empty ?? 'This heap has no such object.'}
      >
        {controls}
      </Table>
      {isSample && (
        <Note>
          At the memory limit, this tree has {formatCount(tree.merged)} of the {plural(tree.selected, 'object')}.
        </Note>
      )}
    </>
  );
}
