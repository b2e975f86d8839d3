// A table of the core, batch by batch.
import type { TableBatch } from '../../pkg/tideroot.js';
import type { Answer, Command, Options, QueryControl } from '../commands.ts';

export type Ask = <C extends Command>(command: C, options: Options<C>, control?: QueryControl) => Promise<Answer<C>>;

/** The core works on the next batch while the caller works on this one. None is empty. */
export async function* batchesOf(
  ask: Ask,
  wanted: Omit<Options<'tableBatch'>, 'cursor'>,
  signal?: AbortSignal,
): AsyncGenerator<TableBatch> {
  let coming: Promise<TableBatch> | null = ask('tableBatch', wanted, { signal });
  while (coming) {
    const batch: TableBatch = await coming;
    coming = batch.next && ask('tableBatch', { ...wanted, cursor: batch.next }, { signal });
    // The caller may stop before it gets there.
    coming?.catch(() => undefined);
    if (batch.rows > 0) yield batch;
  }
}
