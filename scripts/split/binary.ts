// The pieces of WebAssembly's binary format: numbers, names, vectors and sections.

export const SECTION = {
  custom: 0,
  type: 1,
  import: 2,
  function: 3,
  table: 4,
  memory: 5,
  global: 6,
  export: 7,
  start: 8,
  element: 9,
  code: 10,
} as const;

export const KIND = { function: 0, table: 1, memory: 2, global: 3 } as const;

export const HEADER = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];

export class Reader {
  readonly bytes: Uint8Array;
  at = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  get isOver(): boolean {
    return this.at >= this.bytes.length;
  }

  byte(): number {
    const byte = this.bytes[this.at++];
    if (byte === undefined) throw new Error('the wasm ends early');
    return byte;
  }

  /** LEB128. It also steps over a signed one. */
  number(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  take(length: number): Uint8Array {
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  sized(): Uint8Array {
    return this.take(this.number());
  }

  name(): string {
    return new TextDecoder().decode(this.sized());
  }

  vector<T>(item: (reader: Reader) => T): T[] {
    return Array.from({ length: this.number() }, () => item(this));
  }

  /** The bytes that `read` steps over. */
  span(read: (reader: Reader) => unknown): Uint8Array {
    const from = this.at;
    read(this);
    return this.bytes.subarray(from, this.at);
  }
}

export type Bytes = number | Uint8Array | readonly Bytes[];

export function joined(bytes: Bytes): Uint8Array<ArrayBuffer> {
  const pieces = ([bytes] as unknown[]).flat(Number.POSITIVE_INFINITY) as (number | Uint8Array)[];
  const whole = new Uint8Array(
    pieces.reduce<number>((sum, piece) => sum + (typeof piece === 'number' ? 1 : piece.length), 0),
  );
  let at = 0;
  for (const piece of pieces) {
    if (typeof piece === 'number') whole[at++] = piece;
    else {
      whole.set(piece, at);
      at += piece.length;
    }
  }
  return whole;
}

/** LEB128 of a number that is not negative, which reads the same as signed and as unsigned. */
export const number = (value: number): number[] =>
  value < 64 ? [value] : [(value & 127) | 128, ...number(value >>> 7)];

export function sized(bytes: Bytes): Bytes {
  const content = joined(bytes);
  return [number(content.length), content];
}

export const name = (text: string) => sized(new TextEncoder().encode(text));
export const vector = (items: readonly Bytes[]): Bytes => [number(items.length), items];
export const section = (id: number, content: Bytes): Bytes => [id, sized(content)];
export const customSection = (title: string, content: Bytes) => section(SECTION.custom, [name(title), content]);
