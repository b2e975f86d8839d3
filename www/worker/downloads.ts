// The downloads of one trace. They run ahead of the core and are kept, so that a report can pack what was read.
import { Download } from './download.ts';

/** A browser holds blobs in its own memory up to about twice this. Past it, what has been read is let go. */
export const MOST_KEPT_BYTES = 1 << 30;
/** What a browser opens to one server. More would only wait, or be refused. */
const AT_ONCE = 6;

export interface DownloadProgress {
  arrivedBytes: number;
  /** Null while a server has not said how much it will send. */
  totalBytes: number | null;
}

export class Downloads {
  readonly #all: Download[] = [];
  #arrivedBytes = 0;
  #onChange: () => void = () => undefined;

  add(name: string, url: string): Download {
    const download = new Download(name, url, {
      hasRoom: () => this.#hasRoom,
      onArrival: (bytes) => {
        this.#arrivedBytes += bytes;
        this.#onChange();
      },
    });
    this.#all.push(download);
    return download;
  }

  get #hasRoom(): boolean {
    return this.#arrivedBytes <= MOST_KEPT_BYTES;
  }

  /** Resolves when reading should begin: the core shares its progress out among several files by their sizes. */
  start(): Promise<void> {
    const waiting = this.#all.values();
    const runInTurn = async () => {
      for (const download of waiting) await download.pullWhile(() => this.#hasRoom);
    };
    return new Promise((resolve) => {
      this.#onChange = () => {
        const isKnown = this.#all.length < 2 || this.#all.every((download) => download.sized);
        if (!isKnown && this.#hasRoom && !this.#all.some((download) => download.isRefused)) return;
        this.#onChange = () => undefined;
        resolve();
      };
      this.#onChange();
      for (let started = 0; started < AT_ONCE; started++) runInTurn();
    });
  }

  /** Null once no more will come, or the rest comes only as fast as it is read. */
  get progress(): DownloadProgress | null {
    const all = this.#all;
    if (!this.#hasRoom || all.every((download) => download.isOver)) return null;
    const isKnown = all.every((download) => download.sized);
    const totalBytes = isKnown ? all.reduce((sum, download) => sum + download.size(), 0) : null;
    return { arrivedBytes: this.#arrivedBytes, totalBytes };
  }
}
