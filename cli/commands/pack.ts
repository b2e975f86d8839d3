import { openAsBlob, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatLink } from '../../client/link.ts';
import { PACK_WARNING, packReport } from '../../client/packing.ts';
import { assertNotAnInput } from '../host/output.ts';
import { withPipesCopied } from '../host/pipes.ts';
import { JSON_FLAG, textFlag } from '../terminal/flags.ts';
import { printNote } from '../terminal/print.ts';
import { save } from '../terminal/save.ts';
import { command, load } from './command.ts';
import { readableFiles, SITE, startingView, VIEW_FLAGS } from './site.ts';

export const pack = command({
  name: 'pack',
  about: 'Write one HTML file that shows the files offline',
  flags: {
    output: { ...textFlag('FILE', 'where to write; - is standard output (default: report.html)'), short: 'o' },
    ...VIEW_FLAGS,
    ...JSON_FLAG,
  },
  async run(given, { output = 'report.html', json, ...view }) {
    const start = startingView(view);
    assertNotAnInput(output, given);
    const paths = await withPipesCopied(given);
    const files = await Promise.all(
      readableFiles(paths).map(async (file) => ({ ...file, bytes: await openAsBlob(file.path) })),
    );
    const template = readFileSync(join(SITE, 'report.html'), 'utf8');
    async function* report() {
      yield* packReport(template, files, formatLink(start));
      // A report that would open on an error is of no use to the one who gets it.
      await load(paths, start.settings);
    }
    await save(output, report(), json);
    printNote(`warning: ${PACK_WARNING}`);
  },
});
