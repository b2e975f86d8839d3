// What leaks and which field holds it: in one heap, since another, or among the objects made in a range of time.
import { useLayoutEffect, useState } from 'preact/hooks';
import { plural } from '../../../client/format.ts';
import type { LeakRow, LeaksQuery } from '../../../pkg/tideroot.js';
import { kept, useKept } from '../../state/kept.ts';
import { queryRows, useQuery } from '../../state/queries.ts';
import { navigate, state, type TimeRange } from '../../state/state.ts';
import { copyText } from '../../ui/output.ts';
import { Status } from '../../ui/status.tsx';
import { bytesColumn, countColumn, textColumn } from '../../ui/table/columns.ts';
import { CsvButtons } from '../../ui/table/csv-buttons.tsx';
import { Browser } from './browser.tsx';
import { allocationRange, chooseHeap, chosenBase, select, useHeap, wholeNs } from './choice.ts';
import { TypeHistory } from './history.tsx';
import { RangeChip } from './notes.tsx';
import { HeapPicker } from './picker.tsx';
import { Suspects } from './suspects.tsx';

const FIRST_ROWS = 40;
const REPORTED_ROWS = 10;

const listsMembers = kept(false);
/** The example of the suspect that was selected last, which stays selected while its objects are explored. */
const chosenExample = kept<string | null>(null);

const CSV_COLUMNS = [
  textColumn<LeakRow>('Type', 'type'),
  countColumn<LeakRow>('Count', 'count'),
  bytesColumn<LeakRow>('Size', 'bytes'),
  textColumn<LeakRow>('Held by', 'blame'),
  textColumn<LeakRow>('Flag', 'flag'),
  textColumn<LeakRow>('Summary', 'sentence'),
];

export function LeaksControls() {
  return <HeapPicker compares={allocationRange(state) === null} />;
}

export function LeaksPanel() {
  const [heap, base, area] = [useHeap(), chosenBase(state), allocationRange(state)];
  const [type, object] = [state.type, state.object];
  const [showsMembers, setShowsMembers] = useKept(listsMembers);
  const [example, setExample] = useKept(chosenExample, heap);
  const [limit, setLimit] = useState(FIRST_ROWS);
  const range = area && wholeNs(area);
  const options: LeaksQuery = { heap, brief: true, ...(range ?? { base: base ?? heap }) };
  const asked = useQuery('leaks', { ...options, limit });
  const { rows = [], total = 0, note } = asked.answer ?? {};
  const ofExample = (id: string | null) => rows.find((row) => row.example.id === id);
  const latest = ofExample(example);
  const ofType = latest?.type === type ? latest : rows.find((row) => row.type === type);
  const selected = object === null ? (ofType ?? rows[0]) : (ofExample(object) ?? latest ?? ofType);
  useLayoutEffect(() => selected && setExample(selected.example.id), [selected]);

  const choose = (row: LeakRow, byKey: boolean) => select({ type: row.type, object: row.example.id }, byKey);
  const report = rows.slice(0, REPORTED_ROWS).map(({ sentence, text }) => [sentence, ...text].join('\n'));
  const source = queryRows('leaks', options);
  const members =
    showsMembers && selected ? { of: { select: selected.select, ...range }, type: selected.type } : undefined;
  return (
    <Browser firstObject={selected?.example.id} members={members} note={note}>
      <div class="toolbar">
        <h2>{range ? 'Still alive' : base === null ? 'Leak suspects' : `Growth since heap ${base}`}</h2>
        {range && <RangeChip range={range} />}
        <span class="muted count">{asked.answer && !members && plural(total, 'suspect')}</span>
        <button
          type="button"
          aria-pressed={showsMembers}
          disabled={!selected}
          onClick={() => setShowsMembers(!showsMembers)}
        >
          List objects
        </button>
        {!members && (
          <button
            type="button"
            disabled={total === 0}
            title={`The first ${REPORTED_ROWS} suspects with their chains, as text`}
            onClick={() => copyText(report.join('\n\n'), plural(report.length, 'suspect'))}
          >
            Copy report
          </button>
        )}
        <CsvButtons
          label="Leak suspects"
          columns={CSV_COLUMNS}
          total={total}
          fetch={(offset, limit, control) => source.fetch({ offset, limit }, control)}
        />
      </div>
      <Status of={asked} />
      <div class="scrolls">
        {total > 0 && (
          <Suspects rows={rows} selected={selected} onSelect={choose} onActivate={() => setShowsMembers(true)} />
        )}
        {rows.length < total && (
          <button type="button" class="link more" onClick={() => setLimit(limit * 4)}>
            Show more of the {plural(total, 'suspect')}
          </button>
        )}
        {asked.answer && total === 0 && <NoSuspects heap={heap} base={base} range={range} />}
      </div>
      {selected && <TypeHistory type={selected.type} />}
    </Browser>
  );
}

function NoSuspects({ heap, base, range }: { heap: number; base: number | null; range: TimeRange | null }) {
  const latest = state.summary?.defaultHeapInRange ?? heap;
  const advise = (finding: string, advice: string | false, follow: () => void) => (
    <p class="notice">
      {finding}{' '}
      {advice && (
        <button type="button" class="link" onClick={follow}>
          {advice}
        </button>
      )}
    </p>
  );
  if (range) {
    const finding = `Heap ${heap} has no object that is known to have been made in this range.`;
    return advise(finding, latest > heap && `Look in heap ${latest}`, () => chooseHeap(latest));
  }
  if (base === null)
    return advise('Nothing stands out in this heap.', 'See its types', () => navigate({ tab: 'types' }));
  const alone = () => navigate({ heap, base: heap });
  return advise(`No chain holds more in heap ${heap} than in heap ${base}.`, `See the suspects of heap ${heap}`, alone);
}
