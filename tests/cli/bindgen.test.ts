// Downloading wasm-bindgen, from a stand-in for its releases.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { downloadRelease } from '../../scripts/bindgen.ts';
import { scratch } from './support.ts';

/** Serves a release as its makers lay it out. Gives whether it was taken, and whether a program was left. */
async function downloadFrom({ sum, version, refuse }: Record<string, unknown> = {}) {
  const folder = mkdtempSync(join(scratch, 'release-'));
  let archive: Buffer;
  const server = createServer(({ url }, response) => {
    if (refuse) return refuse(response);
    if (!url.endsWith('.sha256sum')) return response.end(archive);
    const name = basename(url, '.tar.gz.sha256sum');
    const program = `#!/bin/sh\necho wasm-bindgen ${version ?? url.split('/')[1]}\n`;
    mkdirSync(join(folder, name));
    writeFileSync(join(folder, name, 'wasm-bindgen'), program, { mode: 0o755 });
    archive = execFileSync('tar', ['-czf', '-', '-C', folder, name]);
    response.end(`${sum ?? createHash('sha256').update(archive).digest('hex')}  gh-release/${name}.tar.gz\n`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const isTaken = await downloadRelease(join(folder, 'cache'), `http://127.0.0.1:${server.address().port}`);
  server.close().closeAllConnections();
  return [isTaken, existsSync(join(folder, 'cache/bin/wasm-bindgen'))];
}

test('a release with its published sum is installed', { skip: process.platform === 'win32' }, async () => {
  assert.deepEqual(await downloadFrom(), [true, true]);
});

test('a wrong sum, another version, a missing release and a silent host install nothing', async () => {
  const faults = [
    { sum: '0'.repeat(64) },
    { version: '0.1.0' },
    { refuse: (response) => response.writeHead(404).end() },
    { refuse: (response) => response.destroy() },
    { refuse: () => undefined },
  ];
  for (const fault of faults) assert.deepEqual(await downloadFrom(fault), [false, false]);
});
