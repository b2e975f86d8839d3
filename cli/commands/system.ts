// The commands about what the system did with threads, and what was logged.
import { formatDuration, formatTime } from '../../client/format.ts';
import type { LogLevel, LogRow, StateRow } from '../../pkg/tideroot.js';
import { allOf, choiceFlag, countFlag, RANGE_FLAGS, switchFlag, textFlag } from '../terminal/flags.ts';
import { type CliCommand, type ListColumn, listCommand, tableLines } from './command.ts';

const LEVELS = allOf<LogLevel>()('verbose', 'debug', 'info', 'warn', 'error', 'fatal');

const THREAD_FLAGS = {
  ...RANGE_FLAGS,
  tid: countFlag('only the thread with this id'),
  file: countFlag('only this file, from 0'),
};

const STATE_COLUMNS: ListColumn<StateRow>[] = [
  { title: 'Running', value: (row) => row.runningNs, format: formatDuration },
  { title: 'Runnable', value: (row) => row.runnableNs, format: formatDuration },
  { title: 'Sleeping', value: (row) => row.sleepingNs, format: formatDuration },
  { title: 'Blocked', value: (row) => row.blockedNs, format: formatDuration },
  { title: 'Tid', value: (row) => row.tid, format: String },
  { title: 'Thread', value: (row) => row.track },
  { title: 'Process', value: (row) => row.process },
];

const states = listCommand({
  name: 'states',
  about: 'How long each thread ran, waited for a processor, slept and was blocked',
  flags: {
    ...THREAD_FLAGS,
    track: textFlag('TEXT', 'only threads whose name holds this'),
    process: textFlag('TEXT', 'only processes whose name holds this'),
    sort: choiceFlag(['running', 'runnable', 'sleeping', 'blocked', 'tid', 'track', 'process'], 'default: running'),
    ascending: switchFlag('smallest first'),
  },
  ask: (trace, options) => trace.query('states', options),
  columns: STATE_COLUMNS,
  report({ total, rows }, { summary }) {
    if (total > 0) return tableLines(STATE_COLUMNS, rows);
    if (summary.timeline?.threadStates) return ['Nothing to list.'];
    return ["This recording has no thread states. Record the kernel's events sched_switch and sched_waking."];
  },
});

const LOG_COLUMNS: ListColumn<LogRow>[] = [
  { title: 'Time', value: (row) => row.timeNs, format: formatTime, moment: true },
  { title: 'Level', value: (row) => row.level },
  { title: 'Tid', value: (row) => row.tid, format: String },
  { title: 'Tag', value: (row) => row.tag },
  { title: 'Message', value: (row) => row.message },
];

const logs = listCommand({
  name: 'logs',
  about: 'List the lines of the log',
  flags: {
    ...THREAD_FLAGS,
    pid: countFlag('only the process with this id'),
    level: choiceFlag(LEVELS, 'only this level and those above it'),
    tag: textFlag('TEXT', 'only tags that hold this, in any case'),
    text: { ...textFlag('TEXT', 'only lines whose message or tag holds this, in any case'), short: 'e' },
  },
  ask: (trace, options) => trace.query('logs', options),
  columns: LOG_COLUMNS,
  fileOf: (row) => row.file,
});

export const SYSTEM_COMMANDS: CliCommand[] = [states, logs];
