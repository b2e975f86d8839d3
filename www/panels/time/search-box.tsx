// The header's search: what to find, how many there are, and stepping from hit to hit.
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Options } from '../../../client/commands.ts';
import { formatCount, plural } from '../../../client/format.ts';
import type { SliceRef } from '../../../pkg/tideroot.js';
import { isProfile } from '../../state/analysis.ts';
import { useQuery } from '../../state/queries.ts';
import { snapshot, state, update } from '../../state/state.ts';
import { Icon, IconButton } from '../../ui/icon.tsx';
import { usePageKeys } from '../../ui/keys.ts';
import { toastFailure } from '../../ui/toast.tsx';
import type { Trace } from '../../worker/trace.ts';
import { choose, lastHit } from './choices.ts';
import { isSlice, refOf, showSlice } from './slice-table.tsx';

const TYPING_PAUSE_MS = 150;

const isSame = (a: SliceRef, b: SliceRef | null) =>
  a.track === b?.track && a.lane === b.lane && a.ordinal === b.ordinal;

/** The hit after or before the selected slice, or else the view's left edge. It wraps around. */
async function neighbour(trace: Trace, options: Options<'search'>, by: 1 | -1) {
  const { selection, view } = snapshot();
  const last = lastHit.about(options).peek();
  let index = (last?.index ?? 0) + by;
  if (!last || !isSame(last.slice, selection)) {
    const [atSlice, atNs] = selection ? [selection, null] : [null, view?.fromNs ?? 0];
    const { offset, rows } = await trace.query('search', { ...options, atSlice, atNs, limit: 1 });
    index = offset + (rows.some((row) => isSlice(row, selection)) ? by : Math.min(by, 0));
  }
  const { total } = await trace.query('search', { ...options, limit: 0 });
  if (total === 0) return undefined;
  index = (index + total) % total;
  const [row] = (await trace.query('search', { ...options, offset: index, limit: 1 })).rows;
  return row && { index, row };
}

/** The list of hits opens with a new search, and gives way to the earlier tab when that is cleared. */
function useSearchText(): [string, (text: string) => void, () => void] {
  const stored = state.search.text;
  const [typed, setTyped] = useState<string>();
  const earlierTab = useRef<string | null>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);
  const commit = (text: string) => {
    clearTimeout(timer.current);
    setTyped(undefined);
    let { search, tab, summary } = snapshot();
    const showsFlame = tab === null ? !!summary && isProfile(summary) : tab === 'flame';
    if (text && !search.text && !showsFlame) [earlierTab.current, tab] = [tab, 'search'];
    else if (!text && tab === 'search') tab = earlierTab.current;
    if (text === search.text) return;
    update({ search: { ...search, text }, tab });
    choose({ unsearched: undefined });
  };
  const type = (text: string) => {
    setTyped(text);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => commit(text), text ? TYPING_PAUSE_MS : 0);
  };
  return [typed ?? stored, type, () => typed !== undefined && commit(typed)];
}

export function SearchBox() {
  const { area, search, selection } = state;
  const [text, type, commit] = useSearchText();
  const options = { ...area, ...search };
  const { answer, error, pending } = useQuery('search', search.text ? { ...options, limit: 0 } : null);
  const hit = lastHit.about(options).value;
  const input = useRef<HTMLInputElement>(null);
  /** Steps wait for each other, so that none is lost when a key repeats. */
  const steps = useRef(Promise.resolve());

  usePageKeys((event) => {
    const isFind = event.ctrlKey || event.metaKey ? event.key === 'f' : event.key === '/';
    if (isFind) input.current?.select();
    return isFind;
  });

  function step(by: 1 | -1): void {
    commit();
    steps.current = steps.current
      .then(async () => {
        const { trace, area, search } = snapshot();
        const hit = trace && search.text ? await neighbour(trace, { ...area, ...search }, by) : undefined;
        if (!hit || snapshot().search !== search) return;
        lastHit.about({ ...area, ...search }).value = { index: hit.index, slice: refOf(hit.row) };
        await showSlice(hit.row);
      })
      .catch(toastFailure);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Enter' && !event.isComposing) step(event.shiftKey ? -1 : 1);
    else if (event.key === 'Escape') text ? type('') : input.current?.blur();
    else return;
    event.preventDefault();
  }

  const total = pending ? 0 : (answer?.total ?? 0);
  const isOnHit = hit && isSame(hit.slice, selection);
  const count = isOnHit ? `${formatCount(hit.index + 1)} / ${formatCount(total)}` : plural(total, 'hit');
  const outcome = error ? 'Not valid' : pending ? '…' : count + (area ? ' in the area' : '');
  return (
    <search class="search-box">
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        aria-label="Search slices"
        aria-invalid={!!error}
        placeholder="Search names, categories and arguments ( / )"
        spellcheck={false}
        value={text}
        onInput={({ currentTarget }) => type(currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <output class={error ? 'wrong' : 'muted'} title={error?.message}>
        {search.text && outcome}
      </output>
      <button
        type="button"
        class="quiet mono"
        title="Regular expression"
        aria-label="Regular expression"
        aria-pressed={search.regex}
        onClick={() => update({ search: { ...search, regex: !search.regex } })}
      >
        .*
      </button>
      <IconButton icon="up" label="Previous hit (Shift+Enter)" disabled={!total} onClick={() => step(-1)} />
      <IconButton icon="down" label="Next hit (Enter)" disabled={!total} onClick={() => step(1)} />
    </search>
  );
}
