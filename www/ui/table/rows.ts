// A list of any length, fetched a page at a time.
import { useLayoutEffect, useMemo, useReducer, useRef } from 'preact/hooks';
import { isCancelled, type QueryControl, TiderootError } from '../../../client/commands.ts';
import type { Rows } from '../../../pkg/tideroot.js';

const PAGE_ROWS = 100;
const KEPT_PAGES = 40;

export interface Order {
  sort: string;
  ascending: boolean;
}

export interface RowSource<Row> {
  /** Another key means another list. */
  key: string;
  fetch(page: { offset: number; limit: number } & Partial<Order>, control: QueryControl): Promise<Rows<Row>>;
}

/** Rows that are at hand already. `key` must change when they do. */
export function listRows<Row>(key: string, rows: Row[]): RowSource<Row> {
  return {
    key,
    fetch: async ({ offset, limit }) => ({ total: rows.length, rows: rows.slice(offset, offset + limit) }),
  };
}

export class RowCache<Row> {
  /** Unknown until the first page has come. */
  total: number | undefined;
  error: TiderootError | undefined;
  done: number | undefined;
  readonly #pages = new Map<number, Row[]>();
  readonly #control = new AbortController();
  #wanted: number[] = [];
  #fetching = false;

  constructor(
    readonly fetch: (offset: number, limit: number, control: QueryControl) => Promise<Rows<Row>>,
    readonly onChange: () => void,
  ) {}

  row(index: number): Row | undefined {
    return this.#pages.get(Math.floor(index / PAGE_ROWS))?.[index % PAGE_ROWS];
  }

  /** One page is in flight at a time, so dragging the scrollbar asks only for where it stops. */
  async want(first: number, last: number): Promise<void> {
    const firstPage = Math.floor(first / PAGE_ROWS);
    this.#wanted = Array.from({ length: Math.floor(last / PAGE_ROWS) - firstPage + 1 }, (_, n) => firstPage + n);
    const page = this.#wanted.find((page) => !this.#pages.has(page));
    if (page === undefined || this.#fetching || this.error) return;
    this.#fetching = true;
    try {
      const onProgress = (done: number) => {
        this.done = done;
        this.onChange();
      };
      const { total, rows } = await this.fetch(page * PAGE_ROWS, PAGE_ROWS, {
        signal: this.#control.signal,
        onProgress,
      });
      this.total = total;
      this.#pages.set(page, rows);
      const unwanted = [...this.#pages.keys()].find((kept) => !this.#wanted.includes(kept));
      if (this.#pages.size > KEPT_PAGES && unwanted !== undefined) this.#pages.delete(unwanted);
    } catch (thrown) {
      if (isCancelled(thrown)) return;
      this.error = TiderootError.from(thrown);
    }
    this.#fetching = false;
    this.onChange();
  }

  close(): void {
    this.#control.abort();
  }
}

/** `current` is the list that was asked for; `shown` stays the earlier one until that has answered. */
export function useRows<Row>(source: RowSource<Row>, order: Order | undefined) {
  const [, render] = useReducer((renders: number, _: null) => renders + 1, 0);
  const current = useMemo(
    () =>
      new RowCache<Row>(
        (offset, limit, control) => source.fetch({ offset, limit, ...order }, control),
        () => render(null),
      ),
    [source.key, order?.sort, order?.ascending],
  );
  useLayoutEffect(() => () => current.close(), [current]);
  const shown = useRef(current);
  if (current.total !== undefined || current.error) shown.current = current;
  return { current, shown: shown.current };
}
