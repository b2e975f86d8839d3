// Finds or installs what building needs. Downloads are kept in the user's cache folder, so all checkouts share them.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fail, findProgram, outputOf, putFirstOnPath, run, say, succeeds } from './shell.ts';

export const WASM_TARGET = 'wasm32-unknown-unknown';
export const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'tideroot');

const CONDA_RUST = join(CACHE, 'rust');
const CONDA_PACKAGES = ['rust=1.96.0', `rust-std-${WASM_TARGET}=1.96.0`, 'wasm-pack'];

const hasWasmTarget = () => existsSync(outputOf('rustc', '--print', 'target-libdir', '--target', WASM_TARGET));

export function needRust(): void {
  if (existsSync(join(CONDA_RUST, 'bin'))) putFirstOnPath(join(CONDA_RUST, 'bin'));
  if (hasWasmTarget()) return;
  if (findProgram('rustup')) {
    say(`Adding Rust's ${WASM_TARGET} target with rustup`);
    if (succeeds('rustup', 'target', 'add', WASM_TARGET) && hasWasmTarget()) return;
  }
  if (findProgram('micromamba')) {
    say(`Installing Rust with that target from conda-forge into ${CONDA_RUST}`);
    run('micromamba', 'create', '--yes', '--quiet', '-p', CONDA_RUST, '-c', 'conda-forge', ...CONDA_PACKAGES);
    putFirstOnPath(join(CONDA_RUST, 'bin'));
  }
  if (!hasWasmTarget()) fail(`Rust with the ${WASM_TARGET} target is missing. Install rustup or micromamba.`);
}

/** Installs a crate's programs unless `program --version` already names `version`. */
export function needCargoProgram(program: string, crate: string, version: string): void {
  const root = join(CACHE, `${program}-${version}`);
  putFirstOnPath(join(root, 'bin'));
  const isInstalled = () => outputOf(program, '--version').includes(version);
  if (isInstalled()) return;
  say(`Compiling ${program} ${version} into ${root}; this takes a few minutes, once`);
  const install = ['install', crate, '--quiet', '--version', version, '--debug', '--root', root];
  // The newest dependencies may need a newer Rust, and a registry mirror may lack the locked ones: so a failure of
  // the first attempt is not shown.
  outputOf('cargo', ...install, '--locked');
  if (!isInstalled()) run('cargo', ...install);
}
