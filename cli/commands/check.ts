// The gate's flags, and its answer as lines.
import { TiderootError } from '../../client/commands.ts';
import {
  formatBytes,
  formatCount,
  formatDuration,
  formatTime,
  parseBytes,
  parseDuration,
  plural,
} from '../../client/format.ts';
import { blocks, code, codeBlock, table } from '../../client/markdown.ts';
import { causeFigures, runChangeSentence, verdictText } from '../../client/runs.ts';
import { withoutAccounts } from '../../client/scrub.ts';
import type { Budget, Check, FileCheck, Regression } from '../../pkg/tideroot.js';
import type { Trace } from '../api.ts';
import { BASE_FLAG, HEAP_FLAG, parseCount, repeated, switchFlag } from '../terminal/flags.ts';
import { answerCommand } from './command.ts';
import { BEFORE_FLAG, causeTable, runFiles } from './runs.ts';
import { sliceFilterFlags } from './timeline.ts';

const parsePercent = (text: string) => (/^\d+(\.\d+)?\s*%$/.test(text.trim()) ? Number.parseFloat(text) : undefined);

const UNITS = {
  N: { subject: 'TYPE', parse: parseCount, example: '100' },
  SIZE: { subject: 'TYPE', parse: parseBytes, example: '10MiB' },
  TIME: { subject: 'NAME', parse: parseDuration, example: '16ms' },
  PERCENT: { subject: 'NAME', parse: parsePercent, example: '10%' },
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
  'max-regression': (percent) => `+${percent}%`,
  'no-leaks': formatCount,
};

function longestText({ longest, kind }: FileCheck, asked: string): string {
  if (!longest) return '';
  const { name, durationNs, startNs, track, unfinished } = longest;
  const notes = [name !== asked && name, unfinished && 'unfinished', kind === 'samples' && 'estimated from samples'];
  const place = `longest: ${formatDuration(durationNs)} at ${formatTime(startNs)} on ${track}`;
  return [place, ...notes.filter(Boolean)].join(', ');
}

const OUTCOMES = {
  held: { word: 'ok  ', mark: '✅' },
  exceeded: { word: 'FAIL', mark: '❌' },
  unseen: { word: '??  ', mark: '❓' },
};

function outcomeOf({ passed, actual, limit, regression }: Check) {
  const isExceeded = actual > limit && (regression?.verdict ?? 'slower') === 'slower';
  return OUTCOMES[passed ? 'held' : isExceeded ? 'exceeded' : 'unseen'];
}

function amountText({ budget, actual, regression }: Check): string {
  if (!regression) return FORMATS[budget](actual);
  const counts = [regression.before, regression.after].map((runs) => runs.filter(({ count }) => count > 0).length);
  const [before = 0, after = 0] = counts;
  if (before === 0 || after === 0) return `no such slice ${before === 0 ? 'before' : 'after'}`;
  return `${runChangeSentence(regression)}; ${plural(after, 'run')} against ${formatCount(before)}`;
}

/** Said of a budget that holds only for want of evidence. */
function doubt({ passed, limit, regression }: Check): string[] {
  const high = regression?.interval?.[1] ?? 0;
  if (!passed || high * 100 <= limit) return [];
  return [`these runs cannot rule out a rise of up to ${Math.ceil(high * 100)}%; more runs would narrow that`];
}

const causeLines = ({ causes }: Regression) =>
  causes.map((cause) => {
    const [before, after, excess] = causeFigures(cause);
    return `${excess} of self time in ${cause.name}: ${before} → ${after}, ${verdictText(cause)}`;
  });

function evidenceOf(check: Check): string[] {
  const { name, files, chain, unseen } = check;
  const where = ({ fileName, actual }: FileCheck) =>
    files.length > 1 ? `${fileName}: ${formatDuration(actual)}; ` : '';
  const failures = files.filter((file) => !file.passed).map((file) => where(file) + longestText(file, name));
  return [...failures, ...(chain?.text ?? []), ...doubt(check), ...(unseen ? [unseen] : [])];
}

