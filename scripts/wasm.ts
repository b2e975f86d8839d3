// Compiles the core into pkg/.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run, say } from './shell.ts';
import { needRust, needWasmBindgen, WASM_TARGET } from './toolchain.ts';

export const WASM = 'pkg/tideroot_bg.wasm';
const STAMP = 'pkg/built-from';

/** A `quick` build is less optimised, and keeps function names for profilers. */
export function buildWasm(profile: 'release' | 'quick'): void {
  needRust();
  needWasmBindgen();
  say('Compiling the core');
  run('cargo', 'build', '--lib', '--target', WASM_TARGET, '--profile', profile);
  const compiled = join(process.env.CARGO_TARGET_DIR ?? 'target', WASM_TARGET, profile, 'tideroot.wasm');
  const digest = createHash('sha256').update(readFileSync(compiled)).digest('hex');
  if (existsSync(STAMP) && readFileSync(STAMP, 'utf8') === digest) return;

  rmSync('pkg', { recursive: true, force: true });
  const stripping = profile === 'release' ? ['--remove-name-section', '--remove-producers-section'] : [];
  run('wasm-bindgen', compiled, '--target', 'web', '--out-dir', 'pkg', '--omit-default-module-path', ...stripping);
  writeFileSync(STAMP, digest);
}
