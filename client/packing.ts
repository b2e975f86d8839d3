// Writes a one-file report: the site's `report.html` with recordings appended. The page and the command line share it.
//
// Each recording is a `<script type="text/plain" data-name>` and the `data-part` scripts after it, which hold its bytes
// in base64. Names and the view are percent-encoded, so nothing from a file can be markup.
import { TiderootError } from './commands.ts';
import { formatBytes } from './format.ts';

/** Of recordings, after compression. The browser holds all of it as text, a third larger, before anything runs. */
const MAX_PACKED_BYTES = 256 * 2 ** 20;
const PART_BYTES = 3 << 18;

export const PACK_WARNING =
  'The report holds the whole recording, not only this view. A heap dump includes the strings that were in memory, ' +
  'such as passwords, tokens and personal data.';

export interface Packable {
  name: string;
  bytes: Blob;
  /** Tells the older of two recordings where nothing in them does. */
  modifiedMs?: number;
}

/** The core unpacks gzip as it reads. A file that is gzip or zip already stays as it is. */
async function compressed(bytes: Blob): Promise<ReadableStream<Uint8Array<ArrayBuffer>>> {
  const magic = String.fromCharCode(...new Uint8Array(await bytes.slice(0, 2).arrayBuffer()));
  return ['\x1f\x8b', 'PK'].includes(magic)
    ? bytes.stream()
    : bytes.stream().pipeThrough(new CompressionStream('gzip'));
}

const attribute = (text: string) => encodeURIComponent(text.toWellFormed());

function base64(bytes: Uint8Array): string {
  let text = '';
  for (let at = 0; at < bytes.length; at += 8192)
    text += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + 8192));
  return btoa(text);
}

/** The report, in pieces. Throws as soon as it is past the limit. */
export async function* packReport(template: string, files: Packable[], fragment: string, limit = MAX_PACKED_BYTES) {
  yield `${template}<script type="text/plain" id="view" data-fragment="${attribute(fragment)}"></script>\n`;
  let packedBytes = 0;
  for (const file of files) {
    yield `<script type="text/plain" data-name="${attribute(file.name)}" data-modified="${file.modifiedMs ?? 0}"></script>\n`;
    const reader = (await compressed(file.bytes)).getReader();
    let part: Uint8Array<ArrayBuffer>[] = [];
    for (let ended = false, partBytes = 0; !ended; ) {
      const { value = new Uint8Array(), done } = await reader.read();
      part.push(value);
      [ended, partBytes, packedBytes] = [done, partBytes + value.length, packedBytes + value.length];
      if (packedBytes > limit) {
        await reader.cancel();
        const message = `compressed, this is more than ${formatBytes(limit)}, too much for a browser to open as one page. Send the recording itself, with a link to the view`;
        throw new TiderootError({ kind: 'limit', message });
      }
      if (partBytes < PART_BYTES && !ended) continue;
      yield `<script type="text/plain" data-part>${base64(new Uint8Array(await new Blob(part).arrayBuffer()))}</script>\n`;
      [part, partBytes] = [[], 0];
    }
  }
  yield '<script type="text/plain" id="end"></script>\n';
}
