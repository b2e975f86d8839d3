import type { Answer, Options } from '../../../../client/commands.ts';
import { formatBytes } from '../../../../client/format.ts';
import { openTrace, snapshot } from '../../../state/state.ts';
import type { MenuItem } from '../../../ui/menu.tsx';
import { saveFile } from '../../../ui/output.ts';
import { toast } from '../../../ui/toast.tsx';

type Subject = Pick<Options<'profileExport'>, 'samples' | 'slices'>;

const FORMATS = [
  { format: 'svg', title: 'Flame graph as SVG', ending: 'svg', type: 'image/svg+xml' },
  { format: 'pprof', title: 'pprof', note: 'for go tool pprof', ending: 'pb', type: 'application/octet-stream' },
  { format: 'folded', title: 'Folded stacks', note: 'a line for each stack', ending: 'folded', type: 'text/plain' },
] as const;

async function save(subject: Subject, { format, ending, type }: (typeof FORMATS)[number]): Promise<void> {
  const [trace, name] = [openTrace(), snapshot().inputs[0]?.name.split(/[./]/)[0] || 'profile'];
  const parts: Blob[] = [];
  let cursor: number | undefined;
  do {
    const piece: Answer<'profileExport'> = await trace.query('profileExport', { ...subject, format, cursor });
    parts.push(new Blob([piece.bytes as Uint8Array<ArrayBuffer>]));
    cursor = piece.next ?? undefined;
    if (cursor !== undefined) toast(`Saving: ${Math.floor(piece.done * 100)}%`);
  } while (cursor !== undefined);
  saveFile(`${name}-view.${ending}`, parts, type);
  toast(`Saved ${formatBytes(parts.reduce((sum, part) => sum + part.size, 0))}`);
}

/** Each saves the stacks as they are shown. */
export const exportItems = (subject: Subject): MenuItem[] =>
  FORMATS.map((format) => ({ ...format, run: () => save(subject, format) }));
