// A recording at a URL.
import { unreadable } from '../../client/commands.ts';
import type { Source } from '../../client/engine.ts';
import { formatBytes } from '../../client/format.ts';
import type { WantedBytes } from '../../pkg/tideroot.js';
import { BlobSpool } from './blob-spool.ts';

/** What a download shares with the others of its trace. */
interface Keeper {
  /** Whether bytes that have been read may stay. */
  hasRoom(): boolean;
  /** Also called, with 0, for the answer's headers and for its end. */
  onArrival(bytes: number): void;
}

export class Download implements Source {
  readonly name: string;
  readonly #url: URL;
  readonly #keeper: Keeper;
  readonly #arrived = new BlobSpool();
  #body: ReadableStreamDefaultReader<Uint8Array> | undefined;
  #announcedBytes = 0;
  #state: 'waiting' | 'running' | 'ended' | 'broken' = 'waiting';
  #refusal: unknown;
  #pulling: Promise<void> | undefined;

  constructor(name: string, url: string, keeper: Keeper) {
    this.name = name;
    this.#url = new URL(url);
    this.#keeper = keeper;
  }

  get isOver(): boolean {
    return this.#state === 'ended' || this.#state === 'broken';
  }

  get isRefused(): boolean {
    return this.#refusal !== undefined;
  }

  /** Another origin's content encoding is hidden from us, and shows when more arrives than was announced. */
  get sized(): boolean {
    return this.isOver || this.#announcedBytes >= Math.max(1, this.#arrived.size());
  }

  size(): number {
    return Math.max(this.#arrived.size(), this.#state === 'ended' ? 0 : this.#announcedBytes);
  }

  async prepare({ from, to, revisits }: WantedBytes): Promise<void> {
    if (!revisits && !this.#keeper.hasRoom()) this.#arrived.discardBefore(from);
    await this.pullWhile(() => this.#arrived.size() < to);
    if (this.isRefused) throw this.#refusal;
  }

  /** Never rejects: a refusal is for `prepare` to tell. */
  async pullWhile(isWanted: () => boolean): Promise<void> {
    while (!this.isOver && isWanted()) {
      this.#pulling ??= this.#pull();
      await this.#pulling;
    }
  }

  /** What the server's one answer held, unless some of it has been let go. */
  async whole(): Promise<Blob | undefined> {
    await this.pullWhile(this.#keeper.hasRoom);
    return this.isOver ? this.#arrived.whole() : undefined;
  }

  async #pull(): Promise<void> {
    const before = this.#arrived.size();
    try {
      await (this.#state === 'waiting' ? this.#request() : this.#receive());
    } catch (thrown) {
      if (this.#state === 'waiting') this.#refusal = thrown;
      this.#state = 'broken';
    }
    this.#pulling = undefined;
    this.#keeper.onArrival(this.#arrived.size() - before);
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
    const isEncoded = (response.headers.get('content-encoding') ?? 'identity') !== 'identity';
    this.#announcedBytes = isEncoded ? 0 : Number(response.headers.get('content-length'));
    this.#body = response.body?.getReader();
    this.#state = 'running';
  }

  async #receive(): Promise<void> {
    const chunk = await this.#body?.read();
    if (chunk?.value) this.#arrived.append(chunk.value);
    else this.#state = 'ended';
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
