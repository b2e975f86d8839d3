// `npm run bench -- [PART...] [TRACE.json...]`: the figures of docs/performance.md.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { needBrowsers } from '../../scripts/browsers.ts';
import { fail } from '../../scripts/shell.ts';
import { DETAILS } from './details.ts';
import { HEADLINE, repeatedTrace } from './headline.ts';

const PARTS = { ...HEADLINE, ...DETAILS };

export async function benchmark(names: string[]): Promise<void> {
  const unknown = names.find((name) => !Object.hasOwn(PARTS, name) && !existsSync(name));
  if (unknown) fail(`${unknown} is neither a file nor one of ${Object.keys(PARTS).join(', ')}`);
  needBrowsers('chromium');
  console.log('| Work | Measured | Target |\n|---|---|---|');
  for (const name of names.length > 0 ? names : Object.keys(HEADLINE)) {
    await (PARTS[name]?.() ?? repeatedTrace(basename(name), name));
  }
}
