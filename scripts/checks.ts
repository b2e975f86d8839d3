// Every linter and test. Each group can be run alone: `npm test -- page`.
import { readdirSync, writeFileSync } from 'node:fs';
import { CHROMIUM_FLAGS, findChromedriver, findChromium, needBrowsers, wantWebKit } from './browsers.ts';
import { run } from './shell.ts';
import { WASM_TARGET } from './toolchain.ts';

const node = (...args: string[]) => run(process.execPath, ...args);

export const CHECKS: Record<string, () => void> = {
  lint() {
    run('cargo', 'fmt', '--check');
    node('node_modules/@biomejs/biome/bin/biome', 'check', '--error-on-warnings');
    node('node_modules/typescript/bin/tsc');
    node('--import', 'tsx', 'scripts/layers.ts');
    run('cargo', 'clippy', '--quiet', '--all-targets', '--all-features', '--', '-D', 'warnings');
    run('cargo', 'clippy', '--quiet', '--lib', '--test', 'web', '--target', WASM_TARGET, '--', '-D', 'warnings');
    process.env.RUSTDOCFLAGS = '-D warnings';
    run('cargo', 'doc', '--quiet', '--no-deps', '--all-features');
  },

  core() {
    run('cargo', 'test', '--quiet', '--all-features');
  },

  wasm() {
    needBrowsers('chromium', 'chromium-driver');
    const options = { 'goog:chromeOptions': { binary: findChromium(), args: CHROMIUM_FLAGS } };
    writeFileSync('webdriver.json', `${JSON.stringify(options)}\n`);
    process.env.WASM_BINDGEN_TEST_TIMEOUT ??= '180';
    const driver = ['--chrome', '--chromedriver', String(findChromedriver())];
    run('wasm-pack', 'test', '--mode', 'no-install', '--headless', ...driver, '--lib', '--test', 'web');
  },

  cli() {
    const tests = readdirSync('tests/cli').filter((name) => name.endsWith('.test.ts'));
    node('--import', 'tsx', '--test', '--test-reporter=spec', ...tests.map((name) => `tests/cli/${name}`));
  },

  page() {
    needBrowsers('chromium', 'firefox-esr');
    wantWebKit();
    node('node_modules/@playwright/test/cli.js', 'test', '--config', 'tests/page');
  },
};

/** The other groups run on the Rust source alone. */
export const NEED_A_BUILD = ['lint', 'cli', 'page'];
