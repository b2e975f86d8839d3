// Flags, each keyed by the option that it sets: `fromNs` is written `--from`.
import { parseBytes, parseDuration } from '../../client/format.ts';
import type { Align, TimeUnit } from '../../pkg/tideroot.js';

export interface Flag<T = unknown> {
  help: string;
  /** Unless given, the option's name in kebab case. */
  name?: string;
  short?: string;
  /** How help shows its value; a switch has none. */
  value?: string;
  /** May be given several times; the option is then a list. */
  multiple?: boolean;
  /** Undefined for text that is not valid. */
  parse(text: string): T | undefined;
  /** What valid text looks like. */
  expects?: string;
}

export type Flags = Record<string, Flag>;
export type Values<F extends Flags> = {
  [K in keyof F]?: F[K] extends Flag<infer T> ? (F[K] extends { multiple: true } ? T[] : T) : never;
};

export const flagName = (option: string, flag: Flag) =>
  flag.name ?? option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);

export const parseCount = (text: string) => (/^\d+$/.test(text) ? Math.min(Number(text), 2 ** 32 - 1) : undefined);

export const switchFlag = (help: string): Flag<boolean> => ({ help, parse: () => true });
export const textFlag = (value: string, help: string): Flag<string> => ({ help, value, parse: (text) => text });
export const countFlag = (help: string): Flag<number> => ({
  help,
  value: 'N',
  parse: parseCount,
  expects: 'a whole number',
});

export const timeFlag = (name: string, help: string): Flag<number> => ({
  help,
  name,
  value: 'TIME',
  parse: parseDuration,
  expects: 'nanoseconds, or a time such as 1.5ms or 2s',
});

export const choiceFlag = <const T extends string>(choices: readonly T[], help: string): Flag<T> => ({
  help,
  value: choices.join('|'),
  parse: (text) => choices.find((choice) => choice === text),
  expects: `one of ${choices.join(', ')}`,
});

/** Lists the values of one of the core's types. It does not compile if one is missing. */
export const allOf =
  <T extends string>() =>
  <const All extends T[]>(...all: All & ([T] extends [All[number]] ? unknown : never)): readonly T[] =>
    all;

export const repeated = <T>(flag: Flag<T>) => ({ ...flag, multiple: true as const });

export const RANGE_FLAGS = {
  fromNs: timeFlag('from', "start of the range, from the trace's start: 1500 (ns), 1.5ms, 2s"),
  toNs: timeFlag('to', 'end of the range'),
};

export const HEAP_FLAG = { heap: countFlag('the heap, from 0 (default: the last)') };
export const BASE_FLAG = { base: countFlag('the heap to compare with (default: the first)') };

export const PAGING_FLAGS = {
  limit: countFlag('rows to print (default: 50)'),
  offset: countFlag('rows to skip'),
};

export const JSON_FLAG = { json: switchFlag('print one JSON document') };

export const LOAD_FLAGS = {
  memoryBytes: {
    name: 'memory-limit',
    value: 'SIZE',
    help: 'the memory budget: 512MiB, 2GiB (default and most: 3.5GiB)',
    parse: parseBytes,
    expects: 'bytes, or a size such as 512MiB',
  },
  resumeAt: textFlag('N', 'read on from where an earlier run stopped at its memory budget'),
  timeUnit: choiceFlag(allOf<TimeUnit>()('ns', 'us', 'ms', 's'), 'what the times in Chrome JSON count (default: us)'),
  align: choiceFlag(
    allOf<Align>()('auto', 'clock', 'start', 'overlap'),
    'which files keep their distance in time: those that ran together (default), all, none, or those that overlap',
  ),
};

/** Parts a command's options into those for loading and the rest. */
export function loadOptions<O extends Values<typeof LOAD_FLAGS>>({
  memoryBytes,
  resumeAt,
  timeUnit,
  align,
  ...rest
}: O) {
  return [{ memoryBytes, resumeAt, timeUnit, align }, rest] as const;
}

export const TIMES_FLAG = {
  times: choiceFlag(
    ['relative', 'absolute', 'wall'],
    "count from the trace's start (default), in seconds on the file's own clock, or as dates in UTC",
  ),
};
