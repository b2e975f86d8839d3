import { alignmentText, momentText, summaryFacts } from '../../client/summary.ts';
import type { FileRow } from '../../pkg/tideroot.js';
import { aligned } from '../terminal/print.ts';
import { answerCommand } from './command.ts';

function fileFacts(file: FileRow): [string, string][] {
  const began = file.startNs === null ? undefined : momentText(file, file.startNs, 'wall');
  return began ? [['First event', began], ...file.facts] : file.facts;
}

export const summary = answerCommand({
  name: 'summary',
  about: 'What the files hold',
  flags: {},
  ask: async (_trace, _options, answer) => answer,
  describe: (answer) => [
    ...answer.files.flatMap((file) => [
      `${file.name} (${file.format})`,
      ...aligned(fileFacts(file)).map((line) => `  ${line}`),
    ]),
    '',
    ...aligned(summaryFacts(answer)),
    ...[alignmentText(answer) ?? []].flat(),
  ],
});
