// A file whose bytes were handed over whole.
import type { Source } from '../../client/engine.ts';
import { readFrom } from './blob-reader.ts';

export function memorySource(name: string, buffer: ArrayBuffer): Source {
  const blocks = [{ from: 0, bytes: new Uint8Array(buffer) }];
  return { name, sized: true, size: () => buffer.byteLength, read: (offset, into) => readFrom(blocks, offset, into) };
}
