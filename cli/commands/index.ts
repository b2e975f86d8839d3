import type { CliCommand } from '../command.ts';
import { check } from './check.ts';
import { open } from './open.ts';
import { pack } from './pack.ts';
import { summary } from './summary.ts';

/** In the order of the help. */
export const COMMANDS: CliCommand[] = [
  open,
  summary,
  // Time

  // Heaps

  // Sharing
  pack,
  check,
];
