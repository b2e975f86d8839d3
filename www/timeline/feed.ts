// Keeps one view request in flight. Until it is answered, the picture before it is drawn at the new scale.
import type { Options } from '../../client/commands.ts';
import type { Band, Blocks, StateStrips, View } from '../../pkg/tideroot.js';
import type { Trace } from '../worker/trace.ts';
import { type SliceLabels, withLabels } from './texts.ts';

/** With the tracks whose states are wanted. */
export type ViewRequest = Options<'view'> & { threads: number[] };

export class Picture {
  readonly view: View;
  readonly labels: SliceLabels;
  readonly states: StateStrips | undefined;
  readonly #threads: number[];
  /** With the number of rows that come before each. */
  readonly #bands = new Map<number, { band: Band; rowsBefore: number }>();

  constructor(request: ViewRequest, view: View, labels: SliceLabels, states: StateStrips | undefined) {
    this.view = view;
    this.states = states;
    this.#threads = request.threads;
    this.labels = labels;
    let rowsBefore = 0;
    for (const band of request.bands) {
      this.#bands.set(band.track, { band, rowsBefore });
      rowsBefore += band.rows;
    }
  }

  /** The indexes in `blocks` of one row's; none if the row was not asked for. */
  row(blocks: Blocks, trackId: number, row: number): [first: number, end: number] {
    const { band, rowsBefore = 0 } = this.#bands.get(trackId) ?? {};
    if (!band || row < band.firstRow || row >= band.firstRow + band.rows) return [0, 0];
    const index = rowsBefore + row - band.firstRow;
    return [blocks.rowEnds[index - 1] ?? 0, blocks.rowEnds[index] ?? 0];
  }

  /** The indexes in `states` of one thread's. */
  strip(trackId: number): [first: number, end: number] {
    const [index, ends] = [this.#threads.indexOf(trackId), this.states?.trackEnds];
    return [ends?.[index - 1] ?? 0, ends?.[index] ?? 0];
  }

  counter = (trackId: number) => this.view.counters.find((counter) => counter.track === trackId);
}

/** Runs `work` for the latest value that it was given, never for two at once, and not twice for the same. */
export class Latest<T> {
  readonly #work: (value: T) => Promise<void>;
  readonly #onAnswer: (failure?: unknown) => void;
  #wanted: { value: T; key: string } | undefined;
  #busy = false;

  constructor(work: (value: T) => Promise<void>, onAnswer: (failure?: unknown) => void) {
    this.#work = work;
    this.#onAnswer = onAnswer;
  }

  get busy(): boolean {
    return this.#busy;
  }

  /** `edition` changes when the same value would get another answer. */
  want(value: T, edition: number): void {
    const key = JSON.stringify([value, edition]);
    if (key === this.#wanted?.key) return;
    this.#wanted = { value, key };
    if (!this.#busy) this.#run(this.#wanted);
  }

  async #run(started: { value: T }): Promise<void> {
    this.#busy = true;
    const failure = await this.#work(started.value).catch((thrown: unknown) => thrown);
    this.#busy = false;
    if (this.#wanted && this.#wanted !== started) this.#run(this.#wanted);
    this.#onAnswer(failure);
  }
}

export async function fetchPicture(trace: Trace, request: ViewRequest, known: SliceLabels): Promise<Picture> {
  const { threads, ...options } = request;
  const { fromNs, toNs, pixels } = options;
  const [view, states] = await Promise.all([
    trace.preview('view', options),
    threads.length > 0 ? trace.query('stateStrips', { fromNs, toNs, pixels, tracks: threads }) : undefined,
  ]);
  const columns = view.hits ? [view.blocks.labels, view.hits.labels] : [view.blocks.labels];
  return new Picture(
    request,
    view,
    await withLabels(known, columns, (ids) => trace.preview('labels', { ids })),
    states,
  );
}
