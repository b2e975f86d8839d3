import { mkdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { unreadable, usageError } from '../../client/commands.ts';
import { formatBytes } from '../../client/format.ts';
import { LEFT_OUT, REMAINS } from '../../client/scrub.ts';
import { reasonOf } from '../host/files.ts';
import { assertNotAnInput, writeOutput } from '../host/output.ts';
import { type CleanCopy, cleanCopies } from '../host/scrub.ts';
import { JSON_FLAG, textFlag } from '../terminal/flags.ts';
import { printJson, printLines, printNote, showProgress } from '../terminal/print.ts';
import { command } from './command.ts';

/** A name from an archive must not choose a folder. Only gzip is written. */
const plainName = ({ name }: CleanCopy) => name.replace(/^.*[/\\]|\.zstd?$/gs, '').replace(/^\.*$/, 'recording');

function placesOf(copies: CleanCopy[], output: string | undefined): string[] {
  const names = copies.map(plainName);
  if (names.length === 1) return [output ?? `scrubbed-${names[0]}`];
  if (output === '-') throw usageError(`there are ${names.length} recordings; name a folder for them with -o`);
  const folder = output ?? 'scrubbed';
  try {
    mkdirSync(folder, { recursive: true });
  } catch (thrown) {
    throw unreadable(`${folder}: ${reasonOf(thrown)}`);
  }
  const areDistinct = new Set(names).size === names.length;
  return names.map((name, index) => join(folder, areDistinct ? name : `${index}-${name}`));
}

export const scrub = command({
  name: 'scrub',
  about: "Write the recordings again without the program's data, for a bug report",
  flags: {
    output: {
      ...textFlag('PATH', 'the file, or for several recordings the folder (default: scrubbed-NAME, or scrubbed)'),
      short: 'o',
    },
    ...JSON_FLAG,
  },
  async run(paths, { output, json }) {
    if (paths.length === 0) throw usageError('no file was given');
    const [copies, { warnings, passedOver }] = await cleanCopies(paths, { onProgress: showProgress }).finally(
      showProgress,
    );
    for (const { file, message } of warnings) if (file === null) printNote(`warning: ${message}`);
    if (passedOver.length > 0) printNote(`Not recordings, and not copied: ${passedOver.join(', ')}`);
    const places = placesOf(copies, output);
    for (const place of places) assertNotAnInput(place, paths);
    const written = [];
    for (const [index, { modifiedMs, read }] of copies.entries()) {
      const file = places[index] as string;
      const { bytes, to } = await writeOutput(file, read({ gzip: file.endsWith('.gz') }));
      // It can decide which of two recordings is the older.
      if (to === 'file' && modifiedMs) utimesSync(file, new Date(), new Date(modifiedMs));
      if (to !== 'standard output') written.push({ file, bytes });
    }
    if (json && written.length > 0) printJson({ files: written });
    else printLines(written.map(({ file, bytes }) => `Wrote ${file} (${formatBytes(bytes)})`));
    printNote(`Left out: ${LEFT_OUT.join('; ')}.`);
    printNote(`Still in it: ${REMAINS.join('; ')}.`);
  },
});
