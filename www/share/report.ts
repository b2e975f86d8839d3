// Reads what `packing.ts` appended to this page, if it is a packed report.

export interface Report {
  files: File[];
  fragment: string;
}

export const isReport = () => document.getElementById('core') !== null;

export async function fetchBlob(url: string): Promise<Blob> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${response.url}`);
  return response.blob();
}

const decode = (script: Element | null) => fetchBlob(`data:;base64,${script?.textContent}`);

export async function reportCore(): Promise<ArrayBuffer> {
  const packed = await decode(document.getElementById('core'));
  return new Response(packed.stream().pipeThrough(new DecompressionStream('gzip'))).arrayBuffer();
}

export async function readReport(): Promise<Report | undefined> {
  const view = document.getElementById('view');
  if (!view) return undefined;
  if (!document.getElementById('end')) throw new Error('this report is cut short. Copy or download it again');
  const packed: { name: string; lastModified: number; parts: Blob[] }[] = [];
  for (const script of document.querySelectorAll<HTMLElement>('script[data-name], script[data-part]')) {
    if (script.dataset.name === undefined) packed.at(-1)?.parts.push(await decode(script));
    else
      packed.push({
        name: decodeURIComponent(script.dataset.name),
        lastModified: Number(script.dataset.modified),
        parts: [],
      });
    script.remove();
  }
  const files = packed.map(({ name, lastModified, parts }) => new File(parts, name, { lastModified }));
  return { files, fragment: decodeURIComponent(view.dataset.fragment ?? '') };
}
