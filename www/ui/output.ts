// Handing text and files to the user.
import { printable, printableLines } from '../../client/printable.ts';
import { toast, toastFailure } from './toast.tsx';

export function saveFile(name: string, parts: BlobPart[], type: string): void {
  const link = Object.assign(document.createElement('a'), { download: name });
  link.href = URL.createObjectURL(new Blob(parts, { type }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

type Text = string | string[];

const escaped = (text: Text) => (typeof text === 'string' ? printableLines(text) : text.map(printable).join('\n'));

async function writeToClipboard(text: Text | Promise<Text>): Promise<void> {
  if (!(text instanceof Promise) || !globalThis.ClipboardItem)
    return navigator.clipboard.writeText(escaped(await text));
  // WebKit takes a write only during the click, but waits for its content.
  const content = text.then((text) => new Blob([escaped(text)], { type: 'text/plain' }));
  content.catch(() => undefined);
  return navigator.clipboard.write([new ClipboardItem({ 'text/plain': content })]);
}

/** Says, and answers, whether it worked. `what` completes "Copied …". Of a list of lines, none can break in two. */
export async function copyText(text: Text | Promise<Text>, what: string): Promise<boolean> {
  try {
    await writeToClipboard(text);
    toast(`Copied ${what}`);
    return true;
  } catch {
    await Promise.resolve(text).then(() => toast('The browser does not allow copying here'), toastFailure);
    return false;
  }
}
