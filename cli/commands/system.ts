import type { CliCommand } from './command.ts';

export const SYSTEM_COMMANDS: CliCommand[] = [];
