import { check } from './check.ts';
import type { CliCommand } from './command.ts';
import { HEAP_COMMANDS } from './heap.ts';
import { mcp } from './mcp.ts';
import { open } from './open.ts';
import { pack } from './pack.ts';
import { PROFILE_COMMANDS } from './profile.ts';
import { scrub } from './scrub.ts';
import { SQL_COMMANDS } from './sql.ts';
import { summary } from './summary.ts';
import { SYSTEM_COMMANDS } from './system.ts';
import { TIME_COMMANDS } from './timeline.ts';
import { WHY_COMMANDS } from './why.ts';

/** In the order of the help. */
const OTHERS: CliCommand[] = [
  open,
  summary,
  ...WHY_COMMANDS,
  ...TIME_COMMANDS,
  ...SYSTEM_COMMANDS,
  ...PROFILE_COMMANDS,
  ...HEAP_COMMANDS,
  ...SQL_COMMANDS,
  pack,
  scrub,
  check,
];

export const COMMANDS = [...OTHERS, mcp(OTHERS)];
