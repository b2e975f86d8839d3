// Between a link's place, which outlives a release, and the state's.
import type { LinkPlace } from '../../client/link.ts';
import type { SliceRef, Summary } from '../../pkg/tideroot.js';
import { fittedAnalysis, isProfile } from '../state/analysis.ts';
import { type Area, type Place, START, type TimeRange } from '../state/state.ts';
import type { Trace } from '../worker/trace.ts';

/** Each costs two questions, and only tracks of frames, which have few, have been laid out anew. */
const MOST_ROWS_TRIED = 32;

/** A range on the first file's own clock, as times in the trace. */
export async function fromAbsolute(
  trace: Trace,
  { from, to }: { from: bigint; to: bigint },
): Promise<TimeRange | null> {
  const origin = BigInt((await trace.query('summary', {})).files[0]?.origin ?? 0);
  return from <= to ? { fromNs: Number(from - origin), toNs: Number(to - origin) } : null;
}

async function fittedArea(area: Area, trace: Trace): Promise<Area> {
  if (!area.tracks) return area;
  const known = new Set((await trace.preview('tracks', {})).ids);
  const tracks = area.tracks.filter((track) => known.has(track));
  return { ...area, tracks: tracks.length > 0 ? tracks : null };
}

/** A release may draw a slice on another row than its link says. Its start tells it from the one that is there now. */
async function sliceAt(
  { track, row, startNs }: NonNullable<LinkPlace['slice']>,
  trace: Trace,
): Promise<SliceRef | null> {
  const pick = (row: number) => trace.query('pick', { track, row, fromNs: startNs, toNs: startNs + 1 });
  const startsThere = async (slice: SliceRef | null) =>
    !!slice && (await trace.query('slice', { slice })).startNs === startNs;
  const named = await pick(row);
  if (await startsThere(named)) return named;
  const { ids, rows } = await trace.preview('tracks', {});
  for (let other = 0; other < Math.min(MOST_ROWS_TRIED, rows[ids.indexOf(track)] ?? 0); other++) {
    const found = await pick(other);
    if (await startsThere(found)) return found;
  }
  return named;
}

function tabBeforeFindings({ slice }: LinkPlace, summary: Summary): string {
  const heap = summary.heaps[summary.defaultHeap ?? -1];
  if (heap && (!heap.sampled || heap.hasRoots)) return 'leaks';
  return slice ? 'selection' : isProfile(summary) ? 'flame' : 'stats';
}

/** What this trace does not have is left at its default. */
export async function placeOf(link: LinkPlace, trace: Trace): Promise<Place> {
  const summary = await trace.query('summary', {});
  const { heaps, files } = summary;
  const numbered = heaps.map(({ file }, index) => ({ file, index }));
  if (link.heapsInFileOrder) numbered.sort((a, b) => a.file - b.file);
  const heap = (number?: number) => numbered[number ?? -1]?.index ?? null;
  const { slice, compared } = link;
  return {
    view: link.view ?? (link.absoluteView ? await fromAbsolute(trace, link.absoluteView) : null),
    area: link.area && summary.timeline ? await fittedArea(link.area, trace) : null,
    selection: slice ? await sliceAt(slice, trace).catch(() => null) : null,
    search: link.search ?? START.search,
    tab: link.tab ?? (link.predatesFindings ? tabBeforeFindings(link, summary) : null),
    analysis: fittedAnalysis(link.analysis ?? {}, summary),
    heap: heap(link.heap),
    base: heap(link.base),
    type: link.type ?? null,
    object: link.object ?? null,
    retainer: link.retainer ?? null,
    compared: compared && Object.values(compared).every((file) => file < files.length) ? compared : null,
    clock: link.clock ?? null,
    kept: link.kept ?? START.kept,
  };
}

export async function linkPlaceOf(place: Place, trace: Trace): Promise<LinkPlace> {
  const { selection } = place;
  const details = selection && (await trace.query('slice', { slice: selection }));
  return {
    view: place.view ?? undefined,
    area: place.area ?? undefined,
    slice: details ? { track: selection.track, row: details.row, startNs: details.startNs } : undefined,
    search: place.search,
    tab: place.tab ?? undefined,
    analysis: place.analysis,
    heap: place.heap ?? undefined,
    base: place.base ?? undefined,
    type: place.type ?? undefined,
    object: place.object ?? undefined,
    retainer: place.retainer ?? undefined,
    compared: place.compared ?? undefined,
    clock: place.clock ?? undefined,
    kept: place.kept,
  };
}
