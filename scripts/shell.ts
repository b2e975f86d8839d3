import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const EXECUTABLE_SUFFIX = process.platform === 'win32' ? '.exe' : '';

export function say(what: string): void {
  console.error(`» ${what}`);
}

export function fail(why: string): never {
  console.error(`✗ ${why}`);
  process.exit(1);
}

export function succeeds(command: string, ...args: string[]): boolean {
  return spawnSync(command, args, { stdio: ['ignore', 2, 2] }).status === 0;
}

export function run(command: string, ...args: string[]): void {
  if (!succeeds(command, ...args)) fail(`${[command, ...args].join(' ')} failed`);
}

/** Like `run`, while other things go on. It throws, so that they can end first. */
export async function runAside(command: string, ...args: string[]): Promise<void> {
  const [status] = await once(spawn(command, args, { stdio: ['ignore', 2, 2] }), 'exit');
  if (status !== 0) throw new Error(`${[command, ...args].join(' ')} failed`);
}

/** What a command prints, or nothing if it fails. */
export function outputOf(command: string, ...args: string[]): string {
  const { status, stdout } = spawnSync(command, args, { encoding: 'utf8' });
  return status === 0 ? stdout.trim() : '';
}

/** The first of these programs that is on the PATH. */
export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name + EXECUTABLE_SUFFIX))).find(existsSync);
}

export function putFirstOnPath(folder: string): void {
  process.env.PATH = folder + delimiter + process.env.PATH;
}
