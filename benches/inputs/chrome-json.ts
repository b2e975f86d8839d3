// A game-like trace on 8 threads with 3,000 names. As with real producers a slice is written when it ends and threads
// flush in turns, so the file is not sorted.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { seededRandom, writeText } from './text-file.ts';

const AREAS = 'Render Physics Audio Net Script Anim UI Asset AI Core'.split(' ');
const NOUNS =
  'Scene Mesh Buffer Queue Graph Cache Shader Texture Body Socket Stream Layout Widget Path Pool Batch Light Bone Voice Task';
const VERBS = 'Update Tick Build Flush Submit Resolve Cull Sort Load Decode Encode Alloc Wait Sync Visit'.split(' ');
const PROCESSES = { 100: 'Game', 200: 'AssetServer' };
const THREADS = [
  [100, 'Main', 500],
  [100, 'Render', 300],
  [100, 'Worker 0', 100],
  [100, 'Worker 1', 100],
  [100, 'Worker 2', 100],
  [100, 'Audio', 20],
  [200, 'Server', 60],
  [200, 'IO', 20],
] as const;
const FRAME_NS = 16_666_667;
const MAX_DEPTH = 24;

interface Callable {
  name: string;
  cat: string;
  callees: Callable[];
}

export function writeChromeJson(path: string, slices: number): void {
  const random = seededRandom();
  const below = (bound: number) => Math.floor(random() * bound);
  const pick = (from: Callable[], skew = 1) => from[Math.floor(from.length * random() ** skew)] as Callable;
  const logUniform = (low: number, high: number) => Math.round(low * (high / low) ** random());
  const micros = (ns: number) => (ns / 1000).toFixed(3);

  const functions: Callable[] = AREAS.flatMap((area) =>
    NOUNS.split(' ').flatMap((noun) =>
      VERBS.map((verb) => ({ name: `${area}::${noun}::${verb}`, cat: area.toLowerCase(), callees: [] })),
    ),
  );
  for (const caller of functions) caller.callees = Array.from({ length: 6 }, () => pick(functions));
  const threads = THREADS.map(([pid, name, perFrame], index) => {
    const root = { name: index === 0 ? 'Frame' : `${name} loop`, cat: 'frame', callees: pick(functions).callees };
    return { pid, tid: pid + 1 + index, name, perFrame, root, nowNs: 0 };
  });

  writeText(path, (emit) => {
    function call(
      thread: (typeof threads)[number],
      called: Callable,
      size: number,
      depth: number,
      frame: number,
    ): void {
      const startNs = thread.nowNs;
      thread.nowNs += logUniform(100, 2000);
      for (let left = size - 1; left > 0; ) {
        const childSize = depth >= MAX_DEPTH - 2 ? 1 : 1 + Math.floor(left * random() ** 2);
        call(thread, pick(called.callees, 3), childSize, depth + 1, frame);
        left -= childSize;
        thread.nowNs += logUniform(50, 1000);
      }
      if (size === 1) thread.nowNs += random() < 0.00005 ? logUniform(5e6, 8e7) : logUniform(200, 100_000);
      let args = '';
      if (depth === 0) args = `,"args":{"frame":${frame}}`;
      else if (random() < 0.1) args = `,"args":{"bytes":${logUniform(16, 1e6)},"asset":"pack/item_${below(5000)}.bin"}`;
      const times = `"ts":${micros(startNs)},"dur":${micros(thread.nowNs - startNs)}`;
      emit(
        `,\n{"ph":"X","name":"${called.name}","cat":"${called.cat}","pid":${thread.pid},"tid":${thread.tid},${times}${args}}`,
      );
    }

    const names = [
      ...Object.entries(PROCESSES).map(([pid, name]) => ({
        ph: 'M',
        name: 'process_name',
        pid: Number(pid),
        tid: 0,
        args: { name },
      })),
      ...threads.map(({ pid, tid, name }) => ({ ph: 'M', name: 'thread_name', pid, tid, args: { name } })),
    ];
    emit(`{"displayTimeUnit":"ms","traceEvents":[\n${names.map((event) => JSON.stringify(event)).join(',\n')}`);
    for (let left = slices, frame = 0, frameNs = 1_000_000; left > 0; frame++) {
      for (const thread of threads) {
        const size = Math.min(left, Math.ceil(thread.perFrame * (0.5 + random())));
        if (size === 0) continue;
        thread.nowNs = Math.max(thread.nowNs + 100, frameNs + below(200_000));
        call(thread, thread.root, size, 0, frame);
        left -= size;
      }
      frameNs = Math.max(frameNs + FRAME_NS, threads[0]?.nowNs ?? 0);
    }
    emit('\n]}\n');
  });
}

/** A real trace's events, over and over, each copy later than the last. */
export function writeRepeated(path: string, original: string, bytes: number): void {
  const content = readFileSync(original);
  const parsed = JSON.parse(String(original.endsWith('.gz') ? gunzipSync(content) : content));
  const events: { ph: string; ts?: number; dur?: number }[] = parsed.traceEvents ?? parsed;
  const timed = events.filter((event) => event.ph !== 'M' && event.ts !== undefined);
  const end = timed.reduce((latest, { ts = 0, dur = 0 }) => Math.max(latest, ts + dur), -Infinity);
  const span = Math.ceil(end - timed.reduce((earliest, { ts = 0 }) => Math.min(earliest, ts), Infinity)) + 1000;
  writeText(path, (emit) => {
    emit(`{"traceEvents":[\n${events.map((event) => JSON.stringify(event)).join(',\n')}`);
    const copies = Math.ceil(bytes / JSON.stringify(timed).length);
    for (let copy = 1; copy < copies; copy++) {
      for (const event of timed) emit(`,\n${JSON.stringify({ ...event, ts: (event.ts ?? 0) + copy * span })}`);
    }
    emit('\n]}\n');
  });
}
