import { usageError } from '../../client/commands.ts';
import { countFlag, LOAD_FLAGS, loadOptions, switchFlag } from '../terminal/flags.ts';
import { type CliCommand, command } from './command.ts';

/** Two sets of dumps, a trace and a profile. */
const DEFAULT_OPEN = 4;

/** Offers those of the `commands` that ask a question. */
export const mcp = (commands: CliCommand[]) =>
  command({
    name: 'mcp',
    about: 'Serve the commands to an agent over MCP, keeping recordings open; any FILEs are the default ones',
    flags: {
      withValues: switchFlag("let answers hold the program's data: strings, numbers, map keys, the environment"),
      maxOpen: countFlag(`recordings to keep open (default: ${DEFAULT_OPEN})`),
      ...LOAD_FLAGS,
    },
    async run(paths, given) {
      const [settings, { withValues = false, maxOpen = DEFAULT_OPEN }] = loadOptions(given);
      if (maxOpen === 0) throw usageError('--max-open takes 1 or more');
      const { serve } = await import('../mcp/server.ts');
      serve({ commands, paths, settings, withValues, mostOpen: maxOpen });
    },
  });
