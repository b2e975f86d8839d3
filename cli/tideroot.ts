#!/usr/bin/env node
import { existsSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { messageOf, TiderootError, usageError } from '../client/commands.ts';
import { blocks, codeBlock } from '../client/markdown.ts';
import { version } from '../package.json';
import type { CliCommand } from './commands/command.ts';
import { COMMANDS } from './commands/index.ts';
import { open } from './commands/open.ts';
import { flagName } from './terminal/flags.ts';
import { aligned, printJson, printLines, printNote, watchStandardStreams } from './terminal/print.ts';

const indented = (rows: string[][]) => aligned(rows).map((line) => `  ${line}`);

const OVERVIEW = [
  'Usage: tideroot [COMMAND] FILE... [flags]',
  '',
  ...indented(COMMANDS.map(({ name, about }) => [name, about])),
  '',
  "`tideroot COMMAND --help` lists a command's flags. A FILE of - is standard input.",
  'Exit status: 0 done, 1 a check failed, 2 wrong usage or unreadable input.',
];

function help({ name, about, flags }: CliCommand): string[] {
  const rows = Object.entries(flags).map(([option, flag]) => [
    `${flag.short ? `-${flag.short}, ` : ''}--${flagName(option, flag)} ${flag.value ?? ''}`,
    flag.help,
  ]);
  return [`Usage: tideroot ${name} FILE... [flags]`, about, '', ...indented(rows)];
}

function parse(command: CliCommand, args: string[]): [string[], Record<string, unknown>] {
  const flags = Object.entries(command.flags).map(([option, flag]) => ({ option, flag, name: flagName(option, flag) }));
  const shapes = flags.map(({ name, flag }) => [
    name,
    { type: flag.value ? 'string' : 'boolean', multiple: true, ...(flag.short && { short: flag.short }) },
  ]);
  let parsed: { values: Record<string, unknown>; positionals: string[] };
  try {
    parsed = parseArgs({ args, options: Object.fromEntries(shapes), allowPositionals: true });
  } catch (thrown) {
    throw usageError(`${messageOf(thrown).split(/\.\s/)[0]}; see tideroot ${command.name} --help`);
  }
  const options = flags.flatMap(({ option, flag, name }) => {
    const values = ((parsed.values[name] ?? []) as unknown[]).map((text) => {
      const value = flag.parse(String(text));
      if (value === undefined) throw usageError(`--${name} takes ${flag.expects}, not "${text}"`);
      return value;
    });
    return values.length > 0 ? [[option, flag.multiple ? values : values.at(-1)]] : [];
  });
  return [parsed.positionals, Object.fromEntries(options)];
}

async function main(args: string[]): Promise<void> {
  const [first = '', second] = args;
  const find = (name?: string) => COMMANDS.find((command) => command.name === name);
  const command = find(first === 'help' ? second : first);
  if (first === 'help' || args.includes('--help') || args.includes('-h')) {
    return printLines(command ? help(command) : OVERVIEW);
  }
  if (first === '--version') return printLines([version]);
  if (command) return command.run(...parse(command, args.slice(1)));
  if (/^[a-z]+$/.test(first) && !existsSync(first)) {
    throw usageError(`"${first}" is neither a command nor a file; see tideroot --help`);
  }
  return open.run(...parse(open, args));
}

watchStandardStreams();
const args = process.argv.slice(2);
await main(args).catch((thrown) => {
  const error = TiderootError.from(thrown);
  if (args.includes('--json')) printJson({ error });
  else printNote(`tideroot: ${error.message}`);
  if (args.includes('--markdown') && !args.includes('--json'))
    printLines(blocks('### Tideroot could not tell', codeBlock([error.message])));
  process.exitCode = 2;
});
