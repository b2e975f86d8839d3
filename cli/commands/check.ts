// A gate for CI: budgets on types and slice names.
import { usageError } from '../../client/commands.ts';
import {
  formatBytes,
  formatCount,
  formatDuration,
  formatTime,
  parseBytes,
  parseDuration,
} from '../../client/format.ts';
import type { Answer, Trace } from '../api.ts';
import {
  BASE_FLAG,
  type Flag,
  HEAP_FLAG,
  JSON_FLAG,
  LOAD_FLAGS,
  parseCount,
  RANGE_FLAGS,
  repeated,
} from '../terminal/flags.ts';
import { printJson, printLines, printNote } from '../terminal/print.ts';
import { command, load } from './command.ts';

/** The heaps, or the range of time, that a budget is measured on. */
interface Extent {
  heap?: number;
  base?: number;
  fromNs?: number;
  toNs?: number;
}

interface Evidence {
  chain?: Pick<Answer<'chain'>, 'root' | 'steps' | 'text'>;
  slice?: Answer<'slices'>['rows'][number];
}

interface Budget {
  help: string;
  subject: 'TYPE' | 'NAME';
  unit: keyof typeof UNITS;
  /** Undefined if the trace has nothing of that name. */
  measure(trace: Trace, name: string, extent: Extent): Promise<number | undefined>;
  blame(trace: Trace, name: string, extent: Extent): Promise<Evidence>;
}

const UNITS = {
  N: { parse: parseCount, format: formatCount, example: '100' },
  SIZE: { parse: parseBytes, format: formatBytes, example: '10MiB' },
  TIME: { parse: parseDuration, format: formatDuration, example: '16ms' },
};

const EVERY_ROW = 2 ** 31;

const typeRow = async (trace: Trace, type: string, { heap }: Extent) =>
  (await trace.query('types', { heap, type })).rows[0];

async function retainedBytes(trace: Trace, type: string, extent: Extent) {
  const bytes = (await typeRow(trace, type, extent))?.retainedBytes;
  if (bytes === null) throw usageError('this heap has no retained sizes, so only counts can be checked');
  return bytes;
}

async function growth(trace: Trace, name: string, extent: Extent) {
  const { heap, base } = extent;
  const change = (await trace.query('diffHeaps', { heap, base, name, limit: EVERY_ROW })).rows.find(
    (row) => row.name === name,
  );
  return change ?? ((await typeRow(trace, name, extent)) && { countDelta: 0, bytesDelta: 0 });
}

async function timeRow(trace: Trace, name: string, { fromNs, toNs }: Extent) {
  const { rows } = await trace.query('stats', { fromNs, toNs, name, kind: 'all', limit: EVERY_ROW });
  return rows.find((row) => row.name === name);
}

/** The chain that the suspects give for the type, since its largest instance need not be one that leaks. */
const blameChain = (compares: boolean) => async (trace: Trace, type: string, extent: Extent) => {
  const heap = extent.heap ?? (await trace.query('summary')).defaultHeap;
  const { rows } = await trace.query('leaks', { heap, base: compares ? extent.base : heap, brief: true, limit: 200 });
  const object = rows.find((row) => row.type === type)?.example.id;
  const { root, steps, text } = await trace.query('chain', object ? { heap, object } : { heap, type });
  return { chain: { root, steps, text } };
};

async function blameSlice(trace: Trace, exactName: string, { fromNs, toNs }: Extent) {
  return {
    slice: (await trace.query('slices', { fromNs, toNs, exactName, kind: 'all', order: 'longest', limit: 1 })).rows[0],
  };
}

