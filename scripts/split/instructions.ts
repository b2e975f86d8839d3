// Steps over instructions, to find the functions that they name.
import type { Reader } from './binary.ts';

export const OP = {
  if: 0x04,
  end: 0x0b,
  branchTable: 0x0e,
  call: 0x10,
  callIndirect: 0x11,
  tailCall: 0x12,
  typedSelect: 0x1c,
  localGet: 0x20,
  tableGet: 0x25,
  i32: 0x41,
  f32: 0x43,
  f64: 0x44,
  isNull: 0xd1,
  bulk: 0xfc,
  simd: 0xfd,
} as const;

/** From the first opcode to the last: how many LEB128 numbers follow, and then how many plain bytes. */
type Operands = [first: number, last: number, numbers: number, bytes?: number];

const byOpcode = (ranges: Operands[]) =>
  Array.from({ length: 0x114 }, (_, opcode) => ranges.find(([first, last]) => first <= opcode && opcode <= last));

const PLAIN = byOpcode([
  [0x00, 0x01, 0],
  [0x02, 0x04, 1], // Blocks
  [0x05, 0x05, 0],
  [0x0b, 0x0b, 0],
  [0x0c, 0x0d, 1], // Branches
  [0x0f, 0x0f, 0],
  [0x11, 0x11, 2], // Indirect calls
  [0x13, 0x13, 2],
  [0x1a, 0x1b, 0],
  [0x20, 0x26, 1], // Locals, globals and tables
  [0x28, 0x3e, 2], // Loads and stores
  [0x3f, 0x42, 1], // The memory's size, and integers
  [OP.f32, OP.f32, 0, 4],
  [OP.f64, OP.f64, 0, 8],
  [0x45, 0xc4, 0], // Arithmetic
  [0xd0, 0xd0, 1],
  [0xd1, 0xd1, 0],
]);

/** Without those that name a segment of data or elements, since only the first part has the segments. */
const BULK = byOpcode([
  [0, 7, 0], // Conversions
  [10, 10, 2], // Copy and fill, of memory and of tables
  [11, 11, 1],
  [14, 14, 2],
  [15, 17, 1],
]);

const SIMD = byOpcode([
  [0x00, 0x0b, 2], // Loads and stores
  [0x0c, 0x0d, 0, 16], // Constant and shuffle
  [0x15, 0x22, 0, 1], // Lanes
  [0x54, 0x5b, 2, 1], // Loads and stores of a lane
  [0x5c, 0x5d, 2],
  [0x0e, 0x113, 0],
]);

/** Steps over one instruction, and gives the function that it calls. */
export function step(code: Reader): number | undefined {
  const opcode = code.byte();
  if (opcode === OP.call || opcode === OP.tailCall) return code.number();
  if (opcode === OP.branchTable || opcode === OP.typedSelect) {
    code.vector(() => code.number());
    if (opcode === OP.branchTable) code.number();
    return undefined;
  }
  const operands = opcode === OP.simd ? SIMD[code.number()] : opcode === OP.bulk ? BULK[code.number()] : PLAIN[opcode];
  if (!operands)
    throw new Error(`the core has an instruction, 0x${opcode.toString(16)}, that scripts/split must learn`);
  for (let left = operands[2]; left > 0; left--) code.number();
  code.at += operands[3] ?? 0;
  return undefined;
}
