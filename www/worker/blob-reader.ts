// Synchronous reads at any offset of a blob, which cost a round trip to the browser's file thread each.

declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

const SMALLEST_BLOCK_BYTES = 64 << 10;
const LARGEST_BLOCK_BYTES = 8 << 20;
const CACHED_BYTES = 24 << 20;

export interface Block {
  from: number;
  bytes: Uint8Array<ArrayBuffer>;
}

/** WebKit lets the worker of a `file:` page read no blob, not even its own. */
export function canReadBlobs(): boolean {
  try {
    return new FileReaderSync().readAsArrayBuffer(new Blob(['.'])).byteLength === 1;
  } catch {
    return false;
  }
}

export const endOf = (block: Block) => block.from + block.bytes.length;

/** Copies what the blocks hold from `offset` on, and answers how much that was. */
export function readFrom(blocks: Block[], offset: number, into: Uint8Array): number {
  const block = blocks.findLast((block) => block.from <= offset && offset < endOf(block));
  const bytes = block?.bytes.subarray(offset - block.from, offset - block.from + into.length);
  if (bytes) into.set(bytes);
  return bytes?.length ?? 0;
}

export class BlobReader {
  /** Oldest first. */
  #cached: Block[] = [];

  /** `blob` holds the bytes from `from` on, `offset` among them. */
  read(blob: Blob, from: number, offset: number, into: Uint8Array): number {
    return (
      readFrom(this.#cached, offset, into) || readFrom([this.#fetch(blob, from, offset, into.length)], offset, into)
    );
  }

  /** Blocks double while reads move forward through the file. */
  #fetch(blob: Blob, blobFrom: number, offset: number, wantedBytes: number): Block {
    const before = this.#cached.findLast(
      (block) => offset >= endOf(block) && offset < endOf(block) + block.bytes.length,
    );
    const from = before ? offset : Math.max(blobFrom, offset - (offset % SMALLEST_BLOCK_BYTES));
    const length = Math.max(SMALLEST_BLOCK_BYTES, wantedBytes, 2 * (before?.bytes.length ?? 0));
    const slice = blob.slice(from - blobFrom, from - blobFrom + Math.min(length, LARGEST_BLOCK_BYTES));
    const block = { from, bytes: new Uint8Array(new FileReaderSync().readAsArrayBuffer(slice)) };
    this.#cached.push(block);
    while (this.#cached.reduce((sum, { bytes }) => sum + bytes.length, 0) > CACHED_BYTES) this.#cached.shift();
    return block;
  }
}
