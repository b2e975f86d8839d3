import type { CliCommand } from './command.ts';

export const MCP_COMMANDS: CliCommand[] = [];
