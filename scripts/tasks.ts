// What the npm scripts do. `--quick` compiles the core fast instead of well; `--keep-core` does not compile it.

import { parseArgs } from 'node:util';
import { needWasmPack } from './bindgen.ts';
import { bundleLibrary, bundleSite, writeDeclarations } from './bundle.ts';
import { CHECKS, NEED_A_BUILD } from './checks.ts';
import { bundledCore } from './core.ts';
import { fail, say } from './shell.ts';
import { needRust } from './toolchain.ts';
import { buildWasm } from './wasm.ts';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { quick: { type: 'boolean' }, 'keep-core': { type: 'boolean' } },
});
const [task, ...names] = positionals;

const checks = task !== 'test' ? [] : names.length > 0 ? names : Object.keys(CHECKS);
if (checks.some((name) => !Object.hasOwn(CHECKS, name))) fail(`the checks are: ${Object.keys(CHECKS).join(', ')}`);
if (checks.some((name) => name !== 'cli' && name !== 'page')) needRust();
// Before the build, which can then use the same wasm-bindgen.
if (checks.includes('wasm')) await needWasmPack();

if (task !== 'test' || checks.some((name) => NEED_A_BUILD.includes(name))) {
  if (!flags['keep-core']) await buildWasm(flags.quick ? 'quick' : 'release');
  const core = bundledCore();
  await bundleSite(core);
  await bundleLibrary(core);
  writeDeclarations();
}

if (task === 'start') {
  const { serveViewer } = await import('../cli/host/server.ts');
  const { url } = await serveViewer({ site: 'dist', port: Number(process.env.PORT ?? 0) });
  console.log(`Tideroot is at ${url}`);
} else if (task === 'bench') {
  const { benchmark } = await import('../benches/browser/main.ts');
  await benchmark(names);
} else if (task === 'test') {
  for (const name of checks) {
    say(`Checking: ${name}`);
    CHECKS[name]?.();
  }
  say('All checks passed');
}
