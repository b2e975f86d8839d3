// A trace's screenshots, decoded. What a file calls an image is only ever handed to the browser's decoder of bitmaps.
import { snapshot } from './state.ts';

/** A few screens full of thumbnails; each takes about half a megabyte. */
const KEPT = 120;

let decoded = { trace: null as unknown, byIndex: new Map<number, Promise<ImageBitmap | null>>() };

/** Null for one that is no image. */
export function screenshot(index: number): Promise<ImageBitmap | null> {
  const { trace } = snapshot();
  if (decoded.trace !== trace) decoded = { trace, byIndex: new Map() };
  const { byIndex } = decoded;
  const decode = async () => {
    const answer = await trace?.query('screenshot', { index });
    const bytes = Uint8Array.from(atob(answer?.base64 ?? ''), (letter) => letter.charCodeAt(0));
    return createImageBitmap(new Blob([bytes]));
  };
  const image = byIndex.get(index) ?? decode().catch(() => null);
  // A map keeps the order of adding, so its first key is the one that was wanted longest ago.
  byIndex.delete(index);
  byIndex.set(index, image);
  if (byIndex.size > KEPT) byIndex.delete(byIndex.keys().next().value ?? index);
  return image;
}
