// Compiles the core into pkg/.

import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { needBindgen } from './bindgen.ts';
import { fail, run, runAside, say } from './shell.ts';
import { needRust, WASM_TARGET } from './toolchain.ts';

export const WASM = 'pkg/tideroot_bg.wasm';
const STAMP = 'pkg/built-from';

/** A `quick` build is less optimised, and keeps function names for profilers. */
export async function buildWasm(profile: 'release' | 'quick'): Promise<void> {
  needRust();
  say('Compiling the core');
  // Most of the core's compilation keeps one processor busy, which leaves another for the generator's.
  const jobs = [
    needBindgen(),
    runAside('cargo', 'build', '--lib', '--target', WASM_TARGET, '--profile', profile),
  ] as const;
  await Promise.allSettled(jobs);
  const [bindgen] = await Promise.all(jobs).catch((error: Error) => fail(error.message));
  const compiled = join(process.env.CARGO_TARGET_DIR ?? 'target', WASM_TARGET, profile, 'tideroot.wasm');
  const digest = createHash('sha256').update(readFileSync(compiled)).digest('hex');
  if (existsSync(STAMP) && readFileSync(STAMP, 'utf8') === digest) return;

  rmSync('pkg', { recursive: true, force: true });
  const stripping = profile === 'release' ? ['--remove-name-section', '--remove-producers-section'] : [];
  run(bindgen, compiled, '--target', 'web', '--out-dir', 'pkg', '--omit-default-module-path', ...stripping);
  writeFileSync(STAMP, digest);
}
