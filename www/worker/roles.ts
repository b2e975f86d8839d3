// What a file is for, by its content.
import type { Summary } from '../../pkg/tideroot.js';

/** `names`: it only gives names to a recording, as a source map does. `none`: the core does not know it. */
export type Role = 'recording' | 'names' | 'none';

/** Holds what any format is recognised by, and most small archives whole. */
export const TELLING_BYTES = 1 << 20;

const NAMING_FORMATS = ['source-map', 'script', 'r8-mapping', 'samply-symbols'];

export const isNamingFormat = (format: string | null) => NAMING_FORMATS.includes(format ?? '');

/** Nothing at its start tells a script, so the core too goes by its name. */
export const isScript = (name: string) => /\.[cm]?js(\.(gz|zst))?$/.test(name);

/** Whether the summary's file of this index only gives names. */
export const isNaming = ({ files, filesByAge }: Summary, file: number) =>
  isNamingFormat(files[file]?.format ?? null) || !filesByAge.includes(file);
