import { summaryFacts } from '../../client/summary.ts';
import { aligned } from '../terminal/print.ts';
import { answerCommand } from './command.ts';

export const summary = answerCommand({
  name: 'summary',
  about: 'What the files hold',
  flags: {},
  ask: async (_trace, _options, answer) => answer,
  describe: (answer) => [
    ...answer.files.flatMap(({ name, format, facts }) => [
      `${name} (${format})`,
      ...aligned(facts).map((line) => `  ${line}`),
    ]),
    '',
    ...aligned(summaryFacts(answer)),
  ],
});
