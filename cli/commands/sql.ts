import type { CliCommand } from './command.ts';

export const SQL_COMMANDS: CliCommand[] = [];
