// Beside the tabs: which heap is shown, which it is compared with, and what is known about it.
import { useState } from 'preact/hooks';
import { formatBytes, formatCount, formatDuration, plural } from '../../../client/format.ts';
import type { HeapSummary, HeldRow, Tally } from '../../../pkg/tideroot.js';
import { useQuery } from '../../state/queries.ts';
import { navigate, snapshot, state } from '../../state/state.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { IconButton } from '../../ui/icon.tsx';
import { chooseHeap, chosenBase, comparableHeaps, heapsOf, useHeap } from './choice.ts';
import { listHeld } from './held.tsx';
import { HELD } from './names.tsx';
import './picker.css';

/** By its file where several files have heaps, else by its time. */
export function heapName(heaps: HeapSummary[], index: number): string {
  const heap = heaps[index];
  if (!heap) return '';
  const file = heaps.some((other) => other.file !== heap.file) && snapshot().summary?.files[heap.file]?.name;
  const isAlone = heaps.every((other) => other === heap || other.file !== heap.file);
  const time = !isAlone && heap.timeNs !== null && formatDuration(heap.timeNs);
  return [`Heap ${index}`, file, time].filter(Boolean).join(' · ');
}

const tallyText = ({ count, bytes }: Tally, noun = 'object') => `${plural(count, noun)}, ${formatBytes(bytes)}`;
export const sizeText = ({ objects, bytes, sampled }: HeapSummary) =>
  tallyText({ count: objects, bytes }, sampled ? 'sample' : 'object');

export function HeapPicker({ compares }: { compares?: boolean }) {
  const [heaps, heap, base] = [heapsOf(state), useHeap(), chosenBase(state)];
  const [showsFacts, setShowsFacts] = useState(false);
  const summary = heaps[heap];
  if (!summary) return null;
  const bases = compares ? comparableHeaps(heaps, heap) : [];
  const option = (index: number) => (
    <option key={index} value={index}>
      {heapName(heaps, index)}
    </option>
  );
  return (
    <div class="heap-picker">
      {heaps.length > 1 && (
        <select aria-label="Heap" value={heap} onChange={(event) => chooseHeap(Number(event.currentTarget.value))}>
          {heaps.map((_, index) => option(index))}
        </select>
      )}
      {bases.length > 0 ? (
        <>
          against
          <select
            aria-label="Compare with"
            value={base ?? heap}
            onChange={(event) => navigate({ heap, base: Number(event.currentTarget.value), object: null })}
          >
            <option value={heap}>Nothing</option>
            {bases.map(option)}
          </select>
        </>
      ) : (
        <span class="muted">{sizeText(summary)}</span>
      )}
      <IconButton icon="info" label="About this heap" onClick={() => setShowsFacts(true)} />
      {showsFacts && <HeapFacts title={heapName(heaps, heap)} heap={summary} onClose={() => setShowsFacts(false)} />}
    </div>
  );
}

function HeapFacts({ title, heap, onClose }: { title: string; heap: HeapSummary; onClose(): void }) {
  const index = useHeap();
  const ways = useQuery('held', { heap: index }).answer?.rows ?? [];
  const listing = (way: HeldRow) => {
    const list = () => {
      onClose();
      listHeld(index, way.held);
    };
    return (
      <button type="button" class="link" onClick={list}>
        {tallyText(way)}
      </button>
    );
  };
  const facts = [
    ['Size', sizeText(heap)],
    ...heap.spaces.map(([name, tally]) => [`In ${name}`, tallyText(tally)]),
    ['Native memory', heap.nativeBytes > 0 && formatBytes(heap.nativeBytes)],
    ...ways.map((way) => [HELD[way.held], ways.length > 1 && listing(way)]),
    ['References', formatCount(heap.references)],
    ['Dangling', heap.dangling > 0 && `${plural(heap.dangling, 'reference')} to objects that are not in the file`],
    ['Allocations', heap.allocations > 0 && `Recorded for ${plural(heap.allocations, 'object')}`],
    ['Incomplete', heap.incomplete],
    ...heap.facts,
  ];
  return (
    <Dialog title={title} onClose={onClose}>
      <dl class="facts heap-facts">
        {facts.map(([name, value]) => value && [<dt key="name">{name}</dt>, <dd key="value">{value}</dd>])}
      </dl>
    </Dialog>
  );
}
