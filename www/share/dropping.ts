// What becomes of local files: they open, join what is open, or answer a link that asks for them.
import { messageOf, type TiderootError, unreadable } from '../../client/commands.ts';
import { parseLink } from '../../client/link.ts';
import { fail, givesNames, namingInputs, open } from '../state/opening.ts';
import { snapshot } from '../state/state.ts';
import { toast } from '../ui/toast.tsx';
import type { Trace } from '../worker/trace.ts';
import { awaited, filesIn, openAt, remember, sourcesOf, write } from './following.ts';
import { mismatch } from './link-banner.tsx';
import { datedAsIn, described, differenceOf, matching } from './linked-files.ts';
import { readDroppedReport } from './report.ts';

/** Files that give names, such as source maps, join what is open; and what is dropped after them joins them. */
function joined(files: File[], isAdded: boolean): Promise<Trace | TiderootError> | undefined {
  const state = snapshot();
  const { inputs, settings } = state;
  const naming = namingInputs(state);
  const isAwaited = inputs.length > 0 && naming.length === inputs.length;
  if (!isAdded && !isAwaited) return undefined;
  const earlier = inputs.filter((input) => !naming.includes(input) || !files.some(({ name }) => name === input.name));
  const all = isAdded ? [...earlier, ...files] : [...files, ...earlier];
  const sources = sourcesOf.get(inputs);
  if (sources) sourcesOf.set(all, sources);
  remember(filesIn(all));
  // Names are about to change, so what was chosen by name is let go.
  const { view, area, tab, heap, base, clock, compared, analysis, kept } = state;
  const place = { view, area, tab, heap, base, clock, compared, kept, analysis: { ...analysis, steps: undefined } };
  return open(all, { ...settings, place: async () => place });
}

export async function openLocal(files: File[]): Promise<unknown> {
  const [first] = files;
  if (files.length > 1 || !first || !/\.html?$/i.test(first.name)) return openRecordings(files);
  try {
    const dropped = await readDroppedReport(first);
    if (!dropped) return await openRecordings(files);
    if (awaited.value) return await openRecordings(dropped.files);
    const link = parseLink(dropped.fragment);
    remember(dropped.files);
    const opening = openAt(dropped.files, link);
    write(snapshot(), true);
    return await opening;
  } catch (thrown) {
    return fail(unreadable(`${first.name}: ${messageOf(thrown)}`));
  }
}

async function openRecordings(files: File[]): Promise<Trace | TiderootError> {
  const joining = joined(files, !!snapshot().trace && (await givesNames(files)));
  if (joining) return joining;
  remember(files);
  const link = awaited.value;
  if (!link) return open(files);
  await described(files);
  awaited.value = undefined;
  const linked = matching(link, files, true);
  const opening = linked ? openAt(datedAsIn(link, linked), link) : open(files);
  const { trace } = snapshot();
  const others = files.filter((file) => !linked?.includes(file)).map(({ name }) => name);
  if (trace && !linked) mismatch.value = { trace, text: differenceOf(link, files), place: link.place };
  else if (others.length > 0) toast(`Not opened, since the link does not name it: ${others.join(', ')}`);
  return opening;
}
