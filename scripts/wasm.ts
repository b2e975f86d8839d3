// Compiles the core into pkg/.

import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { needBindgen } from './bindgen.ts';
import { fail, run, runAside, say } from './shell.ts';
import { needRust, WASM_TARGET } from './toolchain.ts';

export const WASM = 'pkg/tideroot_bg.wasm';
const STAMP = 'pkg/built-from';

/** The core is split by its functions' names, and only these tell which types a generic function was made for. */
const FULL_NAMES = '-Csymbol-mangling-version=v0';

/** pkg/ always has the names of functions, and a release is bundled without them. */
export const isRelease = () => existsSync(STAMP) && readFileSync(STAMP, 'utf8').startsWith('release');

/** A `quick` build is less optimised, and keeps function names for profilers. */
export async function buildWasm(profile: 'release' | 'quick'): Promise<void> {
  needRust();
  say('Compiling the core');
  // Most of the core's compilation keeps one processor busy, which leaves another for the generator's.
  const jobs = [
    needBindgen(),
    runAside('cargo', 'rustc', '--lib', '--target', WASM_TARGET, '--profile', profile, '--', FULL_NAMES),
  ] as const;
  await Promise.allSettled(jobs);
  const [bindgen] = await Promise.all(jobs).catch((error: Error) => fail(error.message));
  const compiled = join(process.env.CARGO_TARGET_DIR ?? 'target', WASM_TARGET, profile, 'tideroot.wasm');
  const stamp = `${profile} ${createHash('sha256').update(readFileSync(compiled)).digest('hex')}`;
  if (existsSync(STAMP) && readFileSync(STAMP, 'utf8') === stamp) return;

  rmSync('pkg', { recursive: true, force: true });
  run(bindgen, compiled, '--target', 'web', '--out-dir', 'pkg', '--omit-default-module-path');
  writeFileSync(STAMP, stamp);
}
