// Scores the answers of `tideroot leaks` against the names that each program declares.
import { existsSync } from 'node:fs';
import { exec, heapFolder, inBothVariants, type Program, prepare, record, SETS } from './programs.ts';

const CLI = 'lib/tideroot.js';
const SCORES = ['named', 'quiet', 'one heap'];
/** A blame is one place, not a chain. */
const MAX_BLAME_CHARS = 160;
/** One heap cannot show growth, so a large harmless holder may rank above the leak. */
const ROWS_READ_OF_ONE_HEAP = 3;

interface Row {
  blame?: string | null;
}

async function leaks(...heaps: string[]): Promise<{ verdict: string; rows: Row[] }> {
  const { verdict, rows } = JSON.parse(await exec(process.execPath, CLI, 'leaks', ...heaps, '--json'));
  // Otherwise every healthy variant would pass as quiet.
  if (typeof verdict !== 'string') throw new Error(`${CLI} leaks gave no verdict`);
  return { verdict, rows };
}

/** Whether the row's blame has a declared name as a whole word. Places such as `(app.js:3)` do not count. */
function isRight({ blames }: Program, row: Row | undefined): boolean {
  const blame = row?.blame ?? '';
  const words = blame.replace(/[\w.-]+:\d+/g, '').split(/\W+/);
  return blame.length <= MAX_BLAME_CHARS && blames.some((name) => words.includes(name));
}

/** Prints the program's line, and returns whether it passed each of `SCORES`. */
async function scoreProgram(program: Program, store: string, scratch: string): Promise<boolean[]> {
  const [leaking, healthy] = await inBothVariants((variant) => record(program, variant, store, scratch));
  const grown = await leaks(...leaking);
  const level = await leaks(...healthy);
  const last = await leaks(...leaking.slice(-1));
  const isNamed = grown.verdict === 'leak' && isRight(program, grown.rows[0]);
  const passed = [
    isNamed,
    level.verdict !== 'leak',
    last.rows.slice(0, ROWS_READ_OF_ONE_HEAP).some((row) => isRight(program, row)),
  ];
  const marks = SCORES.map((label, i) => `${label} ${passed[i] ? 'yes' : 'NO '}`).join('  ');
  const got = grown.verdict === 'leak' ? grown.rows[0]?.blame : `the verdict ${grown.verdict}`;
  const why = isNamed ? '' : `  got ${got}; wanted ${program.blames.join(' or ')}`;
  console.log(`${program.name.padEnd(20)}${marks}${why}`.trimEnd());
  return passed;
}

/** Prints a line for each program and a total for each set. Returns whether every score passed. */
export async function score(programs: Program[], store: string, scratch: string): Promise<boolean> {
  if (!existsSync(CLI)) throw new Error(`${CLI} is missing. Run this from the project's root, after npm run build.`);
  const isKept = (program: Program) =>
    existsSync(heapFolder(store, program, 'leak')) && existsSync(heapFolder(store, program, 'healthy'));
  await prepare(programs.filter((program) => !isKept(program)));

  let allPassed = true;
  for (const set of SETS) {
    const results: boolean[][] = [];
    for (const program of programs) if (program.set === set) results.push(await scoreProgram(program, store, scratch));
    if (results.length === 0) continue;
    const totals = SCORES.map(
      (label, i) => `${label} ${results.filter((passed) => passed[i]).length}/${results.length}`,
    );
    console.log(`${set}: ${totals.join(', ')}`);
    allPassed &&= results.flat().every(Boolean);
  }
  return allPassed;
}
