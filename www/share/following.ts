// Keeps the address and the page in step, both ways.
import { signal } from '@preact/signals';
import { TiderootError, unreadable } from '../../client/commands.ts';
import { formatLink, type Link, parseLink } from '../../client/link.ts';
import { wasSkipped } from '../../client/packing.ts';
import { close, fail, open } from '../state/opening.ts';
import { type Place, START, type State, snapshot, update, wholeState } from '../state/state.ts';
import type { Input, Trace } from '../worker/trace.ts';
import { mismatch } from './link-banner.tsx';
import { datedAsIn, described, matching } from './linked-files.ts';
import { linkPlaceOf, placeOf } from './place.ts';
import type { Report } from './report.ts';

/** Browsers limit how often the address may change. */
const WRITE_AFTER_MS = 300;
const PLACE_KEYS = Object.keys(START) as (keyof typeof START)[];

/** What a link says about the inputs, as it was written. */
export const sourcesOf = new WeakMap<Input[], Pick<Link, 'urls' | 'title'>>();
/** Local files that Back and Forward can open again. A handle holds no data, unless it was pasted or posted. */
let recentFiles: File[][] = [];
export const awaited = signal<Link>();
let report: Report | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;
let writing: Promise<unknown> = Promise.resolve();
/** Counts the times that the address was changed from outside; a write from before one is dropped. */
let visits = 0;
/** The state of the history's entries that share their choices. An address that is typed or pasted begins another. */
let lineage = Math.random();

/** The files that the link in the address asks for. */
export const awaitedFiles = () => awaited.value?.files ?? [];

export const filesIn = (inputs: Input[]) => inputs.filter((input) => input instanceof File);

const usedInputs = ({ inputs, summary }: State) =>
  inputs.filter((input) => 'url' in input || !wasSkipped(input.name, summary));

/** Without an alignment that is the default, or that has nothing to align. */
function tellingSettings({ resumeAt, align, timeUnit }: Link['settings'], { summary }: State): Link['settings'] {
  const matters = align !== 'auto' && (!summary || summary.timeline?.alignment);
  return { resumeAt, align: matters ? align : undefined, timeUnit };
}

/** The link to a state. That of a packed report does not name its files. */
export async function fragmentOf(state: State): Promise<string> {
  if (state.inputs.length === 0) return '';
  const place = state.trace && state.phase === 'ready' ? await linkPlaceOf(state, state.trace) : {};
  const used = usedInputs(state);
  const files = state.inputs === report?.files ? [] : await described(filesIn(used));
  const modifiedMs = state.inputs === report?.files ? [] : used.flatMap((input) => input.lastModified ?? []);
  return formatLink({
    ...sourcesOf.get(state.inputs),
    files,
    modifiedMs,
    settings: tellingSettings(state.settings, state),
    place,
  });
}

