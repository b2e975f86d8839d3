// The gate's flags, and its answer as lines.
import {
  formatBytes,
  formatCount,
  formatDuration,
  formatTime,
  parseBytes,
  parseDuration,
} from '../../client/format.ts';
import type { Budget, Check, FileCheck } from '../../pkg/tideroot.js';
import { BASE_FLAG, HEAP_FLAG, parseCount, repeated, switchFlag } from '../terminal/flags.ts';
import { answerCommand } from './command.ts';
import { sliceFilterFlags } from './timeline.ts';

const UNITS = {
  N: { subject: 'TYPE', parse: parseCount, example: '100' },
  SIZE: { subject: 'TYPE', parse: parseBytes, example: '10MiB' },
  TIME: { subject: 'NAME', parse: parseDuration, example: '16ms' },
};

/** It is read here, so that a mistake shows before a long load. */
function budgetFlag(unit: keyof typeof UNITS, help: string) {
  const { subject, parse, example } = UNITS[unit];
  return repeated({
    help,
    value: `${subject}=${unit}`,
    expects: `${subject}=${example} or the like`,
    parse(text) {
      const [, name, amount = ''] = /^(.+)=([^=]+)$/s.exec(text) ?? [];
      const limit = parse(amount);
      return name === undefined || limit === undefined ? undefined : { name, limit };
    },
  });
}

const FORMATS: Record<Budget, (amount: number) => string> = {
  'max-count': formatCount,
  'max-bytes': formatBytes,
  'max-growth': formatCount,
  'max-growth-bytes': formatBytes,
  'max-duration': formatDuration,
  'max-total': formatDuration,
  'no-leaks': formatCount,
};

function longestText({ longest, kind }: FileCheck, asked: string): string {
  if (!longest) return '';
  const { name, durationNs, startNs, track, unfinished } = longest;
  const notes = [name !== asked && name, unfinished && 'unfinished', kind === 'samples' && 'estimated from samples'];
  const place = `longest: ${formatDuration(durationNs)} at ${formatTime(startNs)} on ${track}`;
  return [place, ...notes.filter(Boolean)].join(', ');
}

function checkLines(check: Check): string[] {
  const { budget, name, limit, actual, passed, files, unseen } = check;
  const format = FORMATS[budget];
  const outcome = passed ? 'ok  ' : actual > limit ? 'FAIL' : '??  ';
  const where = files.length > 1 ? ` in ${check.fileName}` : '';
  const figures = `${format(actual)}${where}, at most ${format(limit)} allowed`;
  const failures = files
    .filter((file) => !file.passed)
    .map((file) => (where && `${file.fileName}: ${format(file.actual)}; `) + longestText(file, name));
  const evidence = [...failures, ...(check.chain?.text ?? []), ...(unseen ? [unseen] : [])];
  const heading = budget === 'no-leaks' ? `${budget}: ${check.sentence}` : `${budget} ${name}: ${figures}`;
  return [`${outcome} ${heading}`, ...evidence.map((line) => `       ${line}`)];
}

export const check = answerCommand({
  name: 'check',
  about: 'Exit with 1 if a budget is exceeded, and show the chain or slice to blame',
  flags: {
    maxCount: budgetFlag('N', 'most live instances of a type; a * in any name matches any text'),
    maxBytes: budgetFlag('SIZE', 'most bytes that they retain'),
    maxGrowth: budgetFlag('N', 'most live instances that a type gains between two heaps'),
    maxGrowthBytes: budgetFlag('SIZE', 'most bytes that those instances themselves gain'),
    maxDuration: budgetFlag('TIME', 'longest slice of a name, in each file'),
    maxTotal: budgetFlag('TIME', 'total time of the slices of a name, in each file'),
    noLeaks: switchFlag('fail if the verdict is a leak; it takes three heaps'),
    allowMissing: switchFlag('count a name that the recording does not know as 0'),
    allowPartial: switchFlag('judge what was read of a recording that is cut or lost events'),
    ...HEAP_FLAG,
    ...BASE_FLAG,
    ...sliceFilterFlags('the slices to judge (default: the first kind that has the name)'),
  },
  async ask(trace, options) {
    const answer = await trace.query('check', options);
    if (!answer.passed) process.exitCode = 1;
    return answer;
  },
  describe: ({ checks }) => checks.flatMap(checkLines),
});
