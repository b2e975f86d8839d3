import { openAsBlob, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { usageError } from '../../client/commands.ts';
import { type Ask, findingsReport } from '../../client/findings-report.ts';
import { plural } from '../../client/format.ts';
import { formatLink, type LinkPlace } from '../../client/link.ts';
import { placeWithoutValues, typedTexts } from '../../client/link-privacy.ts';
import { type Packable, packReport, VALUES_WARNING, wasSkipped } from '../../client/packing.ts';
import { LEFT_OUT, REMAINS } from '../../client/scrub.ts';
import type { Summary } from '../../pkg/tideroot.js';
import type { Trace } from '../api.ts';
import { assertNotAnInput } from '../host/output.ts';
import { withPipesCopied } from '../host/pipes.ts';
import { scrubFiles } from '../host/scrub.ts';
import { JSON_FLAG, switchFlag, textFlag, type Values } from '../terminal/flags.ts';
import { printNote, showProgress } from '../terminal/print.ts';
import { save } from '../terminal/save.ts';
import { command, load } from './command.ts';
import { readableFiles, SITE, startingView, VIEW_FLAGS } from './site.ts';

/** A report that would open on an error is of no use to the one who gets it. */
async function assertFits({ heap, base, object }: Values<typeof VIEW_FLAGS>, trace: Trace, { heaps }: Summary) {
  const missing = [heap, base].find((index) => index !== undefined && index >= heaps.length);
  if (missing !== undefined)
    throw usageError(`there is no heap ${missing}: the files hold ${plural(heaps.length, 'heap')}, from 0`);
  if (object !== undefined) await trace.query('object', { heap, object });
}

function asTheyAre(paths: string[], summary: Summary): Promise<Packable[]> {
  const files = readableFiles(paths).filter(({ name }) => !wasSkipped(name, summary));
  return Promise.all(files.map(async (file) => ({ ...file, bytes: await openAsBlob(file.path) })));
}

/** A search that is given by its own flag was asked for. */
function viewWithoutValues(place: LinkPlace, hasOwnSearch: boolean): LinkPlace {
  const linked = hasOwnSearch ? { ...place, search: undefined } : place;
  if (typedTexts(linked).length > 0) printNote("The link's searches, filters and SQL are left out too.");
  return { ...placeWithoutValues(linked), ...(hasOwnSearch && { search: place.search }) };
}

export const pack = command({
  name: 'pack',
  about: "Write one HTML file that shows the files offline, without the program's values",
  flags: {
    output: { ...textFlag('FILE', 'where to write; - is standard output (default: report.html)'), short: 'o' },
    withValues: switchFlag('keep strings, map keys, environment variables and the like, which may be secrets'),
    findingsOnly: switchFlag('write only the findings, with no recording; as Markdown if FILE ends in .md'),
    ...VIEW_FLAGS,
    ...JSON_FLAG,
  },
  async run(given, { output = 'report.html', withValues = false, findingsOnly, json, ...view }) {
    const { place, settings } = startingView(view);
    assertNotAnInput(output, given);
    const paths = await withPipesCopied(given);
    const [trace, summary] = await load(paths, settings);
    if (findingsOnly) {
      const format = /\.(md|markdown)$/i.test(output) ? 'markdown' : 'html';
      const text = await findingsReport(trace.query as unknown as Ask, { format, withValues });
      return save(output, Readable.from([text]), json);
    }
    await assertFits({ ...view, heap: view.heap ?? (view.object ? place.heap : undefined) }, trace, summary);
    trace.close();
    const files = withValues
      ? await asTheyAre(paths, summary)
      : await scrubFiles(paths, { onProgress: showProgress }).finally(showProgress);
    const fragment = formatLink({ settings, place: withValues ? place : viewWithoutValues(place, !!view.search) });
    const template = readFileSync(join(SITE, 'report.html'), 'utf8');
    await save(output, packReport(template, files, { fragment, withValues }), json);
    if (withValues) return printNote(`warning: ${VALUES_WARNING}`);
    printNote(`Left out, unless you add --with-values: ${LEFT_OUT.join('; ')}.`);
    printNote(`Still in it: ${REMAINS.join('; ')}.`);
  },
});