export function write(state: State, asStep: boolean): void {
  clearTimeout(timer);
  timer = undefined;
  const visit = visits;
  writing = writing
    .then(() => fragmentOf(state))
    .then((fragment) => {
      if (visit !== visits || fragment === location.hash) return;
      // A frame shares its history with the page around it.
      const method = asStep && window.parent === window ? 'pushState' : 'replaceState';
      history[method](
        lineage,
        '',
        location.href.replace(/#.*|$/, () => fragment),
      );
    })
    .catch(() => undefined);
}

let isVisiting = false;

function onChange(state: State, before: State): void {
  const isStep = state.steps !== before.steps;
  if (isVisiting || state.phase === 'error') return;
  if (state.trace !== before.trace) {
    awaited.value = undefined;
    write(state, true);
  } else if (state.summary !== before.summary && state.summary?.passedOver.length) write(state, false);
  else if (state.phase === 'ready' && PLACE_KEYS.some((key) => state[key] !== before[key])) {
    if (isStep && timer) write(before, false);
    if (isStep) write(state, true);
    else timer ??= setTimeout(() => write(snapshot(), false), WRITE_AFTER_MS);
  }
}

/** Changes the page without writing the address, which says the same already. */
function silently<T>(change: () => T): T {
  isVisiting = true;
  try {
    return change();
  } finally {
    isVisiting = false;
  }
}

export function openAt(inputs: Input[], link: Link): Promise<Trace | TiderootError> {
  async function place(trace: Trace): Promise<Place> {
    const linked = await placeOf(link.place, trace);
    // The user may have pinned a track while the file loaded.
    return { ...linked, kept: { ...snapshot().kept, ...linked.kept } };
  }
  return silently(() => open(inputs, { ...link.settings, place }));
}

function downloads({ urls, title, modifiedMs }: Pick<Link, 'urls' | 'title' | 'modifiedMs'>): Input[] {
  const inputs = urls.map((address, index) => {
    const url = URL.canParse(address, location.href) ? new URL(address, location.href) : undefined;
    if (!url || !/^(https?|blob|data):$/.test(url.protocol)) {
      throw unreadable(`The link names "${address}", which is not a web address. Drop the file here instead`);
    }
    const last = url.host ? url.pathname.slice(url.pathname.lastIndexOf('/') + 1) : 'download';
    const name = new URLSearchParams(`name=${last.replace(/[+&]/g, encodeURIComponent)}`).get('name');
    return { name: (urls.length === 1 && title) || name || url.host, url: url.href, lastModified: modifiedMs[index] };
  });
  sourcesOf.set(inputs, { urls, title });
  return inputs;
}

function isOpen(link: Link, state: State): boolean {
  const { inputs, settings, trace } = state;
  const [wanted, used] = [link.settings, settings].map((given) => JSON.stringify(tellingSettings(given, state)));
  if (!trace || wanted !== used) return false;
  if (link.urls.length > 0) return String(sourcesOf.get(inputs)?.urls) === String(link.urls);
  if (link.files.length === 0) return inputs === report?.files;
  // While files load, a link names them all, since it is not known yet which will be skipped.
  return link.files.length >= usedInputs(state).length && !!matching(link, filesIn(inputs), false);
}

/** Beside downloads, a link can name local files that gave them their names, such as source maps. */
function openLinked(link: Link): Promise<Trace | TiderootError> {
  const opening = openAt(downloads(link), link);
  const { trace } = snapshot();
  const names = link.files.map(({ name }) => name).join(', ');
  if (trace && names)
    mismatch.value = { trace, text: `The link was made with ${names} too. Drop that here to add it.` };
  return opening;
}

async function visit(): Promise<void> {
  const thisVisit = ++visits;
  clearTimeout(timer);
  [timer, awaited.value] = [undefined, undefined];
  const isReturn = history.state === lineage;
  lineage = typeof history.state === 'number' ? history.state : Math.random();
  try {
    history.replaceState(lineage, '');
  } catch {
    // Browsers refuse it when the address changes too often.
  }
  try {
    const link = parseLink(location.hash || (report?.fragment ?? ''));
    const { trace } = snapshot();
    const known = recentFiles.map((files) => matching(link, files, false)).find(Boolean);
    if (trace && isOpen(link, snapshot())) {
      const place = await placeOf(link.place, trace).catch(() => undefined);
      if (!place || thisVisit !== visits || snapshot().trace !== trace) return;
      // Back undoes steps. It does not take away a note or a pin that was made since.
      silently(() => update(isReturn ? { ...place, kept: undefined } : place));
      if (isReturn) write(snapshot(), false);
    } else if (link.urls.length > 0 && !report) await openLinked(link);
    else if (known) await openAt(datedAsIn(link, known), link);
    else if (report && link.files.length === 0) await openAt(report.files, link);
    else {
      awaited.value = link.files.length > 0 ? link : undefined;
      silently(close);
    }
  } catch (thrown) {
    fail(TiderootError.from(thrown));
  }
}

export function followLinks(packed?: Report): void {
  report = packed;
  let before = snapshot();
  wholeState.subscribe((state) => {
    onChange(state, before);
    before = state;
  });
  addEventListener('popstate', visit);
  visit();
}

export const openUrls = (urls: string[]) => open(downloads({ urls, modifiedMs: [] }));

export function remember(files: File[]): void {
  recentFiles = [files, ...recentFiles.slice(0, 2)];
}
