// Samples of an imaginary program, as folded stacks and as pprof. Each is written by itself, as converters do.
import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { seededRandom, writeText } from './text-file.ts';

const LAYERS = 24;
const FUNCTIONS_PER_LAYER = 200;
const ROUTES = 20;

const nameOf = (id: number) => `shop/pkg${id % 40}.Type${id % 170}.method${id}`;

/** Outermost first. A function has a few callees in the next layer, and mostly calls the first. */
function* stacks(count: number): Generator<number[]> {
  const random = seededRandom();
  for (let sample = 0; sample < count; sample++) {
    const stack = [0];
    for (let layer = 1; layer < LAYERS && (layer < 8 || random() > 0.08); layer++) {
      const choice = Math.floor(Math.log(1 - random()) / Math.log(0.15)) % 4;
      stack.push(layer * FUNCTIONS_PER_LAYER + (((stack.at(-1) ?? 0) * 7 + choice * 53) % FUNCTIONS_PER_LAYER));
    }
    yield stack;
  }
}

export function writeFolded(path: string, samples: number): void {
  const names = Array.from({ length: LAYERS * FUNCTIONS_PER_LAYER }, (_, id) => nameOf(id));
  writeText(path, (write) => {
    for (const stack of stacks(samples)) write(`${stack.map((id) => names[id]).join(';')} 1\n`);
  });
}

function varint(value: number): number[] {
  return value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))];
}
const number = (field: number, value: number) => [field << 3, ...varint(value)];
const bytes = (field: number, content: number[]) => [(field << 3) | 2, ...varint(content.length), ...content];
const numbers = (...values: number[]) => values.flatMap((value, index) => number(index + 1, value));

/** Each sample has two measures and a label. */
export function writePprof(path: string, samples: number): void {
  const strings = ['', 'samples', 'count', 'cpu', 'nanoseconds', 'route'];
  const text = (string: string) => strings.push(string) - 1;
  const routes = Array.from({ length: ROUTES }, (_, route) => bytes(3, numbers(5, text(`/route/${route}`))));
  const parts = [Buffer.from([...bytes(1, numbers(1, 2)), ...bytes(1, numbers(3, 4))])];
  const weights = bytes(2, [1, ...varint(1e7)]);
  for (const stack of stacks(samples)) {
    const locations = bytes(
      1,
      stack.reverse().flatMap((id) => varint(id + 1)),
    );
    parts.push(Buffer.from(bytes(2, [...locations, ...weights, ...(routes[parts.length % ROUTES] ?? [])])));
  }
  for (let id = 1; id <= LAYERS * FUNCTIONS_PER_LAYER; id++) {
    parts.push(Buffer.from(bytes(4, [...number(1, id), ...bytes(4, numbers(id, 10))])));
    parts.push(Buffer.from(bytes(5, numbers(id, text(nameOf(id - 1))))));
  }
  for (const string of strings) parts.push(Buffer.from(bytes(6, [...Buffer.from(string)])));
  writeFileSync(path, gzipSync(Buffer.concat(parts)));
}
