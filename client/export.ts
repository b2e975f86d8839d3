import type { ExportPiece } from '../pkg/tideroot.js';
import type { Options } from './commands.ts';
import { printableJson } from './printable.ts';

/** The text of a range as Chrome JSON, in pieces. */
export async function* exportPieces(
  ask: (options: Options<'export'>) => Promise<ExportPiece>,
  filter: Options<'export'>,
): AsyncGenerator<string> {
  let cursor: ExportPiece['next'] = null;
  do {
    const piece: ExportPiece = await ask({ ...filter, cursor });
    yield printableJson(piece.text);
    cursor = piece.next;
  } while (cursor);
}
