// Handing text and files to the user.
import { messageOf } from '../../client/commands.ts';
import { toast } from './toast.tsx';

export function saveFile(name: string, parts: BlobPart[], type: string): void {
  const link = Object.assign(document.createElement('a'), { download: name });
  link.href = URL.createObjectURL(new Blob(parts, { type }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Says whether it worked. `what` completes "Copied …". */
export async function copyText(text: string, what: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    toast(`Copied ${what}`);
  } catch (thrown) {
    toast(`The browser does not allow copying here (${messageOf(thrown)})`);
  }
}
