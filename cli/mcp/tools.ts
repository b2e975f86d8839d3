// The commands as tools. Their options are those of the core's questions, whose schemas the build writes.
import { readFileSync } from 'node:fs';
import type { CliCommand } from '../commands/command.ts';
import type { Flag } from '../terminal/flags.ts';
import { DEFAULT_ROWS } from './answers.ts';
import type { Schema } from './schema.ts';

export interface Tool {
  name: string;
  description: string;
  schema: Schema;
  question: string;
  /** Options that the tool's name stands for. */
  fixed: object;
}

/** Commands that ask a question of another name. */
const QUESTIONS: Record<string, [question: string, fixed: object]> = {
  callers: ['calls', { relation: 'callers' }],
  callees: ['calls', { relation: 'callees' }],
  labels: ['sampleLabels', {}],
};

/** It writes a file, and no tool does. */
const NO_TOOL = 'export';

/** What an agent needs to write SQL. */
const TABLES = { name: 'tables', about: 'The tables and columns that `sql` can read', flags: {} };

/** Whoever starts the server decides on values; `files` are the later runs; the rest serve the page's own views. */
const HIDDEN = ['withValues', 'after', 'tracks', 'atSlice', 'counted'];

const PATHS = { type: 'array', items: { type: 'string' }, minItems: 1 };

/** Where the flag's help would mislead. */
const DESCRIPTIONS: Record<string, string> = {
  fromNs: "Start of the range, in nanoseconds from the trace's start",
  toNs: 'End of the range',
  limit: `Rows to give (default: ${DEFAULT_ROWS})`,
  offset: 'Rows to skip: the nextOffset of the page before',
};

function describe(option: string, { description }: Schema, flag?: Flag): string | undefined {
  // A budget is written as on the command line.
  if (flag?.multiple && option.startsWith('max')) return `${flag.help}: ${flag.expects}`;
  return description ?? DESCRIPTIONS[option] ?? flag?.help;
}

export function toolsOf(commands: CliCommand[], hasDefaultFiles: boolean): Tool[] {
  const schemas: Record<string, Schema> = JSON.parse(
    readFileSync(new URL('tool-schemas.json', import.meta.url), 'utf8'),
  );
  const described: Pick<CliCommand, 'name' | 'about' | 'flags'>[] = [...commands, TABLES];
  return described.flatMap(({ name, about, flags }) => {
    const [question, fixed] = QUESTIONS[name] ?? [name, {}];
    if (!schemas[question] || name === NO_TOOL) return [];
    const { properties = {}, required = [] } = schemas[question];
    const isOffered = (option: string) => !HIDDEN.includes(option) && !(option in fixed);
    const options = Object.entries(properties).map(([option, schema]): [string, Schema] => {
      if (option === 'before') return [option, { ...PATHS, description: 'Earlier runs, or folders of them' }];
      return [option, { ...schema, description: describe(option, schema, flags[option]) }];
    });
    const files = `Paths of recordings or folders, read as one trace${hasDefaultFiles ? " (default: the server's own)" : ''}`;
    const schema: Schema = {
      type: 'object',
      properties: {
        files: { ...PATHS, description: files },
        ...Object.fromEntries(options.filter(([option]) => isOffered(option))),
      },
      required: [...(hasDefaultFiles ? [] : ['files']), ...required.filter(isOffered)],
      additionalProperties: false,
    };
    return [{ name, description: about, schema, question, fixed }];
  });
}
