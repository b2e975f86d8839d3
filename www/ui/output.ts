// Handing text and files to the user.
import { messageOf } from '../../client/commands.ts';
import { printable, printableLines } from '../../client/printable.ts';
import { toast } from './toast.tsx';

export function saveFile(name: string, parts: BlobPart[], type: string): void {
  const link = Object.assign(document.createElement('a'), { download: name });
  link.href = URL.createObjectURL(new Blob(parts, { type }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Says whether it worked. `what` completes "Copied …". Of a list of lines, none can break in two. */
export async function copyText(text: string | string[], what: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(
      typeof text === 'string' ? printableLines(text) : text.map(printable).join('\n'),
    );
    toast(`Copied ${what}`);
  } catch (thrown) {
    toast(`The browser does not allow copying here (${messageOf(thrown)})`);
  }
}
