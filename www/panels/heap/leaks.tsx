// What leaks and which field holds it: in one heap, since another, or among the objects made in a range of time.
import { useLayoutEffect, useRef } from 'preact/hooks';
import { formatBytes, plural } from '../../../client/format.ts';
import { leakLines } from '../../../client/heap-text.ts';
import type { LeakRow, Leaks, LeaksQuery } from '../../../pkg/tideroot.js';
import { chosenHeap } from '../../state/heaps.ts';
import { queryRows, useQuery } from '../../state/queries.ts';
import { navigate, openTrace, snapshot, state, type TimeRange } from '../../state/state.ts';
import { is, kept, useKept } from '../../ui/kept.ts';
import { useKeptScroll } from '../../ui/kept-scroll.ts';
import { Status } from '../../ui/status.tsx';
import { bytesColumn, countColumn, textColumn } from '../../ui/table/columns.ts';
import { CsvButtons } from '../../ui/table/csv-buttons.tsx';
import { Browser } from './browser.tsx';
import { allocationRange, chooseHeap, chosenBase, select, useHeap, wholeNs } from './choice.ts';
import { CopyButton } from './copy-button.tsx';
import { History } from './history.tsx';
import { Note, RangeChip } from './notes.tsx';
import { HeapPicker, sizeText } from './picker.tsx';
import { Suspects } from './suspects.tsx';
import { Verdict } from './verdict.tsx';

const FIRST_ROWS = 40;
const REPORTED_ROWS = 10;

const listsMembers = kept('leaks.objects', false, is.flag);
const showsTrivial = kept('leaks.trivial', false, is.flag);
const shownRowCount = kept('leaks.rows', FIRST_ROWS, is.index);
/** The row that was selected last. It stays selected while its objects are explored, and in other heaps. */
const chosenRow = kept('leaks.row', null, is.nullable(is.tuple(is.text, is.text)));

const CSV_COLUMNS = [
  textColumn<LeakRow>('Type', 'type'),
  countColumn<LeakRow>('Count', 'count'),
  bytesColumn<LeakRow>('Size', 'bytes'),
  textColumn<LeakRow>('Held by', 'blame'),
  textColumn<LeakRow>('Flag', 'flag'),
  textColumn<LeakRow>('Kind', 'kind'),
  textColumn<LeakRow>('Summary', 'sentence'),
];

export function LeaksControls() {
  return <HeapPicker compares={allocationRange(state) === null} />;
}

/** A row as the last heap has it, so that its course stays in sight while fewer heaps are compared. */
function useWholeCourse(shown: LeaksQuery, key: string | undefined): LeakRow | undefined {
  const unchosen = { ...snapshot(), heap: null, base: null, area: null };
  const [last, base] = [chosenHeap(unchosen), chosenBase(unchosen)];
  const knowsMore = key !== undefined && base !== null && (shown.heap !== last || shown.base !== base);
  const { answer } = useQuery('leaks', knowsMore ? { heap: last, base, brief: true, key } : null);
  return answer?.rows.find((row) => row.key === key);
}

/** The rows, with the chosen one even if it is too small here to be listed, and the one to show as selected. */
function useSelection(options: LeaksQuery, answer: Leaks | undefined) {
  const { type, object } = state;
  const [latest, setChosen] = useKept(chosenRow);
  const chosen = latest && (object !== null || type === latest[1]) ? { key: latest[0], type: latest[1] } : null;
  const listed = answer?.rows ?? [];
  const isMissing = !!answer && !!chosen && chosen.type === type && !listed.some(({ key }) => key === chosen.key);
  const extra = useQuery('leaks', isMissing ? { ...options, key: chosen.key } : null);
  const rows = [...listed, ...(extra.pending ? [] : (extra.answer?.rows ?? []))];
  const selected =
    rows.find((row) => row.example.id === object) ??
    rows.find((row) => row.key === chosen?.key) ??
    (extra.pending ? undefined : (rows.find((row) => row.type === type) ?? (chosen ? undefined : rows[0])));
  const isDefault = type === null && object === null;
  useLayoutEffect(() => {
    if (selected) setChosen(isDefault ? null : [selected.key, selected.type]);
  }, [selected, isDefault]);
  const whole = useWholeCourse(options, (selected ?? chosen)?.key);
  const charted = whole && whole.history.length > (selected?.history.length ?? 0) ? whole : selected;
  return { rows, selected, charted, isGone: isMissing && !selected && !extra.pending };
}

