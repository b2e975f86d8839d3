// A dropped file. It is streamed into a few reused buffers, so the browser reads ahead while the core parses.
import type { Source } from '../../client/engine.ts';
import type { WantedBytes } from '../../pkg/tideroot.js';
import { BlobReader, type Block, endOf, readFrom } from './blob-reader.ts';
import { NOT_READABLE } from './input.ts';

const BUFFER_BYTES = 1 << 20;
/** A wish for more than this is a wish for the whole file, which is at hand anyway. */
const MOST_PREPARED_BYTES = 16 << 20;

/** WebKit cannot stream into a given buffer, and its plain stream reads the whole file ahead, wanted or not. */
function canStream(): boolean {
  try {
    return !!new Blob().stream().getReader({ mode: 'byob' });
  } catch {
    return false;
  }
}

export class FileSource implements Source {
  readonly sized = true;
  readonly name: string;
  readonly #file: File;
  readonly #size: number;
  readonly #anywhere = new BlobReader();
  #stream: ReadableStreamBYOBReader | undefined;
  #isStreamed: boolean | undefined;
  #streamedTo = 0;
  #blocks: Block[] = [];
  #spare: ArrayBuffer[] = [];

  constructor(file: File) {
    this.name = file.name;
    this.#file = file;
    this.#size = file.size;
  }

  size(): number {
    return this.#size;
  }

  async prepare({ from, to }: WantedBytes): Promise<void> {
    this.#isStreamed ??= canStream();
    if (!this.#isStreamed || to - from > MOST_PREPARED_BYTES) return;
    try {
      if (!this.#stream || from < (this.#blocks[0]?.from ?? this.#streamedTo) || from > this.#streamedTo) {
        this.#stream = this.#restart(from);
      }
      this.#spare.push(...this.#blocks.filter((block) => endOf(block) <= from).map((block) => block.bytes.buffer));
      this.#blocks = this.#blocks.filter((block) => endOf(block) > from);
      while (this.#streamedTo < Math.min(to, this.#size) && (await this.#streamBlock(this.#stream)));
    } catch {
      // `read` does not depend on the stream, and meets the same error if the file is at fault.
      this.#stream?.cancel().catch(() => undefined);
      this.#isStreamed = false;
    }
  }

  #restart(from: number): ReadableStreamBYOBReader {
    this.#stream?.cancel().catch(() => undefined);
    this.#blocks = [];
    this.#streamedTo = from;
    return this.#file.slice(from).stream().getReader({ mode: 'byob' });
  }

  async #streamBlock(stream: ReadableStreamBYOBReader): Promise<boolean> {
    let buffer = this.#spare.pop() ?? new ArrayBuffer(BUFFER_BYTES);
    let filled = 0;
    while (filled < BUFFER_BYTES) {
      const { value, done } = await stream.read(new Uint8Array(buffer, filled));
      if (!value) return false;
      buffer = value.buffer;
      filled += value.length;
      if (done) break;
    }
    this.#blocks.push({ from: this.#streamedTo, bytes: new Uint8Array(buffer, 0, filled) });
    this.#streamedTo += filled;
    return filled > 0;
  }

  read(offset: number, into: Uint8Array): number {
    if (offset >= this.#size) return 0;
    try {
      return readFrom(this.#blocks, offset, into) || this.#anywhere.read(this.#file, 0, offset, into);
    } catch {
      throw new Error(NOT_READABLE);
    }
  }
}
