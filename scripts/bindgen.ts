// Gets wasm-bindgen at exactly the library's version: the makers' release if it can be had, else from source.
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EXECUTABLE_SUFFIX, fail, findProgram, outputOf, putFirstOnPath, runAside, say } from './shell.ts';
import { CACHE, needCargoProgram } from './toolchain.ts';

const RELEASES = process.env.WASM_BINDGEN_RELEASES ?? 'https://github.com/wasm-bindgen/wasm-bindgen/releases/download';
const RELEASE_TARGETS: Record<string, string> = {
  'linux x64': 'x86_64-unknown-linux-musl',
  'linux arm64': 'aarch64-unknown-linux-musl',
  'darwin x64': 'x86_64-apple-darwin',
  'darwin arm64': 'aarch64-apple-darwin',
  'win32 x64': 'x86_64-pc-windows-msvc',
};
/** The sum is one line, so it soon tells whether the host can be reached. */
const TIMEOUT_MS = { sum: 5000, archive: 60_000 };

const VERSION =
  /name = "wasm-bindgen"\s+version = "(.+?)"/.exec(readFileSync('Cargo.lock', 'utf8'))?.[1] ??
  fail('Cargo.lock does not list wasm-bindgen');

const sha256 = (bytes: Uint8Array) => createHash('sha256').update(bytes).digest('hex');
const isRightVersion = (program: string) => outputOf(program, '--version').split(' ')[1] === VERSION;

async function download(url: string, timeoutMs: number): Promise<Buffer | undefined> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(timeoutMs) });
    return response.ok ? Buffer.from(await response.arrayBuffer()) : undefined;
  } catch {
    return undefined;
  }
}

/** Puts the release's programs in `root/bin`, if the archive has its published sum and they run here. */
export async function downloadRelease(root: string, releases = RELEASES): Promise<boolean> {
  const target = RELEASE_TARGETS[`${process.platform} ${process.arch}`];
  const name = `wasm-bindgen-${VERSION}-${target}`;
  const url = `${releases}/${VERSION}/${name}.tar.gz`;
  const sum = target && (await download(`${url}.sha256sum`, TIMEOUT_MS.sum));
  const archive = sum && (await download(url, TIMEOUT_MS.archive));
  if (!archive) return false;
  if (sha256(archive) !== String(sum).split(' ')[0]) {
    say(`${url} does not have its published checksum, and is not used`);
    return false;
  }
  mkdirSync(root, { recursive: true });
  const staging = mkdtempSync(join(root, 'download-'));
  writeFileSync(join(staging, 'archive'), archive);
  outputOf('tar', '-xzf', join(staging, 'archive'), '-C', staging);
  const works = isRightVersion(join(staging, name, 'wasm-bindgen'));
  if (works) {
    say(`Downloaded wasm-bindgen ${VERSION} into ${root}`);
    rmSync(join(root, 'bin'), { recursive: true, force: true });
    renameSync(join(staging, name), join(root, 'bin'));
  }
  rmSync(staging, { recursive: true });
  return works;
}

const WHOLE_TOOL = join(CACHE, `wasm-bindgen-${VERSION}`);

function hasWholeTool(): boolean {
  putFirstOnPath(join(WHOLE_TOOL, 'bin'));
  return isRightVersion('wasm-bindgen');
}

/** The program that makes the bindings. Unless there is a release, that is `bindgen.rs`, which compiles sooner. */
export async function needBindgen(): Promise<string> {
  if (hasWholeTool()) return 'wasm-bindgen';
  const root = join(CACHE, `bindgen-${VERSION}-${sha256(readFileSync('scripts/bindgen.rs')).slice(0, 8)}`);
  const program = join(root, 'bin', `bindgen${EXECUTABLE_SUFFIX}`);
  if (existsSync(program)) return program;
  if (await downloadRelease(WHOLE_TOOL)) return 'wasm-bindgen';

  say(`Compiling the bindings' generator into ${root}, once`);
  cpSync('scripts/bindgen.rs', join(root, 'src/main.rs'));
  // This edition picks dependencies that the installed Rust can compile.
  const manifest = `[package]\nname = "bindgen"\nedition = "2024"\n[workspace]\n[profile.dev]\ndebug = false
[dependencies]\nwasm-bindgen-cli-support = "=${VERSION}"\n`;
  writeFileSync(join(root, 'Cargo.toml'), manifest);
  const target = join(root, 'target');
  await runAside('cargo', 'install', '--quiet', '--debug', '--path', root, '--root', root, '--target-dir', target);
  rmSync(target, { recursive: true });
  return program;
}

/** The tests in a browser need the whole tool, for its test runner. */
export async function needWasmPack(): Promise<void> {
  if (!hasWholeTool() && !(await downloadRelease(WHOLE_TOOL))) {
    needCargoProgram('wasm-bindgen', 'wasm-bindgen-cli', VERSION);
  }
  if (!findProgram('wasm-pack')) needCargoProgram('wasm-pack', 'wasm-pack', '0.14.0');
}
