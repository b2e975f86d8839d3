import { openAsBlob, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { formatLink } from '../../client/link.ts';
import { PACK_WARNING, packReport } from '../../client/packing.ts';
import { assertNotAnInput } from '../host/output.ts';
import { JSON_FLAG, textFlag } from '../terminal/flags.ts';
import { printNote } from '../terminal/print.ts';
import { command, load, save } from './command.ts';
import { assertReadable, SITE, startingView, VIEW_FLAGS } from './site.ts';

export const pack = command({
  name: 'pack',
  about: 'Write one HTML file that shows the files offline',
  flags: {
    output: { ...textFlag('FILE', 'where to write (default: report.html)'), short: 'o' },
    ...VIEW_FLAGS,
    ...JSON_FLAG,
  },
  async run(paths, { output = 'report.html', json, ...view }) {
    assertReadable(paths);
    assertNotAnInput(output, paths);
    const fragment = formatLink(startingView(view));
    const files = await Promise.all(
      paths.map(async (path) => ({ name: basename(path), bytes: await openAsBlob(path) })),
    );
    async function* report() {
      yield* packReport(readFileSync(join(SITE, 'report.html'), 'utf8'), files, fragment);
      // A report that would open on an error is of no use to the one who gets it.
      await load(paths, {});
    }
    await save(output, report(), json);
    printNote(`warning: ${PACK_WARNING}`);
  },
});
