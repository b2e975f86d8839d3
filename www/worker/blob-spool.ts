// Bytes kept outside wasm memory, as blobs that the browser may move to disk.
import type { HostSpool } from '../../pkg/tideroot.js';
import { BlobReader, type Block, canReadBlobs, endOf, readFrom } from './blob-reader.ts';

const PART_BYTES = 8 << 20;

let keepsBlobs: boolean | undefined;

export class BlobSpool implements HostSpool {
  /** Part `n` holds the bytes from `n * PART_BYTES`. */
  readonly #parts: (Blob | Block | undefined)[] = [];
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
        keepsBlobs ??= canReadBlobs();
        this.#parts.push(keepsBlobs ? new Blob([held]) : { from, bytes: held.slice() });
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

  /** All that was appended, unless some of it has been discarded. */
  whole(): Blob | undefined {
    const parts = [...this.#parts, this.#tail];
    if (!parts.every((part) => part !== undefined)) return undefined;
    return new Blob(parts.map((part) => (part instanceof Blob ? part : part.bytes)));
  }

  read(offset: number, into: Uint8Array): number {
    const index = Math.floor(offset / PART_BYTES);
    const part = this.#parts[index];
    if (!(part instanceof Blob)) return readFrom([part ?? this.#tail], offset, into);
    try {
      return this.#reader.read(part, index * PART_BYTES, offset, into);
    } catch {
      throw new Error('the browser has no room left to keep it; save it unpacked, and open that file');
    }
  }
}
