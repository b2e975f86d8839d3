// Compiles the core into pkg/.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram, run, say } from './shell.ts';
import { needRust, needWasmBindgen, WASM_TARGET } from './toolchain.ts';

export const WASM = 'pkg/tideroot_bg.wasm';
const STAMP = 'pkg/built-from';
const FEATURES = ['simd', 'bulk-memory', 'nontrapping-float-to-int', 'sign-ext', 'reference-types', 'multivalue'];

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
  if (profile === 'release') optimise();
  writeFileSync(STAMP, digest);
}

function optimise(): void {
  if (!findProgram('wasm-opt')) {
    say('wasm-opt (from Binaryen) is not installed, so the download will be somewhat larger');
    return;
  }
  say('Shrinking it with wasm-opt');
  run('wasm-opt', '-O2', ...FEATURES.map((feature) => `--enable-${feature}`), WASM, '-o', WASM);
}
