// The frame of every heap panel: a list, the objects behind its selected row, and one object.
import type { ComponentChildren } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { sentence } from '../../../client/format.ts';
import type { Detail, HeapSummary } from '../../../pkg/tideroot.js';
import { state } from '../../state/state.ts';
import { useKept } from '../../ui/kept.ts';
import { Split } from '../../ui/split.tsx';
import { useSize } from '../../ui/use-size.ts';
import { useHeapSummary } from './choice.ts';
import { Members, type Membership, membersView } from './members.tsx';
import { Note } from './notes.tsx';
import { ObjectPane } from './object/pane.tsx';

/** From this height on, panes go above one another instead of side by side. */
const TALL = 480;

const RAISE = 'The limit is among the settings (?).';
const LIMITS: Record<Detail, string | undefined> = {
  everything: undefined,
  'no-dominators': `Retained sizes are missing: this heap is too big for the memory limit. ${RAISE}`,
  'bounded-search': `At the memory limit, retained sizes are missing and chains may not be shortest. ${RAISE}`,
  'types-only': `At the memory limit, only types were kept: there are no chains or retained sizes. ${RAISE}`,
};

const NO_VALUES = 'Strings, keys and numbers were taken out of this heap before it was passed on.';

function limitsOf(heap: HeapSummary): string {
  if (heap.sampled) return 'These are samples, not a whole heap, so there are no retained sizes.';
  return [LIMITS[heap.detail], heap.incomplete && sentence(heap.incomplete), heap.lacksValues && NO_VALUES]
    .filter(Boolean)
    .join(' ');
}

interface BrowserProps {
  /** The list. Without one, `members` takes its place. */
  children?: ComponentChildren;
  members?: Membership;
  /** Takes the place of `members`, for a row that is more than a list of objects. */
  detail?: ComponentChildren;
  /** Shown until an object is chosen; by default the first of the members. */
  firstObject?: string;
  /** Said in place of the heap's own limits. */
  note?: string | null;
}

export function Browser({ children: list, members, detail, firstObject, note }: BrowserProps) {
  const heap = useHeapSummary();
  const frame = useRef<HTMLDivElement>(null);
  const isTall = useSize(frame).height >= TALL;
  const [firstMember, setFirstMember] = useState<string>();
  const [view] = useKept(membersView);
  const object = state.object ?? firstObject ?? (members && firstMember);
  const hasColumns = !isTall && !!list && !!(members || detail);
  const layout = hasColumns ? 'wide' : isTall ? 'tall' : 'short';
  const notes = note ? sentence(note) : heap && limitsOf(heap);
  return (
    <div class="pane heap" ref={frame}>
      {notes && <Note>{notes}</Note>}
      <Split name={`heap-${layout}`} direction="row" share={hasColumns ? 0.63 : 0.52}>
        <Split
          name={`heap-list-${layout}`}
          direction={isTall ? 'column' : 'row'}
          share={detail ? 0.36 : hasColumns && view === 'merged' ? 0.45 : 0.56}
        >
          {list}
          {members ? <Members {...members} shown={object} isNarrow={hasColumns} onFirst={setFirstMember} /> : detail}
        </Split>
        {object && <ObjectPane object={object} isTall={isTall} />}
      </Split>
    </div>
  );
}
