// A Perfetto trace of a busy machine's scheduler, as traced_probes writes it: compact switches and wakings, in bundles that
// take turns among the processors. One thread draws frames, so that there are slices to explain.
import { closeSync, openSync, writeSync } from 'node:fs';
import { seededRandom } from './text-file.ts';

const CPUS = 8;
const PROCESSES = 25;
const THREADS_PER_PROCESS = 16;
const THREADS = PROCESSES * THREADS_PER_PROCESS;
const FIRST_TID = 1000;
const SWITCHES_PER_ROUND = 4000;
const FRAME_NS = 16_666_667;
const [PREEMPTED, SLEEPING, BLOCKED] = [0x100, 1, 2];
const IN_INTERRUPT = 0x08;

const nameOf = (tid: number) => (tid === 0 ? 'swapper' : tid === FIRST_TID ? 'main' : `worker-${tid}`);

function varints(values: number[]): Buffer {
  const bytes = Buffer.allocUnsafe(8 * values.length);
  let length = 0;
  for (let value of values) {
    for (; value >= 128; value = Math.floor(value / 128)) bytes[length++] = (value % 128) + 128;
    bytes[length++] = value;
  }
  return bytes.subarray(0, length);
}

const int = (field: number, value: number) => varints([field * 8, value]);

function message(field: number, ...parts: (Buffer | string)[]): Buffer {
  const body = Buffer.concat(parts.map((part) => (typeof part === 'string' ? Buffer.from(part) : part)));
  return Buffer.concat([varints([field * 8 + 2, body.length]), body]);
}

const packet = (data: Buffer) => message(1, int(10, 1), data);

/** Switches with the state that each leaves a thread in, or wakings with their flags. */
class List {
  readonly deltas: number[] = [];
  readonly tids: number[] = [];
  readonly details: number[] = [];
  #lastNs = 0;

  add(timeNs: number, tid: number, detail: number): void {
    this.deltas.push(timeNs - this.#lastNs);
    this.tids.push(tid);
    this.details.push(detail);
    this.#lastNs = timeNs;
  }
}

class Cpu {
  tid = 0;
  switches = new List();
  wakings = new List();
  marks: Buffer[] = [];

  constructor(readonly number: number) {}

  mark(timeNs: number, text: string): void {
    this.marks.push(message(2, int(1, timeNs), int(2, this.tid), message(3, message(2, `${text}\n`))));
  }

  takeBundle(): Buffer {
    const { switches, wakings, marks } = this;
    [this.switches, this.wakings, this.marks] = [new List(), new List(), []];
    const places = new Map([...new Set([...switches.tids, ...wakings.tids])].map((tid, place) => [tid, place]));
    const names = ({ tids }: List) => tids.map((tid) => places.get(tid) ?? 0);
    const lists = {
      1: switches.deltas,
      2: switches.details,
      3: switches.tids,
      6: names(switches),
      7: wakings.deltas,
      8: wakings.tids,
      11: names(wakings),
      12: wakings.details,
    };
    const compact = message(
      4,
      ...[...places.keys()].map((tid) => message(5, nameOf(tid))),
      ...Object.entries(lists).map(([field, values]) => message(Number(field), varints(values))),
    );
    return packet(message(1, int(1, this.number), ...marks, compact));
  }
}

function processTree(): Buffer {
  const entries = Array.from({ length: THREADS }, (_, index) => {
    const [tid, place] = [FIRST_TID + index, index % THREADS_PER_PROCESS];
    if (place === 0) return message(1, int(1, tid), message(3, `service${index / THREADS_PER_PROCESS}`));
    return message(2, int(1, tid), message(2, nameOf(tid)), int(3, tid - place));
  });
  return packet(message(2, ...entries));
}

/** It has nearly three thread states for each switch. */
export function writeSchedulerTrace(path: string, switches: number): void {
  const [file, random] = [openSync(path, 'w'), seededRandom()];
  const below = (count: number) => Math.floor(random() * count);
  const cpus = Array.from({ length: CPUS }, (_, number) => new Cpu(number));
  const anyCpu = () => cpus[below(CPUS)] as Cpu;
  const asleep = Array.from({ length: THREADS }, (_, index) => FIRST_TID + index);
  const runnable: number[] = [];
  let [nowNs, nextFrameNs, isInFrame] = [1e12, 0, false];
  writeSync(file, processTree());
  for (let done = 1; done <= switches; done++) {
    while (runnable.length < CPUS / 2) {
      // The threads that fell asleep last are the likeliest to wake.
      const [tid = 0] = asleep.splice(Math.floor(asleep.length * (1 - random() ** 3)) % asleep.length, 1);
      nowNs += 1 + below(8000);
      anyCpu().wakings.add(nowNs, tid, random() < 0.3 ? IN_INTERRUPT : 1);
      runnable.push(tid);
    }
    const cpu = anyCpu();
    nowNs += 1 + below(16_000);
    if (cpu.tid === FIRST_TID && nowNs >= nextFrameNs) {
      cpu.mark(nowNs - 1, isInFrame ? 'E' : `B|${FIRST_TID}|Frame`);
      [isInFrame, nextFrameNs] = [!isInFrame, nowNs + FRAME_NS / 2];
    }
    const chance = random();
    const left = chance < 0.15 ? PREEMPTED : chance < 0.2 ? BLOCKED : SLEEPING;
    const next = cpu.tid !== 0 && left !== PREEMPTED && random() < 0.1 ? 0 : (runnable.shift() ?? 0);
    cpu.switches.add(nowNs, next, cpu.tid === 0 ? 0 : left);
    if (cpu.tid !== 0) (left === PREEMPTED ? runnable : asleep).push(cpu.tid);
    cpu.tid = next;
    if (done % SWITCHES_PER_ROUND === 0 || done === switches)
      writeSync(file, Buffer.concat(cpus.map((cpu) => cpu.takeBundle())));
  }
  closeSync(file);
}
