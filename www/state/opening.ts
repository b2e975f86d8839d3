// Opening recordings, from the drop to the first complete picture.
import { isCancelled, type LoadProgress, TiderootError } from '../../client/commands.ts';
import { plural } from '../../client/format.ts';
import type { LoadSettings } from '../../pkg/tideroot.js';
import { forgetFirstPaint, nextFrame } from '../ui/paint.ts';
import { toast } from '../ui/toast.tsx';
import { type Input, Trace } from '../worker/trace.ts';
import { memoryBudget } from './settings.ts';
import { NOTHING_OPEN, type Place, type State, snapshot, update } from './state.ts';
import { timelinePainted } from './timeline.ts';

export interface OpenOptions extends LoadSettings {
  /** Where to start, once the trace is loaded. */
  place?: (trace: Trace) => Promise<Partial<Place>>;
}

let wasm: Promise<ArrayBuffer>;
let compiled: Promise<void>;
let warmedUp: Trace | undefined;

const announce = (state: State['phase']) => document.documentElement.setAttribute('data-state', state);

/** Compiles the core in a worker that waits for the first file. That file may come before the core has arrived. */
export function warmUp(core: Promise<ArrayBuffer>): void {
  wasm = core;
  warmedUp = new Trace(wasm);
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
export async function open(inputs: Input[], { place, ...given }: OpenOptions = {}): Promise<Trace | TiderootError> {
  snapshot().trace?.close();
  const trace = warmedUp?.isOpen ? warmedUp : new Trace(wasm);
  warmedUp = undefined;
  const settings = { memoryBytes: memoryBudget(), ...given };
  trace.onCrash = fail;
  const loading = trace.load(inputs, settings, (progress) => showProgress(trace, progress));
  forgetFirstPaint();
  update({ ...NOTHING_OPEN, phase: 'loading', trace, inputs, settings });
  announce('loading');
  try {
    await loading;
    const summary = await trace.query('summary', {});
    const start = await place?.(trace);
    trace.assertOpen();
    // The user may have moved while the file loaded.
    const view = start?.view ?? snapshot().view;
    update({ ...start, view, phase: 'ready', progress: null, summary, hasTimeline: summary.timeline !== null });
    const [passed, ...more] = summary.passedOver;
    if (passed)
      toast(
        `No recording was found in ${passed}${more.length > 0 ? ` or in ${plural(more.length, 'other file')}` : ''}`,
      );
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

/** Reads the open files again in another way. Times may then mean something else, so only the rest is kept. */
export function reopen(changes: LoadSettings): Promise<Trace | TiderootError> {
  const { inputs, settings, tab, search, compared, clock, analysis } = snapshot();
  const kept = { tab, search, compared, clock, analysis: { ...analysis, baseRange: undefined } };
  return open(inputs, { ...settings, ...changes, place: async () => kept });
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
