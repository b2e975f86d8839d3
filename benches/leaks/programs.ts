// Finds the benchmark's programs, runs them and records their heaps.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { delimiter, join, parse, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { needBrowsers } from '../../scripts/browsers.ts';
import { findProgram, runAside, say } from '../../scripts/shell.ts';

/** The folders under `programs/`. Each is scored apart. */
export const SETS = ['development', 'held-out'];

export interface Program {
  name: string;
  set: string;
  file: string;
  runtime: 'node' | 'jvm' | 'page';
  /** The names that a developer would have to look at. */
  blames: string[];
  jars: string[];
}

export type Variant = 'leak' | 'healthy';

const HERE = fileURLToPath(new URL('.', import.meta.url));
const DEBIAN_JARS = '/usr/share/java';
const RUNTIMES: Record<string, Program['runtime']> = {
  '.cjs': 'node',
  '.mjs': 'node',
  '.java': 'jvm',
  '.js': 'page',
  '.jsx': 'page',
};
/** A full collection then leaves no garbage in place, so that used bytes are live bytes. */
const JVM_FLAGS = ['-Xmx512m', '-XX:+UseSerialGC', '-XX:MarkSweepDeadRatio=0'];

export async function exec(command: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(command, args, { maxBuffer: 1 << 28, timeout: 300_000 })).stdout;
}

/** Waits for both variants even if one fails, so that no process outlives this one. */
export async function inBothVariants<T>(task: (variant: Variant) => Promise<T>): Promise<[leaking: T, healthy: T]> {
  const runs = [task('leak'), task('healthy')] as const;
  await Promise.allSettled(runs);
  return Promise.all(runs);
}

function readProgram(set: string, entry: string): Program {
  const file = join(HERE, 'programs', set, entry);
  const source = readFileSync(file, 'utf8');
  const declared = (label: string) => source.match(new RegExp(`^// ${label}: (.+)$`, 'm'))?.[1]?.split(', ');
  const { name, ext } = parse(file);
  const [runtime, blames] = [RUNTIMES[ext], declared('Blame')];
  if (!runtime || !blames) throw new Error(`${file} needs a known extension and a "// Blame:" line`);
  return { name, set, file, runtime, blames, jars: (declared('Jars') ?? []).map((jar) => join(DEBIAN_JARS, jar)) };
}

/** Takes names of programs or of sets. With none, it finds every program. */
export function findPrograms(names: string[]): Program[] {
  const all = SETS.flatMap((set) =>
    readdirSync(join(HERE, 'programs', set))
      .filter((entry) => !entry.startsWith('.'))
      .map((entry) => readProgram(set, entry)),
  );
  const known = [...SETS, ...all.map(({ name }) => name)];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new Error(`there is no set or program ${unknown}. Choose from: ${known.join(', ')}`);
  return all.filter(({ name, set }) => names.length === 0 || names.includes(name) || names.includes(set));
}

/** Installs the npm packages and the browser that these programs need. A missing JDK or jar is an error. */
export async function prepare(programs: Program[]): Promise<void> {
  const runtimes = new Set(programs.map(({ runtime }) => runtime));
  if (runtimes.has('jvm') && !findProgram('javac')) throw new Error('javac is missing. Install a JDK 17.');
  const missingJars = programs.flatMap(({ jars }) => jars).filter((jar) => !existsSync(jar));
  if (missingJars.length > 0) {
    throw new Error(`missing: ${missingJars.join(', ')}. benches/leaks/README.md names the Debian packages.`);
  }
  if (runtimes.has('page')) needBrowsers('chromium');
  const { dependencies } = JSON.parse(readFileSync(join(HERE, 'package.json'), 'utf8'));
  const isInstalled = Object.keys(dependencies).every((name) => existsSync(join(HERE, 'node_modules', name)));
  if (!isInstalled && (runtimes.has('node') || runtimes.has('page'))) {
    say("Installing the leak benchmark's npm packages");
    await runAside('npm', 'ci', '--prefix', HERE);
  }
}

async function commandFor(program: Program, scratch: string): Promise<[string, ...string[]]> {
  const { name, file, runtime, jars } = program;
  if (runtime === 'node') return [process.execPath, '--expose-gc', file];
  if (runtime === 'page') return [process.execPath, '--import', 'tsx', join(HERE, 'drive-page.ts'), file];
  const classes = mkdtempSync(join(scratch, 'classes-'));
  const classPath = [classes, ...jars].join(delimiter);
  await exec('javac', '-cp', classPath, '-d', classes, file, join(HERE, 'programs/lib/Rounds.java'));
  return ['java', ...JVM_FLAGS, '-cp', classPath, name];
}

/** The bytes alive after each of twenty rounds, by the runtime's own count. */
export async function liveBytesByRound(program: Program, variant: Variant, scratch: string): Promise<number[]> {
  const output = await exec(...(await commandFor(program, scratch)), variant);
  return (output.match(/^\d+$/gm) ?? []).map(Number);
}

export const heapFolder = (store: string, { name }: Program, variant: Variant) => resolve(store, name, variant);

/** The paths of three heaps, oldest first. They are recorded unless `store` has them. */
export async function record(program: Program, variant: Variant, store: string, scratch: string): Promise<string[]> {
  const folder = heapFolder(store, program, variant);
  if (!existsSync(folder)) {
    const partial = `${folder}.partial`;
    rmSync(partial, { recursive: true, force: true });
    mkdirSync(partial, { recursive: true });
    await exec(...(await commandFor(program, scratch)), variant, partial);
    renameSync(partial, folder);
  }
  return [0, 1, 2].map((round) => join(folder, `${round}.${program.runtime === 'jvm' ? 'hprof' : 'heapsnapshot'}`));
}
