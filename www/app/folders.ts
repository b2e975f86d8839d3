// The files of a folder that was dropped or chosen. Each is named by its path from the folder's own name on.

const byName = new Intl.Collator('en', { numeric: true }).compare;

const isHidden = (path: string) => path.includes('/.');

const named = (file: File, path: string) => new File([file], path, { lastModified: file.lastModified });

async function filesBelow(entry: FileSystemEntry): Promise<File[]> {
  const path = entry.fullPath.replace(/^\//, '');
  if (isHidden(path)) return [];
  if (entry.isFile) return [named(await new Promise((...ends) => (entry as FileSystemFileEntry).file(...ends)), path)];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[][] = [];
  for (;;) {
    // They come a hundred or so at a time.
    const entries = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (entries.length === 0) return inOrder(files.flat());
    for (const below of entries) files.push(await filesBelow(below));
  }
}

const inOrder = (files: File[]) => files.sort((a, b) => byName(a.name, b.name));

/** Call it while the event lasts. */
export async function droppedFiles({ items }: DataTransfer): Promise<File[]> {
  const dropped = [...items].map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesBelow(entry) : (item.getAsFile() ?? []);
  });
  return (await Promise.all(dropped)).flat();
}

export function chooseFolder(onChosen: (files: File[]) => void): void {
  const input = Object.assign(document.createElement('input'), { type: 'file', webkitdirectory: true });
  input.onchange = () => {
    const files = [...(input.files ?? [])].map((file) => named(file, file.webkitRelativePath));
    onChosen(inOrder(files.filter(({ name }) => !isHidden(name))));
  };
  input.click();
}
