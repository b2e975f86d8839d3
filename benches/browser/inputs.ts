// The benchmark's files. Each is made once, and kept under target/.
import { createReadStream, createWriteStream, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { run, say } from '../../scripts/shell.ts';
import { CACHE, needRust } from '../../scripts/toolchain.ts';
import { writeChromeJson, writeRepeated } from '../inputs/chrome-json.ts';
import { recordChromium } from '../inputs/chromium.ts';
import { writeCpuProfile } from '../inputs/cpu-profile.ts';
import { writeSchedulerTrace } from '../inputs/scheduler.ts';
import { type Shape, writeShape } from '../inputs/shapes.ts';
import { writeFolded, writePprof } from '../inputs/stacks.ts';

const FOLDER = process.env.BENCH_INPUTS ?? 'target/bench-inputs';

/** BigHeap's objects, with room for the collector. */
const JVM_BYTES_PER_OBJECT = 80;

async function cached(name: string, write: (path: string) => unknown): Promise<string> {
  const [path, unfinished] = [resolve(FOLDER, name), resolve(FOLDER, `unfinished-${name}`)];
  if (existsSync(path)) return path;
  say(`Making ${name}`);
  mkdirSync(FOLDER, { recursive: true });
  rmSync(unfinished, { force: true });
  await write(unfinished);
  renameSync(unfinished, path);
  return path;
}

const synthetic = (format: string) => (path: string, events: number) => {
  needRust();
  run('cargo', 'run', '--quiet', '--example', 'make_input', '--', format, String(events), path);
};

const inRoomyNode = (...args: string[]) =>
  run(process.execPath, '--max-old-space-size=16384', '--import', 'tsx', ...args);

/** By extension. The count is of slices, events or objects. */
const WRITERS = {
  json: writeChromeJson,
  cpuprofile: writeCpuProfile,
  heapsnapshot: (path: string, nodes: number) => inRoomyNode('benches/inputs/node-heap.ts', String(nodes), path),
  hprof(path: string, objects: number) {
    run('javac', '-d', 'target/java', 'benches/inputs/BigHeap.java');
    run(
      'java',
      `-Xmx${Math.ceil((objects * JVM_BYTES_PER_OBJECT) / 2 ** 30)}g`,
      '-cp',
      'target/java',
      'BigHeap',
      String(objects),
      path,
    );
  },
  pftrace: synthetic('perfetto'),
  utrace: synthetic('utrace'),
  jfr: synthetic('jfr'),
  mlpd: synthetic('mlpd'),
  nettrace: synthetic('nettrace'),
  gcdump: synthetic('gcdump'),
  pprof: writePprof,
  folded: writeFolded,
};

export type Extension = keyof typeof WRITERS;
export const EXTENSIONS = Object.keys(WRITERS) as Extension[];

export const input = (extension: Extension, count: number) =>
  cached(`${count}.${extension}`, (path) => WRITERS[extension](path, count));

export const schedulerTrace = (switches: number) =>
  cached(`${switches}-switches.pftrace`, (path) => writeSchedulerTrace(path, switches));

export const shaped = (shape: Shape, count: number) =>
  cached(`${count}-${shape}.json`, (path) => writeShape(path, shape, count));

/** The protobuf cannot be repeated as JSON can, so it is recorded for longer. */
export const chromiumJson = () => cached('chromium.json', (path) => recordChromium(path, 'json', 200));
export const chromiumProtobuf = () => cached('chromium.pftrace', (path) => recordChromium(path, 'proto', 3000));

export const javacHeap = () =>
  cached('javac.hprof', (path) => run('java', '-Xmx4g', 'benches/inputs/JavacHeap.java', '5', path));

/** The project's own TypeScript is native code, so this takes an older one that runs in Node. */
export const tscHeap = () =>
  cached('tsc.heapsnapshot', (path) => {
    const folder = join(CACHE, 'typescript');
    run('npm', 'install', '--silent', '--ignore-scripts', '--prefix', folder, 'typescript@5.9.3');
    inRoomyNode('benches/inputs/tsc-heap.ts', join(folder, 'node_modules', 'typescript'), path);
  });

export const gzipped = (original: string) =>
  cached(`${basename(original)}.gz`, (path) =>
    pipeline(createReadStream(original), createGzip(), createWriteStream(path)),
  );

export const repeated = (original: string) =>
  cached(`${basename(original).split('.')[0]}-repeated.json`, (path) => writeRepeated(path, original, 500e6));
