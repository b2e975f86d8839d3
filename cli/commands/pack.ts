import { createWriteStream, openAsBlob, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { TiderootError, unreadable } from '../../www/core/commands.ts';
import { formatBytes } from '../../www/core/format.ts';
import { formatLink } from '../../www/share/link.ts';
import { PACK_WARNING, packReport } from '../../www/share/packing.ts';
import { command, load } from '../command.ts';
import { reasonOf } from '../files.ts';
import { JSON_FLAG, textFlag, usageError } from '../flags.ts';
import { printJson, printLines, printNote } from '../terminal.ts';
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
    if (paths.some((path) => resolve(path) === resolve(output))) throw usageError(`${output} is one of the inputs`);
    const fragment = formatLink(startingView(view));
    const files = await Promise.all(
      paths.map(async (path) => ({ name: basename(path), bytes: await openAsBlob(path) })),
    );
    const unfinished = `${output}.${process.pid}.tmp`;
    try {
      await pipeline(
        packReport(readFileSync(join(SITE, 'report.html'), 'utf8'), files, fragment),
        createWriteStream(unfinished),
      );
      // A report that would open on an error is of no use to the one who gets it.
      await load(paths, {});
      renameSync(unfinished, output);
    } catch (thrown) {
      rmSync(unfinished, { force: true });
      throw thrown instanceof TiderootError ? thrown : unreadable(`${output}: ${reasonOf(thrown)}`);
    }
    const bytes = statSync(output).size;
    printNote(`warning: ${PACK_WARNING}`);
    if (json) printJson({ file: output, bytes });
    else printLines([`Wrote ${output} (${formatBytes(bytes)})`]);
  },
});
