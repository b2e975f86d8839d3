// A recording at a URL, pulled only as fast as the core reads it.
import { unreadable } from '../../client/commands.ts';
import type { Source } from '../../client/engine.ts';
import { formatBytes } from '../../client/format.ts';
import type { WantedBytes } from '../../pkg/tideroot.js';
import { BlobSpool } from './blob-spool.ts';

export class Download implements Source {
  readonly name: string;
  readonly #url: URL;
  readonly #arrived = new BlobSpool();
  #body: ReadableStreamDefaultReader<Uint8Array> | undefined;
  #announcedBytes = 0;
  #state: 'waiting' | 'running' | 'ended' | 'broken' = 'waiting';

  constructor(name: string, url: string) {
    this.name = name;
    this.#url = new URL(url);
  }

  /** With a content encoding, more arrives than was announced. */
  get sized(): boolean {
    return this.#state === 'ended' || this.#announcedBytes >= Math.max(1, this.#arrived.size());
  }

  size(): number {
    return Math.max(this.#arrived.size(), this.#state === 'ended' ? 0 : this.#announcedBytes);
  }

  async prepare({ from, to, revisits }: WantedBytes): Promise<void> {
    if (this.#state === 'waiting') await this.#request();
    if (!revisits) this.#arrived.discardBefore(from);
    while (this.#state === 'running' && this.#arrived.size() < to) {
      const chunk = await this.#body?.read().catch(() => 'broken' as const);
      if (chunk === 'broken') this.#state = chunk;
      else if (chunk?.value) this.#arrived.append(chunk.value);
      else this.#state = 'ended';
    }
  }

  async #request(): Promise<void> {
    const url = this.#url;
    const response = await fetch(url, { referrerPolicy: 'no-referrer' }).catch(() => {
      throw unreadable(`${this.name} could not be downloaded from ${url.host}. ${unreachableAdvice(url)}`);
    });
    if (!response.ok) {
      const status = `${response.status} ${response.statusText}`.trim();
      throw unreadable(`${url.host} answered "${status}" for ${this.name}. ${statusAdvice(response.status)}`);
    }
    this.#announcedBytes = Number(response.headers.get('content-length'));
    this.#body = response.body?.getReader();
    this.#state = 'running';
  }

  read(offset: number, into: Uint8Array): number {
    const count = this.#arrived.read(offset, into);
    if (count > 0 || this.#state === 'ended') return count;
    throw new Error(`the download broke off after ${formatBytes(this.#arrived.size())}; reload the page to try again`);
  }
}

/** Browsers do not tell a page which of these it was. */
function unreachableAdvice(url: URL): string {
  if (url.origin === self.origin) return 'The server that this page came from has stopped, or the network is down.';
  if (url.protocol === 'http:' && self.origin.startsWith('https:')) {
    return 'A secure page may not load an http: address. Use https:, or download the file and drop it here.';
  }
  return (
    'Either that server is not reachable, or it does not allow this page to read the file (CORS): it must send the ' +
    `header "Access-Control-Allow-Origin: ${self.origin}". You can also download the file and drop it here.`
  );
}

function statusAdvice(status: number): string {
  if (status === 404 || status === 410) return 'The file is not there: check the link, which may have expired.';
  if (status === 401 || status === 403) return 'It needs a login: download the file yourself and drop it here.';
  return 'Try again later, or download the file and drop it here.';
}
