// Bundles the site into dist/, and the command line and the JavaScript API into lib/.
import { chmodSync, copyFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'vite';
import { writeReportTemplate } from './report-template.ts';
import { run, say } from './shell.ts';
import { WASM } from './wasm.ts';

export async function bundleSite(): Promise<void> {
  say('Bundling the site into dist/');
  await build({
    configFile: false,
    logLevel: 'warn',
    base: './',
    publicDir: false,
    build: { target: 'es2023', modulePreload: false, assetsInlineLimit: 0 },
    // A classic script: only that kind of worker starts in a page opened from disk.
    worker: { format: 'iife' },
  });
  cpSync('www/examples', 'dist/examples', { recursive: true });
  writeReportTemplate();
}

export async function bundleLibrary(): Promise<void> {
  say('Bundling the command line into lib/');
  await build({
    configFile: false,
    logLevel: 'warn',
    publicDir: false,
    ssr: { noExternal: true },
    build: {
      ssr: true,
      target: 'node20',
      outDir: 'lib',
      rolldownOptions: { input: ['cli/tideroot.ts', 'cli/api.ts'], output: { chunkFileNames: '[name].js' } },
    },
  });
  copyFileSync(WASM, 'lib/tideroot.wasm');
  // `open` looks for its script beside the file that it is bundled into.
  copyFileSync('node_modules/open/xdg-open', 'lib/xdg-open');
  chmodSync('lib/tideroot.js', 0o755);
}

export function writeDeclarations(): void {
  run(process.execPath, 'node_modules/typescript/bin/tsc', '--project', 'scripts/tsconfig.declarations.json');
  // The generated classes have a `Symbol.dispose`, which a user's `target` may not know.
  const core = `/// <reference lib="esnext.disposable" />\n${readFileSync('pkg/tideroot.d.ts', 'utf8')}`;
  mkdirSync('lib/types/pkg', { recursive: true });
  writeFileSync('lib/types/pkg/tideroot.d.ts', core);
}
