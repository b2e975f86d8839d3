// Bytes kept outside wasm memory, as blobs that the browser may move to disk.
import type { HostSpool } from '../../pkg/tideroot.js';
import { BlobReader, type Block, endOf, readFrom } from './blob-reader.ts';

const PART_BYTES = 8 << 20;

export class BlobSpool implements HostSpool {
  /** Part `n` holds the bytes from `n * PART_BYTES`. */
  readonly #parts: (Blob | undefined)[] = [];
  readonly #reader = new BlobReader();
  /** What follows the last part. */
  #tail: Block = { from: 0, bytes: new Uint8Array(new ArrayBuffer(PART_BYTES), 0, 0) };

  size(): number {
    return endOf(this.#tail);
  }

  append(bytes: Uint8Array): void {
    for (let rest = bytes; rest.length > 0; ) {
      const { from, bytes: held } = this.#tail;
      if (held.length === PART_BYTES) {
        this.#parts.push(new Blob([held]));
        this.#tail = { from: from + PART_BYTES, bytes: held.subarray(0, 0) };
        continue;
      }
      const taken = rest.subarray(0, PART_BYTES - held.length);
      this.#tail.bytes = new Uint8Array(held.buffer, 0, held.length + taken.length);
      this.#tail.bytes.set(taken, held.length);
      rest = rest.subarray(taken.length);
    }
  }

  discardBefore(offset: number): void {
    this.#parts.fill(undefined, 0, Math.floor(offset / PART_BYTES));
  }

  read(offset: number, into: Uint8Array): number {
    const index = Math.floor(offset / PART_BYTES);
    const part = this.#parts[index];
    if (!part) return readFrom([this.#tail], offset, into);
    try {
      return this.#reader.read(part, index * PART_BYTES, offset, into);
    } catch {
      throw new Error('the browser has no room left to keep it; save it unpacked, and open that file');
    }
  }
}
