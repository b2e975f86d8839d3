// The thread that holds one recording. Ending it gives all its memory back, which wasm itself never does.
import { parentPort, workerData } from 'node:worker_threads';
import { type Command, type Failure, TiderootError } from '../../client/commands.ts';
import { type LoadSettings, openTrace } from '../api.ts';

export interface Opening {
  paths: string[];
  settings: LoadSettings;
}

/** Without a question, it cancels the one of that id. */
export interface Request {
  id: number;
  question?: { command: string; options: object };
}

export type Reply = { id: number; answer: unknown; failure?: undefined } | { id: number; failure: Failure };

const { paths, settings }: Opening = workerData;
const opening = openTrace(paths, settings);
// Each question reports it.
opening.catch(() => undefined);

const running = new Map<number, AbortController>();

parentPort?.on('message', async ({ id, question }: Request) => {
  if (!question) return running.get(id)?.abort();
  const control = new AbortController();
  running.set(id, control);
  const reply: Reply = await opening
    .then((trace) => trace.query(question.command as Command, question.options, { signal: control.signal }))
    .then(
      (answer) => ({ id, answer }),
      (thrown) => ({ id, failure: TiderootError.from(thrown).toJSON() }),
    );
  running.delete(id);
  parentPort?.postMessage(reply);
});
