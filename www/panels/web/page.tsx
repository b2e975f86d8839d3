// The Page tab: the vitals, and below them one list at a time.
import { formatCount } from '../../../client/format.ts';
import type { PageListName, PageRow, PageSummary, SliceRef } from '../../../pkg/tideroot.js';
import { fileTitles } from '../../state/files.ts';
import { queryRows, useQuery } from '../../state/queries.ts';
import { navigate, state } from '../../state/state.ts';
import { goTo } from '../../state/timeline.ts';
import { Choice, Filter } from '../../ui/controls.tsx';
import { is, kept, useKept } from '../../ui/kept.ts';
import { Status } from '../../ui/status.tsx';
import { Table } from '../../ui/table/table.tsx';
import { reveal } from './go.ts';
import { LISTS } from './lists.tsx';
import { Vitals } from './vitals.tsx';

const NAMES = Object.keys(LISTS) as PageListName[];

const chosenPage = kept('page.page', 0, is.index);
const chosenVisit = kept('page.visit', null, is.nullable(is.index));
const chosenList = kept('page.list', '', is.name);
const filters = kept('page.filter', '', is.text);

const isSame = (a: SliceRef, b: SliceRef | null) =>
  a.track === b?.track && a.lane === b.lane && a.ordinal === b.ordinal;

export function PagePanel() {
  const [chosen, choose] = useKept(chosenPage);
  const index = chosen < (state.summary?.timeline?.pages ?? 0) ? chosen : 0;
  const [visitIndex, chooseVisit] = useKept(chosenVisit, index);
  const asked = useQuery('page', { page: index });
  const page = asked.answer;
  if (!page || !state.summary) return <Status of={asked} />;
  const { pages, visits } = page;
  const visit = visits[visitIndex ?? -1] ?? visits.at(-1);
  const files = fileTitles(state.summary);
  const namesFiles = pages.some(({ file }) => file !== pages[0]?.file);
  return (
    <div class="pane web-page">
      <div class="page-head">
        {pages.length > 1 && (
          <Picker
            label="Page"
            titles={pages.map(({ url, file }) => (namesFiles ? `${files[file]}: ${url}` : url))}
            value={index}
            onChange={choose}
          />
        )}
        {visits.length > 1 && (
          <Picker
            label="Navigation"
            titles={visits.map(({ url }, at) => `${at + 1}. ${url || 'Before the first navigation'}`)}
            value={visit ? visits.indexOf(visit) : 0}
            onChange={chooseVisit}
          />
        )}
        <Vitals page={page} visit={visit} />
      </div>
      {!asked.pending && <Lists page={page} index={index} />}
    </div>
  );
}

function Picker(props: { label: string; titles: string[]; value: number; onChange(value: number): void }) {
  return (
    <select
      aria-label={props.label}
      value={props.value}
      onChange={({ currentTarget }) => props.onChange(currentTarget.selectedIndex)}
    >
      {props.titles.map((title, index) => (
        <option key={index} value={index}>
          {title}
        </option>
      ))}
    </select>
  );
}

function Lists({ page, index }: { page: PageSummary; index: number }) {
  const { selection } = state;
  const [chosen, choose] = useKept(chosenList);
  const names = NAMES.filter((name) => page.counts[name] > 0);
  const name = names.find((name) => name === chosen) ?? names[0];
  const [filter, setFilter] = useKept(filters, name);
  if (!name)
    return <p class="notice">The recording has no interactions, long tasks, requests or timings of this page.</p>;
  const { title, order, columns, hasCause } = LISTS[name];
  const open = ({ slice, startNs }: PageRow) => {
    if (!hasCause) return navigate({ selection: slice, tab: 'selection' });
    goTo({ slice, trackId: slice.track, startNs, endNs: startNs }, { fit: true });
  };
  return (
    <Table
      key={name}
      label={title}
      columns={columns(page.pages[index]?.file ?? 0)}
      source={queryRows('pageList', { list: name, page: index, filter })}
      order={order}
      isSelected={(row) => isSame(row.slice, selection)}
      onSelect={(row) => reveal(row.slice)}
      onActivate={open}
      empty="Nothing matches the filter."
    >
      <Choice
        label="List"
        options={names.map((name) => [name, `${LISTS[name].title} ${formatCount(page.counts[name])}`])}
        value={name}
        onChange={choose}
      />
      {name !== 'layoutShifts' && <Filter label="Filter" value={filter} onChange={setFilter} />}
    </Table>
  );
}