const BUDGETS: Record<string, Budget> = {
  'max-count': {
    help: 'most instances of a type',
    subject: 'TYPE',
    unit: 'N',
    measure: async (...what) => (await typeRow(...what))?.count,
    blame: blameChain(false),
  },
  'max-bytes': {
    help: 'most bytes that a type retains',
    subject: 'TYPE',
    unit: 'SIZE',
    measure: retainedBytes,
    blame: blameChain(false),
  },
  'max-growth': {
    help: 'most instances that a type gains between two heaps',
    subject: 'TYPE',
    unit: 'N',
    measure: async (...what) => (await growth(...what))?.countDelta,
    blame: blameChain(true),
  },
  'max-growth-bytes': {
    help: "most bytes that a type's own instances gain between two heaps",
    subject: 'TYPE',
    unit: 'SIZE',
    measure: async (...what) => (await growth(...what))?.bytesDelta,
    blame: blameChain(true),
  },
  'max-duration': {
    help: 'longest slice of a name',
    subject: 'NAME',
    unit: 'TIME',
    measure: async (...what) => (await timeRow(...what))?.maxNs,
    blame: blameSlice,
  },
  'max-total': {
    help: 'total time of the slices of a name',
    subject: 'NAME',
    unit: 'TIME',
    measure: async (...what) => (await timeRow(...what))?.totalNs,
    blame: blameSlice,
  },
};

interface Limit {
  budget: string;
  name: string;
  limit: number;
}

function budgetFlag(budget: string, { help, subject, unit }: Budget): Flag<Limit> {
  const parse = (text: string) => {
    const [, name, amount = ''] = /^(.+)=([^=]+)$/s.exec(text) ?? [];
    const limit = UNITS[unit].parse(amount);
    return name === undefined || limit === undefined ? undefined : { budget, name, limit };
  };
  return repeated({
    help,
    value: `${subject}=${unit}`,
    parse,
    expects: `${subject}=${UNITS[unit].example} or the like`,
  });
}

function evidenceLines({ chain, slice }: Evidence): string[] {
  if (!slice) return chain?.text ?? [];
  return [`longest: ${formatDuration(slice.durationNs)} at ${formatTime(slice.startNs)} on ${slice.track}`];
}

export const check = command({
  name: 'check',
  about: 'Exit with 1 if a budget is exceeded, and show the chain or slice to blame',
  flags: {
    ...(Object.fromEntries(
      Object.entries(BUDGETS).map(([name, budget]) => [name, budgetFlag(name, budget)]),
    ) as object),
    ...HEAP_FLAG,
    ...BASE_FLAG,
    ...RANGE_FLAGS,
    ...JSON_FLAG,
    ...LOAD_FLAGS,
  },
  async run(paths, { json, memoryBytes, resumeAt, heap, base, fromNs, toNs, ...given }) {
    const limits = Object.values(given as Record<string, Limit[]>).flat();
    if (limits.length === 0) throw usageError('give at least one budget; see tideroot check --help');
    const [trace, summary] = await load(paths, { memoryBytes, resumeAt });
    const extent = { heap, base, fromNs, toNs };
    const checks = [];
    const lines: string[] = [];
    for (const { budget, name, limit } of limits) {
      const { subject, unit, measure, blame } = BUDGETS[budget] as Budget;
      if (subject === 'NAME' && !summary.timeline) throw usageError(`--${budget} needs a file with a timeline`);
      const measured = await measure(trace, name, extent);
      if (measured === undefined) printNote(`warning: nothing in the trace is named exactly "${name}"`);
      const actual = measured ?? 0;
      const passed = actual <= limit;
      const evidence = passed ? {} : await blame(trace, name, extent);
      checks.push({ budget, name, limit, actual, found: measured !== undefined, passed, ...evidence });
      const { format } = UNITS[unit];
      lines.push(`${passed ? 'ok  ' : 'FAIL'} ${budget} ${name}: ${format(actual)}, at most ${format(limit)} allowed`);
      lines.push(...evidenceLines(evidence).map((line) => `       ${line}`));
    }
    const passed = checks.every((check) => check.passed);
    if (json) printJson({ passed, checks });
    else printLines(lines);
    if (!passed) process.exitCode = 1;
  },
});