function reportHeading({ heaps }: Leaks): string[] {
  const { summary } = snapshot();
  const describe = (index: number) => {
    const heap = summary?.heaps[index];
    return heap ? [`Heap ${index}: ${summary.files[heap.file]?.name}, ${sizeText(heap)}`] : [];
  };
  return ['Tideroot leak report', ...heaps.flatMap(describe), ''];
}

export function LeaksPanel() {
  const [heap, base, area] = [useHeap(), chosenBase(state), allocationRange(state)];
  const [showsMembers, setShowsMembers] = useKept(listsMembers);
  const [all, setAll] = useKept(showsTrivial);
  const [limit, setLimit] = useKept(shownRowCount);
  const range = area && wholeNs(area);
  const options: LeaksQuery = { heap, brief: true, all, ...(range ?? { base: base ?? heap }) };
  const asked = useQuery('leaks', { ...options, limit });
  const leaks = asked.answer;
  const list = useRef<HTMLDivElement>(null);
  useKeptScroll(list, 'leaks', { ...options, all: undefined });
  const ways = useQuery('held', leaks && !range ? { heap } : null).answer?.rows ?? [];
  const { rows, selected, charted, isGone } = useSelection(options, asked.pending ? undefined : leaks);
  const shownRows = asked.pending ? (leaks?.rows ?? []) : rows;
  const total = leaks?.total ?? 0;

  const choose = (row: LeakRow, byKey: boolean) => select({ type: row.type, object: row.example.id }, byKey);
  const report = async (withValues: boolean) => {
    const reported = await openTrace().query('leaks', { ...options, limit: REPORTED_ROWS, withValues });
    return [...reportHeading(reported), ...leakLines(reported, snapshot().summary, ways)];
  };
  const source = queryRows('leaks', { ...options, withValues: false });
  const members =
    showsMembers && selected ? { of: { select: selected.select, ...range }, type: selected.type } : undefined;
  return (
    <Browser firstObject={selected?.example.id} members={members} note={leaks?.note}>
      {leaks && !range && <Verdict leaks={leaks} ways={ways} />}
      <div class="toolbar">
        <h2>{range ? 'Still alive' : base === null ? 'Leak suspects' : `Growth since heap ${base}`}</h2>
        {range && <RangeChip range={range} />}
        <button
          type="button"
          aria-pressed={showsMembers}
          disabled={!selected}
          onClick={() => setShowsMembers(!showsMembers)}
        >
          List objects
        </button>
        {!members && (
          <CopyButton
            title="Copy report"
            what="the report"
            hint={`The verdict and the first ${REPORTED_ROWS} rows with their chains, as text`}
            disabled={!leaks}
            lines={report}
          />
        )}
        <span class="toolbar-end">
          <span class="muted count">{leaks && !members && plural(total, 'row')}</span>
          <CsvButtons
            label="Leak suspects"
            columns={CSV_COLUMNS}
            total={total}
            fetch={(offset, limit, control) => source.fetch({ offset, limit }, control)}
          />
        </span>
      </div>
      <Status of={asked} />
      <div class="scrolls" ref={list}>
        {shownRows.length > 0 && (
          <Suspects rows={shownRows} selected={selected} onSelect={choose} onActivate={() => setShowsMembers(true)} />
        )}
        {leaks && total === 0 && <NoSuspects heap={heap} base={base} range={range} />}
        {leaks && leaks.rows.length < total && (
          <button type="button" class="link more" onClick={() => setLimit(limit * 4)}>
            Show more of the {plural(total, 'row')}
          </button>
        )}
        {leaks && leaks.rows.length >= total && (all || leaks.folded.rows > 0) && (
          <button type="button" class="link more" aria-expanded={all} onClick={() => setAll(!all)}>
            {all
              ? 'Hide the trivial rows'
              : `Show ${plural(leaks.folded.rows, 'trivial row')}, ${formatBytes(leaks.folded.bytes)} in all`}
          </button>
        )}
      </div>
      {isGone && <Note>Heap {heap} has no row for the objects that were selected.</Note>}
      {charted && charted.history.length > 1 && <History type={charted.type} rows={charted.history} isChain />}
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
  return advise(
    `Nothing to speak of grew from heap ${base} to heap ${heap}.`,
    `See the suspects of heap ${heap}`,
    alone,
  );
}
