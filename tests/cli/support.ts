import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const PROGRAM = 'lib/tideroot.js';
export const EXAMPLE = 'www/examples/mono-leaks-calls.mlpd.gz';

export const scratch = mkdtempSync(join(tmpdir(), 'tideroot-test-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));

/** Writes text, or Chrome trace events, and gives the path. */
export function file(name, content) {
  writeFileSync(join(scratch, name), Array.isArray(content) ? JSON.stringify(content) : content);
  return join(scratch, name);
}

/** Gives `{ status, stdout, stderr }`. */
export const tideroot = (...args) =>
  spawnSync(process.execPath, [PROGRAM, ...args], { encoding: 'utf8', maxBuffer: 1 << 26 });

export const json = (...args) => JSON.parse(tideroot(...args, '--json').stdout);
