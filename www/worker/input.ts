export type Input = File | { name: string; url: string; lastModified?: number };

/** A local file for a worker that can read no blob. */
export interface HeldFile {
  name: string;
  buffer: ArrayBuffer;
  lastModified: number;
}

export const NOT_READABLE = 'the browser cannot read it: it is a folder, or has changed or moved since it was chosen';

interface Named {
  name: string;
  url?: string;
}

/** A file of a folder is named by its path, which a link and a report keep. An address may have any title. */
export const isInFolder = ({ name, url }: Named) =>
  name.includes('/') && (!url || url.endsWith(encodeURIComponent(name)));

/** A folder stands for its files. */
export function titleOf(inputs: Named[]): string {
  const names = inputs.map((input) => (isInFolder(input) ? input.name.replace(/\/.*/s, '/') : input.name));
  return names.filter((name, index) => !name.endsWith('/') || name !== names[index - 1]).join(', ');
}
