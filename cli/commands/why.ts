import type { CliCommand } from './command.ts';

export const WHY_COMMANDS: CliCommand[] = [];
