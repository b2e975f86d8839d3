// What the npm scripts do. `--quick` compiles the core fast instead of well; `--keep-core` does not compile it.
import { parseArgs } from 'node:util';
import { bundleLibrary, bundleSite, writeDeclarations } from './bundle.ts';
import { CHECKS } from './checks.ts';
import { fail, say } from './shell.ts';
import { needRust } from './toolchain.ts';
import { buildWasm } from './wasm.ts';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { quick: { type: 'boolean' }, 'keep-core': { type: 'boolean' } },
});
const [task, ...names] = positionals;

if (!flags['keep-core']) buildWasm(flags.quick ? 'quick' : 'release');
await bundleSite();
await bundleLibrary();
writeDeclarations();

if (task === 'start') {
  const { serveViewer } = await import('../cli/host/server.ts');
  const { url } = await serveViewer({ site: 'dist', port: Number(process.env.PORT ?? 0) });
  console.log(`Tideroot is at ${url}`);
} else if (task === 'bench') {
  const { benchmark } = await import('../benches/browser/main.ts');
  await benchmark(names);
} else if (task === 'test') {
  needRust();
  for (const name of names.length > 0 ? names : Object.keys(CHECKS)) {
    say(`Checking: ${name}`);
    (CHECKS[name] ?? fail(`the checks are: ${Object.keys(CHECKS).join(', ')}`))();
  }
  say('All checks passed');
}
