// Answers the window that embeds or opened this one, in our protocol and in Perfetto's.
//
// A window hears about a trace only if it posted that trace's bytes. It cannot name a URL: we would fetch that with
// the user's cookies.
import { messageOf, TiderootError, unreadable, usageError } from '../../client/commands.ts';
import { parseLink } from '../../client/link.ts';
import type { PostedFile, Reply, Request } from '../../client/messages.ts';
import { fail, open } from '../state/opening.ts';
import { navigate, snapshot, state, when } from '../state/state.ts';
import type { Trace } from '../worker/trace.ts';
import { hooks } from './hooks.ts';
import { fromAbsolute, placeOf } from './place.ts';

interface Sender {
  source: Window;
  origin: string;
}

interface PerfettoMessage {
  buffer?: PostedFile['data'];
  stream?: ReadableStream;
  title?: string;
  fileName?: string;
  /** Seconds on the trace's own clock. */
  timeStart?: number;
  timeEnd?: number;
  viewPercentage?: number;
}

const suppliers = new WeakMap<Trace, Sender>();

const isData = (data: unknown) => data instanceof Blob || data instanceof ArrayBuffer || ArrayBuffer.isView(data);

/** A sandboxed or `file:` page has no origin to name. */
const post = ({ source, origin }: Sender, message: unknown) =>
  source.postMessage(message, origin === 'null' ? '*' : origin);

async function openPosted(sender: Sender, files: PostedFile[], view = ''): Promise<Reply> {
  if (!Array.isArray(files) || files.length === 0 || !files.every((file) => isData(file?.data))) {
    throw usageError('open takes files: [{ name, data }], where data is a Blob, an ArrayBuffer or a Uint8Array');
  }
  const { place, settings } = parseLink(String(view));
  const inputs = files.map(({ name, data }) => new File([data], String(name ?? 'trace')));
  const opening = open(inputs, { ...settings, place: (trace) => placeOf(place, trace) });
  const { trace } = snapshot();
  if (trace) suppliers.set(trace, sender);
  const opened = await opening;
  if (opened instanceof TiderootError) throw opened;
  return { type: 'loaded', summary: await opened.query('summary', {}) };
}

async function replyTo(sender: Sender, request: Request): Promise<Reply> {
  if (request.type === 'ping') return { type: 'pong', version: 1 };
  if (request.type === 'open') return openPosted(sender, request.files, request.view);
  const { trace } = snapshot();
  const supplier = trace && suppliers.get(trace);
  if (!trace || supplier?.source !== sender.source || supplier.origin !== sender.origin) {
    throw usageError('no trace that this window supplied is open');
  }
  if (request.type === 'query') {
    return {
      type: 'answer',
      answer: await hooks.query(String(request.command) as 'summary', (request.options ?? {}) as object),
    };
  }
  if (request.type !== 'show') throw usageError('the types of request are ping, open, show and query');
  await hooks.show(request);
  return { type: 'shown' };
}

async function obeyPerfetto(sender: Sender, message: PerfettoMessage): Promise<void> {
  const { timeStart, timeEnd, viewPercentage = 0.5 } = message;
  const data = message.stream ? await drained(message.stream) : message.buffer;
  const { trace } = snapshot();
  if (data) answer(sender, { type: 'open', files: [{ name: message.title ?? message.fileName ?? 'trace', data }] });
  else if (trace && timeStart !== undefined && timeEnd !== undefined) {
    const margin = ((timeEnd - timeStart) * (1 / Math.min(1, Math.max(0.01, viewPercentage)) - 1)) / 2;
    showSeconds(trace, timeStart - margin, timeEnd + margin).catch(() => undefined);
  }
}

function drained(stream: ReadableStream): Promise<Blob> {
  return new Response(stream).blob().catch((thrown) => {
    const failure = unreadable(`The stream that was posted to this page broke off: ${messageOf(thrown)}`);
    fail(failure);
    throw failure;
  });
}

async function showSeconds(trace: Trace, start: number, end: number): Promise<void> {
  const ns = (seconds: number) => BigInt(Math.round(seconds * 1e9));
  await when(() => state.phase !== 'loading');
  const view = await fromAbsolute(trace, { from: ns(start), to: ns(end) });
  if (snapshot().trace === trace) navigate({ view });
}

async function answer(sender: Sender, request: Request): Promise<void> {
  const failed = (thrown: unknown): Reply => ({ type: 'error', error: TiderootError.from(thrown).toJSON() });
  post(sender, { tideroot: { ...(await replyTo(sender, request).catch(failed)), id: request.id } });
}

export function answerEmbedders(): void {
  // A range is meant for the trace that was posted before it, whose stream may still be arriving.
  let obeying: Promise<unknown> = Promise.resolve();
  addEventListener('message', ({ data, source, origin }) => {
    if (!source || (source !== window.parent && source !== window.opener)) return;
    const sender = { source: source as Window, origin };
    const perfetto = isData(data) ? { buffer: data } : !data?.perfettoIgnore && data?.perfetto;
    if (data === 'PING') post(sender, 'PONG');
    else if (perfetto) obeying = obeying.then(() => obeyPerfetto(sender, perfetto)).catch(() => undefined);
    // A page that posts to itself would otherwise answer its own replies.
    else if (data?.tideroot && source !== window) answer(sender, data.tideroot);
  });
}
