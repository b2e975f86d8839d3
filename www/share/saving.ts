// Writes what the Share dialog offers, from what is on screen.
import { unreadable } from '../../client/commands.ts';
import { type Ask, type FindingsOptions, findingsReport } from '../../client/findings-report.ts';
import { formatBytes } from '../../client/format.ts';
import { formatLink, type Link } from '../../client/link.ts';
import { placeWithoutValues } from '../../client/link-privacy.ts';
import { type Packable, packReport, wasSkipped } from '../../client/packing.ts';
import { newTrace } from '../state/opening.ts';
import { openTrace, snapshot } from '../state/state.ts';
import { saveFile } from '../ui/output.ts';
import { lacksValues, reportTemplate } from './report.ts';

export interface Saving {
  withValues: boolean;
  signal: AbortSignal;
  onProgress(text: string): void;
}

const baseName = () => snapshot().summary?.files[0]?.name.split(/[./]/)[0] || 'report';

/** A browser refuses to read a file that has changed since it was chosen, in words that do not say so. */
async function assertUnchanged(file: File): Promise<void> {
  try {
    await file.slice(0, 1).arrayBuffer();
  } catch {
    throw unreadable(`${file.name} has changed or gone since it was opened. Open it again`);
  }
}

async function recordings({ withValues, signal, onProgress }: Saving): Promise<Packable[]> {
  const { summary } = snapshot();
  const files = (await openTrace().inputBytes()).filter(({ name }) => !wasSkipped(name, summary));
  for (const file of files) await assertUnchanged(file);
  if (withValues || lacksValues())
    return files.map((file) => ({ name: file.name, bytes: file, modifiedMs: file.lastModified }));
  return newTrace().scrub(files, {
    signal,
    onProgress: (done) => onProgress(`Taking the values out: ${Math.floor(done * 100)}%`),
  });
}

export async function saveReport({ place, settings }: Link, keepsTyped: boolean, saving: Saving): Promise<void> {
  const { withValues, signal, onProgress } = saving;
  const name = `${baseName()}.html`;
  const [template, files] = [await reportTemplate(signal), await recordings(saving)];
  const fragment = formatLink({ settings, place: withValues ? place : placeWithoutValues(place, { keepsTyped }) });
  const parts: Blob[] = [];
  for await (const piece of packReport(template, files, { fragment, withValues })) {
    signal.throwIfAborted();
    parts.push(new Blob([piece]));
    onProgress(`Packing: ${formatBytes(parts.reduce((sum, part) => sum + part.size, 0))}`);
  }
  saveFile(name, parts, 'text/html');
}

export async function saveFindings(format: FindingsOptions['format'], { withValues, signal }: Saving): Promise<void> {
  const trace = openTrace();
  const ask = ((command: 'summary', options: object) => trace.query(command, options, { signal })) as unknown as Ask;
  const text = await findingsReport(ask, {
    format,
    withValues,
  });
  signal.throwIfAborted();
  const [extension, type] = format === 'html' ? ['html', 'text/html'] : ['md', 'text/markdown'];
  saveFile(`${baseName()}-findings.${extension}`, [text], type);
}
