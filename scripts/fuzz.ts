// `npm run fuzz -- [TARGET...] [--seconds N]`: runs each fuzz target in turn. Findings land in fuzz/artifacts/.
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { gunzipSync, gzipSync } from 'node:zlib';
import { fail, run, say, succeeds } from './shell.ts';
import { needCargoProgram, needRust } from './toolchain.ts';

const SEEDS = 'fuzz/corpus/seeds';
const MAX_INPUT_BYTES = 16 << 10;
/** Stable Rust has no sanitizers, and a native core has no unsafe code. Overflow checks are on. */
const BUILD_FLAGS = ['--sanitizer', 'none', '--codegen-units', '64'];

/** All targets get all seeds, and each keeps those of its own format. A long fixture gives its start. */
function writeSeeds(): void {
  mkdirSync(SEEDS, { recursive: true });
  const write = (name: string, bytes: Uint8Array) =>
    writeFileSync(join(SEEDS, name), bytes.subarray(0, MAX_INPUT_BYTES));
  const paths = ['tests/fixtures', 'www/examples', 'fuzz/seeds'].flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)),
  );
  for (const path of paths.filter((path) => statSync(path).isFile())) {
    const bytes = readFileSync(path);
    write(basename(path, '.gz'), path.endsWith('.gz') ? gunzipSync(bytes) : bytes);
  }
  const text = `\ufeff${readFileSync('tests/fixtures/chrome/unbalanced.json', 'utf8')}`;
  write('utf16', Buffer.from(text, 'utf16le'));
  write('members.gz', Buffer.concat([gzipSync(text.slice(0, 99)), gzipSync(gzipSync(text.slice(99)))]));
  write('stored.gz', gzipSync(Buffer.from(text, 'utf16le').swap16(), { level: 0 }));
}

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { seconds: { type: 'string', default: '180' } },
});
const known = readdirSync('fuzz/targets').map((name) => basename(name, '.rs'));
if (positionals.some((name) => !known.includes(name))) fail(`the targets are: ${known.join(', ')}`);

needRust();
needCargoProgram('cargo-fuzz', 'cargo-fuzz', '0.13.2');
writeSeeds();
run('cargo', 'fuzz', 'build', ...BUILD_FLAGS);

const failed = (positionals.length > 0 ? positionals : known).filter((target) => {
  say(`Fuzzing ${target} for ${flags.seconds} s`);
  const corpus = join('fuzz/corpus', target);
  mkdirSync(corpus, { recursive: true });
  const limits = [`-max_total_time=${flags.seconds}`, `-max_len=${MAX_INPUT_BYTES}`, '-timeout=20'];
  const reporting = ['-verbosity=0', '-print_final_stats=1'];
  return !succeeds('cargo', 'fuzz', 'run', ...BUILD_FLAGS, target, corpus, SEEDS, '--', ...limits, ...reporting);
});
if (failed.length > 0) fail(`fuzz/artifacts/ has findings for ${failed.join(', ')}`);
say('Nothing was found');
