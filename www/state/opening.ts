// Opening recordings, from the drop to the first complete picture.
import { signal } from '@preact/signals';
import { isCancelled, type LoadProgress, TiderootError } from '../../client/commands.ts';
import { plural } from '../../client/format.ts';
import type { LoadSettings, Summary } from '../../pkg/tideroot.js';
import { forgetFirstPaint, nextFrame } from '../ui/paint.ts';
import { toast } from '../ui/toast.tsx';
import type { DownloadProgress } from '../worker/downloads.ts';
import { isInFolder } from '../worker/input.ts';
import { isNaming } from '../worker/roles.ts';
import { type Input, Trace } from '../worker/trace.ts';
import { memoryBudget } from './settings.ts';
import { NOTHING_OPEN, type Place, type State, snapshot, update } from './state.ts';
import { timelinePainted } from './timeline.ts';

export interface OpenOptions extends LoadSettings {
  /** Where to start, once the trace is loaded. */
  place?: (trace: Trace) => Promise<Partial<Place>>;
}

/** Null unless the open trace's files are still arriving. */
export const downloading = signal<DownloadProgress | null>(null);

let fetchCore: () => Promise<ArrayBuffer>;
let core: Promise<ArrayBuffer> | undefined;
let compiled: Promise<void>;
let warmedUp: Trace | undefined;
let lastOpened: { inputs: Input[]; options: OpenOptions } | undefined;

const announce = (state: State['phase']) => document.documentElement.setAttribute('data-state', state);

/** A core that did not arrive, or does not start, is fetched again for the next trace. */
export function newTrace(): Trace {
  core ??= fetchCore();
  const trace = new Trace(core);
  trace.started.catch((thrown) => {
    if (isCancelled(thrown)) return;
    core = undefined;
    trace.close(TiderootError.from(thrown));
  });
  return trace;
}

/** Compiles the core in a worker that waits for the first file. That file may come before the core has arrived. */
export function warmUp(fetch: () => Promise<ArrayBuffer>): void {
  fetchCore = fetch;
  warmedUp = newTrace();
  compiled = warmedUp.started.catch((thrown) => {
    if (!isCancelled(thrown)) fail(TiderootError.from(thrown));
  });
}

export function close(): void {
  snapshot().trace?.close();
  update(NOTHING_OPEN);
  compiled.then(() => snapshot().phase === 'empty' && announce('empty'));
}

export function fail(failure: TiderootError): void {
  const { trace, inputs } = snapshot();
  trace?.close(failure);
  update({ ...NOTHING_OPEN, phase: 'error', inputs, failure });
  // After the render, so that the message is there for whoever watches the attribute.
  queueMicrotask(() => snapshot().failure === failure && announce('error'));
}

/** Replaces what is open. Never rejects: the outcome is shown, and returned for those who need it. */
export async function open(inputs: Input[], options: OpenOptions = {}): Promise<Trace | TiderootError> {
  const { place, ...given } = options;
  lastOpened = { inputs, options };
  snapshot().trace?.close();
  const trace = warmedUp?.isOpen ? warmedUp : newTrace();
  warmedUp = undefined;
  const settings = { memoryBytes: memoryBudget(), ...given };
  trace.onCrash = fail;
  downloading.value = null;
  trace.onDownload = (progress) => {
    downloading.value = progress;
  };
  const loading = trace.load(inputs, settings, (progress) => showProgress(trace, progress));
  forgetFirstPaint();
  update({ ...NOTHING_OPEN, phase: 'loading', trace, inputs, settings });
  announce('loading');
  try {
    await loading;
    const summary = await trace.query('summary', {});
    const start = await place?.(trace);
    trace.assertOpen();
    // The user may have moved, or begun to work in the table of types, while the file loaded.
    const { view, tab, type } = snapshot();
    const begun = { view: start?.view ?? view, ...(tab && { tab, type }) };
    update({ ...start, ...begun, phase: 'ready', progress: null, summary, hasTimeline: summary.timeline !== null });
    tellPassedOver(summary, inputs);
    await nextFrame();
    if (summary.timeline) await Promise.race([timelinePainted(), trace.closed]);
    else await panelsPainted(trace);
    trace.assertOpen();
    announce('ready');
    return trace;
  } catch (thrown) {
    const error = TiderootError.from(thrown);
    if (snapshot().trace === trace && !isCancelled(error)) fail(error);
    return error;
  }
}

/** Folders and archives hold all sorts. A file that was given by itself has a warning instead. */
function tellPassedOver({ passedOver }: Summary, inputs: Input[]): void {
  const given = inputs.filter((input) => !isInFolder(input));
  const [first, ...more] = passedOver.filter((name) => !given.some((input) => input.name === name));
  const others = more.length > 0 ? ` or in ${plural(more.length, 'other file')}` : '';
  if (first) toast(`No recording was found in ${first}${others}`);
}

/** Opens once more what has just failed, if the fault may have been the network's. */
export function retrial({ failure, inputs }: State): (() => unknown) | undefined {
  const last = lastOpened;
  const wasDownloading = !core || inputs.some((input) => 'url' in input);
  const mayPass = failure?.kind === 'missing-part' || (failure?.kind === 'unreadable' && wasDownloading);
  return mayPass && last?.inputs === inputs ? () => open(last.inputs, last.options) : undefined;
}

/**
 * Whether the files hold names for the open recording, such as a source map, and no recording of their own. It
 * announces that loading has begun, so the caller must go on to open something.
 */
export async function givesNames(files: File[]): Promise<boolean> {
  const { trace } = snapshot();
  announce('loading');
  let hasNames = false;
  for (const file of files) {
    const role = await trace?.roleOf(file).catch(() => undefined);
    if (role !== 'names' && role !== 'none') return false;
    hasNames ||= role === 'names';
  }
  return hasNames;
}

/** The open inputs that are no recording. */
export function namingInputs({ inputs, summary }: State): Input[] {
  if (!summary) return [];
  const names = summary.files.filter((_, file) => isNaming(summary, file)).map(({ name }) => name);
  const holdsOnlyNames = names.length === summary.files.length;
  return inputs.filter(({ name }) => holdsOnlyNames || names.includes(name));
}

/** Reads the open files again in another way. Times may then mean something else, so only the rest is kept. */
export function reopen(changes: LoadSettings): Promise<Trace | TiderootError> {
  const { inputs, settings, tab, search, compared, clock, analysis, kept } = snapshot();
  const place = { tab, search, compared, clock, kept, analysis: { ...analysis, baseRange: undefined } };
  return open(inputs, { ...settings, ...changes, place: async () => place });
}

function showProgress(trace: Trace, progress: LoadProgress): void {
  const now = snapshot();
  if (now.trace !== trace || now.phase !== 'loading') return;
  update({ progress, hasTimeline: now.hasTimeline || progress.hasTimeline });
}

/** An answer often leads to another question, so this waits for a frame in which none was asked. */
async function panelsPainted(trace: Trace): Promise<void> {
  do await nextFrame();
  while (trace.isBusy);
}
