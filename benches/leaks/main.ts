// The leak benchmark: see README.md. Alone: node --import tsx benches/leaks/main.ts [--keep DIR] [--verify] [NAME...]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { findPrograms } from './programs.ts';
import { score } from './score.ts';
import { verify } from './verify.ts';

export interface LeakBenchmarkOptions {
  /** Programs or sets. The default is all. */
  names?: string[];
  /** A folder that keeps the heaps for later runs. */
  keep?: string;
  /** Checks the programs instead of Tideroot. */
  verify?: boolean;
}

/** Prints the results, and returns whether everything passed. Throws if a program or Tideroot fails to run. */
export async function benchmarkLeaks(options: LeakBenchmarkOptions = {}): Promise<boolean> {
  const programs = findPrograms(options.names ?? []);
  const scratch = mkdtempSync(join(tmpdir(), 'tideroot-leaks-'));
  try {
    if (options.verify) return await verify(programs, options.keep, scratch);
    return await score(programs, options.keep ?? scratch, scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: { keep: { type: 'string' }, verify: { type: 'boolean' } },
    });
    process.exitCode = (await benchmarkLeaks({ ...values, names: positionals })) ? 0 : 1;
  } catch (error) {
    console.error(`✗ ${error instanceof Error ? error.message : error}`);
    process.exitCode = 2;
  }
}
