// The table that a plain `npm run bench` prints: big files, most of them beside another tool.
import { readFileSync, statSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import type { Answer } from '../../client/commands.ts';
import { formatCount, formatPercent } from '../../client/format.ts';
import {
  chromiumJson,
  chromiumProtobuf,
  type Extension,
  gzipped,
  input,
  javacHeap,
  repeated,
  shaped,
  tscHeap,
} from './inputs.ts';
import { costOf, loadInDevTools, loadInPerfetto, reportOfHprofAnalyzer } from './peers.ts';
import { ask, findingsShown, type Load, longTasks, medianLoad, readSpeed, timeCalls, withLoaded } from './probes.ts';
import { beside, cost, firstPaint, mainThread, ms, type Parts, rate, row, sized, speedOf } from './table.ts';
import { views } from './views.ts';

const SHAPE_EVENTS = 2e6;

let generatedLoad: ReturnType<typeof medianLoad> | undefined;
/** Other rates are shares of this one, so it is measured once. */
const generated = () => (generatedLoad ??= input('json', 5e6).then(medianLoad));

function shareOf(base: Load, work: string, load: Load, wanted: number): void {
  const share = speedOf(load) / speedOf(base);
  row(sized(work, load), `${rate(load)}: ${formatPercent(share)} of that rate`, formatPercent(wanted), share >= wanted);
}

/** A gzipped file's rate counts its unpacked bytes. */
export async function repeatedTrace(name: string, original: string): Promise<void> {
  const [base, file] = [await generated(), await repeated(original)];
  const [plain, packed] = [await medianLoad(file), await medianLoad(await gzipped(file))];
  row('The generated JSON, to compare with', rate(base));
  shareOf(base, `${name}, repeated`, plain, 0.8);
  shareOf(base, 'The same, gzipped', { ...packed, megabytes: plain.megabytes }, 0.8);
}

export async function tenTimes(extension: Extension, runs: number): Promise<void> {
  const small = await medianLoad(await input(extension, 5e5), runs);
  const large = await medianLoad(await input(extension, 5e6), runs);
  const [time, memory] = [large.seconds / small.seconds, large.mib / small.mib];
  const measured = `${time.toFixed(1)}x the time, ${memory.toFixed(1)}x the memory (${cost(large)})`;
  row(sized(`Ten times the .${extension}`, large), measured, '12x, 10x', time <= 12 && memory <= 10);
}

function firstTable({ firstPaintMs, seconds }: Load): void {
  const measured = `${(firstPaintMs / 1000).toFixed(2)} s, ${formatPercent(firstPaintMs / 1000 / seconds)} of the load`;
  row('Its table of types is on screen after', measured);
}

async function leaksOfHprof(what: string, file: string, wanted?: [number, number]): Promise<void> {
  const leaks = () => costOf(process.execPath, 'lib/tideroot.js', 'leaks', file);
  const runs = [await leaks(), await leaks(), await leaks()].sort((a, b) => a.seconds - b.seconds);
  const ours = { seconds: runs[1]?.seconds ?? Number.NaN, mib: Math.max(...runs.map(({ mib }) => mib)) };
  row(sized(`\`leaks\` of ${what}`, { megabytes: statSync(file).size / 1e6 }), cost(ours));
  beside(ours, await reportOfHprofAnalyzer(file), wanted);
}

async function snapshot(what: string, file: string, wanted?: [number, number]): Promise<void> {
  const load = await medianLoad(file);
  row(sized(what, load), rate(load));
  beside(load, await loadInDevTools(file), wanted);
  firstTable(load);
  mainThread('three loads of that snapshot', load.longTasks);
}

export const HEADLINE: Parts = {
  async hprof() {
    await leaksOfHprof('an HPROF of 20 million objects', await input('hprof', 2e7), [4, 1]);
    await leaksOfHprof('a real HPROF, of javac', await javacHeap());
  },

  async 'huge-heap'() {
    await withLoaded(await input('hprof', 8e7), async (load, page) => {
      const { objects = 0, references = 0, detail } = load.summary.heaps[0] ?? {};
      const work = `HPROF of ${formatCount(objects)} objects and ${formatCount(references)} references, in a tab`;
      const suspect = page.getByRole('listbox', { name: 'Leak suspects' }).getByRole('option').first();
      const isNamed = (await suspect.count()) > 0 && (await suspect.innerText()).includes('ORDERS');
      row(sized(work, load), rate(load), 'everything, with the verdict', detail === 'everything' && isNamed);
      firstTable(load);
      const { rows } = await ask<Answer<'types'>>(page, 'types', { limit: 30 });
      const calls = rows.map(({ name }) => ['chain', { type: name }]);
      const worst = Math.max(...(await timeCalls(page, 'query', calls)));
      row('A chain in it, worst of the 30 largest types', ms(worst), 'under 50 ms', worst < 50);
      mainThread('that dump', await longTasks(page));
    });
  },

  async v8() {
    await snapshot('V8 snapshot of 5 million nodes', await input('heapsnapshot', 5e6), [6, 4]);
    await snapshot("A real V8 snapshot, of TypeScript's compiler", await tscHeap());
  },

  async json() {
    const file = await input('json', 5e6);
    row('Reading a file and nothing else: the ceiling', `${formatCount(await readSpeed(file))} MB/s`);
    const load = await generated();
    row(sized('5 million slices of Chrome JSON', load), rate(load));
    beside(load, await loadInPerfetto(file), [18, 15]);
    firstPaint('5 million', load);
    mainThread('three loads of 5 million', load.longTasks);
    row('5 million slices, gzipped', cost(await medianLoad(await gzipped(file))));
  },

  chromium: async () => repeatedTrace('A real trace of Chromium', await chromiumJson()),

  async perfetto() {
    const file = await input('pftrace', 5e6);
    const load = await medianLoad(file);
    row(sized('5 million events of Perfetto protobuf', load), rate(load), '152 MB/s', speedOf(load) >= 152);
    beside(load, await loadInPerfetto(file));
    firstPaint('Perfetto protobuf', load);
    const real = await chromiumProtobuf();
    const realLoad = await medianLoad(real);
    row(sized('A real trace of Chromium in protobuf', realLoad), rate(realLoad));
    beside(realLoad, await loadInPerfetto(real));
  },

  async shapes() {
    const plain = await medianLoad(await shaped('plain', SHAPE_EVENTS));
    row(sized(`${formatCount(SHAPE_EVENTS)} plain slices`, plain), rate(plain));
    for (const shape of ['unique-names', 'unique-async-names', 'many-processes'] as const) {
      shareOf(plain, `With ${shape.replaceAll('-', ' ')}`, await medianLoad(await shaped(shape, SHAPE_EVENTS)), 0.5);
    }
  },

  async 'huge-trace'() {
    await withLoaded(await input('json', 1e8), async (load, page) => {
      const { threadSlices = 0, durationNs = 0 } = load.summary.timeline ?? {};
      const isWhole = threadSlices === 1e8 && load.mib < 2560;
      row(sized('100 million slices', load), rate(load), 'whole, under 2,560 MiB', isWhole);
      firstPaint('100 million', load);
      await views(page, '100 million', durationNs);
      mainThread('100 million', await longTasks(page));
    });
  },

  gcdump: () => tenTimes('gcdump', 3),

  async download() {
    await withLoaded(await input('json', 5e5), async ({ fetched }, page) => {
      await findingsShown(page);
      const bytesOf = (path: string) => readFileSync(`dist${path === '/' ? '/index.html' : path}`);
      const sizes = [...new Set(fetched)].map((path) => gzipSync(bytesOf(path), { level: 9 }).length);
      const kilobytes = sizes.reduce((sum, bytes) => sum + bytes) / 1000;
      row(
        'Fetched to open a JSON trace and show its findings, gzipped',
        `${formatCount(kilobytes)} kB`,
        '1,000 kB',
        kilobytes <= 1000,
      );
    });
  },
};
