// Folds the built site into one file, dist/report.html. A packed report is this file with recordings appended.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { templateOf } from '../client/packing.ts';
import { fail } from './shell.ts';

function asset(extension: string): Buffer {
  const [name, ...others] = readdirSync('dist/assets').filter((name) => name.endsWith(extension));
  if (!name || others.length > 0) fail(`a report needs the site to have exactly one ${extension} file`);
  return readFileSync(`dist/assets/${name}`);
}

const allow = (text: string) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

export function writeReportTemplate(wholeCore: Uint8Array): void {
  // The HTML parser must not see these inside a script; in a string or a pattern the escape means the same.
  const script = String(asset('.js')).replace(/<(?=\/script|!--)/gi, '\\x3c');
  const style = String(asset('.css'));
  const policy = [
    "default-src 'none'",
    `script-src ${allow(script)} 'wasm-unsafe-eval'`,
    `style-src ${allow(style)}`,
    'worker-src blob:',
    'connect-src data:',
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
  ];
  const icon = `data:image/svg+xml;base64,${asset('.svg').toString('base64')}`;
  const core = gzipSync(wholeCore, { level: 9 }).toString('base64');
  writeFileSync('dist/report.html', templateOf({ policy: policy.join('; '), icon, style, script, core }));
}