function checkLines(check: Check): string[] {
  const { budget, name, limit, files, regression } = check;
  const where = files.length > 1 ? ` in ${check.fileName}` : '';
  const figures = `${amountText(check)}${where}, at most ${FORMATS[budget](limit)} allowed`;
  const heading = budget === 'no-leaks' ? `${budget}: ${check.sentence}` : `${budget} ${name}: ${figures}`;
  const evidence = [...(regression ? causeLines(regression) : []), ...evidenceOf(check)];
  return [`${outcomeOf(check).word} ${heading}`, ...evidence.map((line) => `       ${line}`)];
}

/** Why the slice to blame was slow. The verdict stands without it. */
async function whySlow(trace: Trace, { slice }: Check): Promise<string[]> {
  if (!slice) return [];
  const { trackId: track, lane, ordinal } = slice;
  const why = await trace.query('why', { slice: { track, lane, ordinal } }).catch(() => undefined);
  return why ? [why.sentence] : [];
}

async function detailsMarkdown(trace: Trace, check: Check): Promise<string[]> {
  const { budget, name, passed, sentence, regression } = check;
  const evidence = [...(sentence && !passed ? [sentence] : []), ...(await whySlow(trace, check)), ...evidenceOf(check)];
  const details = blocks(
    regression?.causes[0] && causeTable(regression.causes),
    evidence.length > 0 && codeBlock(evidence),
  );
  return details.length > 0 ? blocks(`#### ${budget}${name && ` ${code(name)}`}`, details) : [];
}

async function checksMarkdown(trace: Trace, checks: Check[]): Promise<string[]> {
  const failed = checks.filter((check) => outcomeOf(check) === OUTCOMES.exceeded).length;
  const budgets = plural(checks.length, 'budget');
  const rows = checks.map((check) => {
    const { budget, name, limit, actual } = check;
    const figures =
      budget === 'no-leaks'
        ? [actual > 0 ? 'a leak' : 'no leak found', '']
        : [amountText(check), FORMATS[budget](limit)];
    return [outcomeOf(check).mark, budget, name && code(name), ...figures];
  });
  return blocks(
    `### Tideroot: ${failed > 0 ? `${formatCount(failed)} of ${budgets} exceeded` : `${budgets} held`}`,
    table(['', 'Budget', 'Name', 'Found', 'Limit:'], rows),
    ...(await Promise.all(checks.map((check) => detailsMarkdown(trace, check)))),
  );
}

/** Names of slices and scripts hold paths, and so the names of accounts. */
async function masked<T>(answer: Promise<T>): Promise<T> {
  const mask = (_: string, field: unknown) => (typeof field === 'string' ? withoutAccounts(field) : field);
  try {
    return JSON.parse(JSON.stringify(await answer, mask));
  } catch (thrown) {
    const error = TiderootError.from(thrown);
    throw new TiderootError({ ...error.toJSON(), message: withoutAccounts(error.message) });
  }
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
    maxRegression: budgetFlag('PERCENT', "most that a name's median length rises beyond noise, from the --before runs"),
    ...BEFORE_FLAG,
    noLeaks: switchFlag('fail if the verdict is a leak; it takes three heaps'),
    allowMissing: switchFlag('count a name that the recording does not know as 0'),
    allowPartial: switchFlag('judge what was read of a recording that is cut or lost events'),
    withValues: switchFlag("quote the program's data, such as map keys, which a CI log should not hold"),
    ...HEAP_FLAG,
    ...BASE_FLAG,
    ...sliceFilterFlags('the slices to judge (default: the first kind that has the name)'),
  },
  async ask(trace, { before, ...options }, summary, paths) {
    const asked = trace.query('check', { ...options, ...runFiles(before, paths, summary) });
    const answer = await (options.withValues ? asked : masked(asked));
    if (!answer.passed) process.exitCode = 1;
    return answer;
  },
  describe: ({ checks }) => checks.flatMap(checkLines),
  markdown({ checks }, { trace, options }) {
    const lines = checksMarkdown(trace, checks);
    return options.withValues ? lines : masked(lines);
  },
});
