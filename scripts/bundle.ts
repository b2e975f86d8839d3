// Bundles the site into dist/, and the command line and the JavaScript API into lib/.
import {
  chmodSync,
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'vite';
import { ENGINE_FILE } from '../client/sql/engine-file.ts';
import type { BundledCore } from './core.ts';
import { writeReportTemplate } from './report-template.ts';
import { run, say } from './shell.ts';
import { writeToolSchemas } from './tool-schemas.ts';

const DUCKDB = 'node_modules/@duckdb/duckdb-wasm/dist';

/** Those of the packages that a bundle holds. */
const LICENSES = 'licenses.md';

/** DuckDB's glue has an `eval` for extensions, which are never loaded; bundling it is slow, and no fault. */
const CHECKS = { eval: false, bundlerTimings: false };

/** DuckDB's wasm is more than many hosts take in one file, so it is served packed. Packing it takes seconds. */
function copySqlEngine(): void {
  const packed = `node_modules/.cache/${ENGINE_FILE}`;
  if (!existsSync(packed)) {
    mkdirSync('node_modules/.cache', { recursive: true });
    writeFileSync(`${packed}.part`, gzipSync(readFileSync(`${DUCKDB}/duckdb-eh.wasm`)));
    renameSync(`${packed}.part`, packed);
  }
  cpSync(packed, `dist/sql/${ENGINE_FILE}`);
}

export async function bundleSite(core: BundledCore): Promise<void> {
  say('Bundling the site into dist/');
  writeFileSync('pkg/core.wasm', core.first);
  await build({
    configFile: false,
    logLevel: 'warn',
    base: './',
    // The package's exports lead to Node's build only.
    resolve: { alias: { '@duckdb/duckdb-wasm/blocking': resolve(DUCKDB, 'duckdb-browser-blocking.mjs') } },
    publicDir: false,
    build: {
      target: 'es2023',
      modulePreload: false,
      assetsInlineLimit: 0,
      cssCodeSplit: false,
      license: { fileName: LICENSES },
      // dist/assets is the first download. Of the scripts, only SQL's are loaded later.
      rolldownOptions: {
        checks: CHECKS,
        output: {
          chunkFileNames: ({ name }) => `${name === 'index' ? 'assets' : 'sql'}/[name]-[hash].js`,
          codeSplitting: { groups: [{ name: 'index', tags: ['$initial'] }] },
        },
      },
      chunkSizeWarningLimit: 2000,
    },
    // A classic script: only that kind of worker starts in a page opened from disk.
    worker: { format: 'iife', rolldownOptions: { checks: CHECKS } },
  });
  cpSync('www/examples', 'dist/examples', { recursive: true });
  copySqlEngine();
  mkdirSync('dist/core');
  for (const { file, bytes } of core.later) writeFileSync(`dist/${file}`, bytes);
  writeReportTemplate(core.whole);
}

export async function bundleLibrary(core: BundledCore): Promise<void> {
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
      license: { fileName: LICENSES },
      rolldownOptions: {
        checks: CHECKS,
        input: ['cli/tideroot.ts', 'cli/api.ts', 'cli/host/sql-worker.ts', 'cli/mcp/recording-worker.ts'],
        output: { chunkFileNames: '[name].js' },
      },
    },
  });
  writeToolSchemas();
  writeFileSync('lib/tideroot.wasm', core.whole);
  // The site's list leaves out its workers. The SQL worker has the same packages here as there.
  cpSync(`lib/${LICENSES}`, `dist/sql/${LICENSES}`);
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
