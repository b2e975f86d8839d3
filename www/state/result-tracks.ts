// Results of SQL that the user has put on the timeline, above the recording's own tracks.
import { computed, signal } from '@preact/signals';
import type { Trace } from '../worker/trace.ts';
import { state } from './state.ts';

export interface ResultTrack {
  /** The query. */
  sql: string;
  title: string;
  /** Ascending. */
  startsNs: Float64Array;
  /** The same as the start for a moment. */
  endsNs: Float64Array;
  names: string[];
  /** The row that each is drawn on, so that none covers another. */
  rows: Uint8Array;
  rowCount: number;
  /** With these it is a counter: each value holds until the next start. */
  values: Float64Array | null;
  /** What a click on each selects, through the question `tableSlice`; NaN for nothing. */
  sliceIds: Float64Array;
}

// They are not kept in links, since SQL from a link is never run.
const added = signal<{ trace: Trace | null; tracks: ResultTrack[] }>({ trace: null, tracks: [] });

export const resultTracks = computed(() => (added.value.trace === state.trace ? added.value.tracks : []));

export function removeResultTrack(sql: string): void {
  added.value = { trace: state.trace, tracks: resultTracks.value.filter((track) => track.sql !== sql) };
}

export function addResultTrack(track: ResultTrack): void {
  removeResultTrack(track.sql);
  added.value = { trace: state.trace, tracks: [...resultTracks.value, track] };
}
