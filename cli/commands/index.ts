import { check } from './check.ts';
import type { CliCommand } from './command.ts';
import { HEAP_COMMANDS } from './heap.ts';
import { open } from './open.ts';
import { pack } from './pack.ts';
import { PROFILE_COMMANDS } from './profile.ts';
import { summary } from './summary.ts';
import { TIME_COMMANDS } from './timeline.ts';

/** In the order of the help. */
export const COMMANDS: CliCommand[] = [
  open,
  summary,
  ...TIME_COMMANDS,
  ...PROFILE_COMMANDS,
  ...HEAP_COMMANDS,
  pack,
  check,
];
