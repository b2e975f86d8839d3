// Reads what `packing.ts` appended to a report: to this page, or to one that was dropped on it.
import { CORE_TAG, templateOf, VIEW_TAG } from '../../client/packing.ts';

/** Within which a report of any release has its title. */
const HEAD_BYTES = 2048;

export interface Report {
  files: File[];
  fragment: string;
}

export const isReport = () => document.getElementById('core') !== null;

/** Whether this page is a report whose recordings were scrubbed. */
export const lacksValues = () => document.getElementById('view')?.dataset.values === 'no';

export async function fetchBlob(url: string, signal?: AbortSignal): Promise<Blob> {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${response.url}`);
  return response.blob();
}

function assertWhole(report: Document): void {
  if (!report.getElementById('end')) throw new Error('this report is cut short. Copy or download it again');
}

const decode = (script: Element | null) =>
  fetchBlob(`data:;base64,${script?.textContent}`).catch(() => {
    throw new Error('this report is damaged. Copy or download it again');
  });

export async function reportCore(): Promise<ArrayBuffer> {
  document.getElementById('unopened')?.remove();
  assertWhole(document);
  const packed = await decode(document.getElementById('core'));
  return new Response(packed.stream().pipeThrough(new DecompressionStream('gzip'))).arrayBuffer();
}

/** What a report begins with. A report has all its parts, so it can save another with no server. */
export async function reportTemplate(signal: AbortSignal): Promise<string> {
  if (!isReport()) {
    const template = await (await fetchBlob('report.html', signal)).text();
    if (!template.includes(CORE_TAG))
      throw new Error('the server sent another page for report.html. Sign in or reload');
    return template;
  }
  const part = (name: string) => document.querySelector(`[data-viewer=${name}]`);
  return templateOf({
    policy: part('policy')?.getAttribute('content') ?? '',
    icon: part('icon')?.getAttribute('href') ?? '',
    style: part('style')?.textContent ?? '',
    script: part('script')?.textContent ?? '',
    core: document.getElementById('core')?.textContent ?? '',
  });
}

export async function readReport(report = document): Promise<Report> {
  assertWhole(report);
  const packed: { name: string; lastModified: number; parts: Blob[] }[] = [];
  for (const script of report.querySelectorAll<HTMLElement>('script[data-name], script[data-part]')) {
    const { name, modified } = script.dataset;
    if (name === undefined) packed.at(-1)?.parts.push(await decode(script));
    else packed.push({ name: decodeURIComponent(name), lastModified: Number(modified), parts: [] });
    script.remove();
  }
  const files = packed.map(({ name, lastModified, parts }) => new File(parts, name, { lastModified }));
  return { files, fragment: decodeURIComponent(report.getElementById('view')?.dataset.fragment ?? '') };
}

/** Takes only the recordings and the view; the viewer in the file is never run. Undefined for any other page. */
export async function readDroppedReport(file: File): Promise<Report | undefined> {
  if (!(await file.slice(0, HEAD_BYTES).text()).includes('<title>Tideroot</title>')) return undefined;
  const text = await file.text();
  const start = text.lastIndexOf(`\n${VIEW_TAG}`);
  return readReport(new DOMParser().parseFromString(start < 0 ? '' : text.slice(start), 'text/html'));
}
