// Writes a one-file report: the site's `report.html` with recordings appended. The page and the command line share it.
//
// Each recording is a `<script type="text/plain" data-name>` and the `data-part` scripts after it, which hold its bytes
// in base64. Names and the view are percent-encoded, so nothing from a file can be markup.
import type { Summary } from '../pkg/tideroot.js';
import { TiderootError } from './commands.ts';
import { formatBytes } from './format.ts';

/** Of recordings, after compression. The browser holds all of it as text, a third larger, before anything runs. */
const MAX_PACKED_BYTES = 256 * 2 ** 20;
const PART_BYTES = 3 << 18;

export const VALUES_WARNING =
  'What is saved then holds the data that the program had, such as passwords, tokens and personal data: a report all ' +
  'of it, findings the keys on their chains.';

/** Whether a file was given but held no recording. It can be anything, so it is never passed on. */
export const wasSkipped = (name: string, summary: Summary | null) =>
  !!summary?.passedOver.includes(name) && !summary.files.some((file) => file.name === name);

export const VIEW_TAG = '<script type="text/plain" id="view"';
export const CORE_TAG = '<script type="text/plain" id="core">';

/** The viewer in one file. Its first words show wherever its script does not run, and while a big report is read. */
export const templateOf = (viewer: Record<'policy' | 'icon' | 'style' | 'script' | 'core', string>) => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta data-viewer="policy" http-equiv="Content-Security-Policy" content="${viewer.policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tideroot</title>
<link data-viewer="icon" rel="icon" href="${viewer.icon}">
<body>
<p id="unopened" class="notice">Opening a Tideroot report. If this text stays, the file is cut short, or scripts may not run here, as in a preview: download the file and open it in a browser.</p>
<div id="app"></div>
<style data-viewer="style">${viewer.style}</style>
<script data-viewer="script" type="module">${viewer.script}</script>
${CORE_TAG}${viewer.core}</script>
`;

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

interface Packing {
  /** The view to open at. */
  fragment: string;
  /** Says whether the files still have the program's values. */
  withValues: boolean;
}

/** The report, in pieces. Throws as soon as it is past the limit. */
export async function* packReport(
  template: string,
  files: Packable[],
  { fragment, withValues }: Packing,
  limit = MAX_PACKED_BYTES,
) {
  yield `${template}${VIEW_TAG} data-fragment="${attribute(fragment)}" data-values="${withValues ? 'yes' : 'no'}"></script>\n`;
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
