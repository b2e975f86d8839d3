// Whether local files are those that a link was made for.
import { formatBytes } from '../../client/format.ts';
import type { Link, LinkedFile } from '../../client/link.ts';

/** A sum is of this many pieces, spread evenly, so a file of any size takes milliseconds. Links store the result. */
const [PIECES, PIECE_BYTES] = [32, 1 << 16];

const sums = new WeakMap<File, string>();

/** FNV-1a. It tells two runs apart, and is no proof against a forger. */
async function sumOf(file: File): Promise<string> {
  const step = Math.max(PIECE_BYTES, (file.size - PIECE_BYTES) / (PIECES - 1));
  const starts = Array.from({ length: PIECES }, (_, piece) => Math.round(piece * step)).filter((at) => at < file.size);
  let hash = 0x811c9dc5;
  for (const piece of await Promise.all(starts.map((at) => file.slice(at, at + PIECE_BYTES).arrayBuffer()))) {
    for (const byte of new Uint8Array(piece)) hash = Math.imul(hash ^ byte, 0x01000193);
  }
  return (hash >>> 0).toString(36);
}

/** As a link names them. One that can no longer be read has no sum. */
export async function described(files: File[]): Promise<LinkedFile[]> {
  for (const file of files) if (!sums.has(file)) sums.set(file, await sumOf(file).catch(() => ''));
  return files.map((file) => ({ name: file.name, size: file.size, sum: sums.get(file) || undefined }));
}

/** Content counts once the file has been `described`. */
const isSame = (file: File, { size, sum }: LinkedFile) =>
  file.size === size && (!sum || (sums.get(file) || sum) === sum);

/** The files in the link's order, if all that it names are among them. A copy may have another name. */
export function matching(link: Link, files: File[], mayBeRenamed: boolean): File[] | undefined {
  const left = new Set(files);
  const take = (test: (file: File) => boolean) => [...left].find((file) => test(file) && left.delete(file));
  const named = link.files.map((linked) => take((file) => file.name === linked.name && isSame(file, linked)));
  const found = link.files.flatMap(
    (linked, at) => named[at] ?? take((file) => mayBeRenamed && isSame(file, linked)) ?? [],
  );
  return found.length === link.files.length ? found : undefined;
}

/** Says why `matching` found none. */
export function differenceOf(link: Link, files: File[]): string {
  const missing = link.files.find((linked) => !files.some((file) => isSame(file, linked)));
  if (!missing) return `The link was made for ${link.files.length} files.`;
  const namesake = files.find(({ name }) => name === missing.name);
  if (!namesake) return `The link was made for ${missing.name}, which is not open.`;
  const [has, had] = [formatBytes(namesake.size), formatBytes(missing.size)];
  const how = has === had ? 'its content differs' : `it has ${has}, not ${had}`;
  return `This is not the ${missing.name} that the link was made for: ${how}.`;
}

/** The link's dates, since they may decide the files' order by age. */
export const datedAsIn = ({ modifiedMs }: Link, files: File[]) =>
  files.map((file, index) => new File([file], file.name, { lastModified: modifiedMs[index] ?? file.lastModified }));
