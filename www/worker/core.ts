// Starts the core in this worker, and gives it its later parts as it comes to need them.
import { type Command, type Failure, messageOf, TiderootError } from '../../client/commands.ts';
import { type Contents, contentsOf, joinPart, onMissingPart } from '../../client/core-parts.ts';
import init from '../../pkg/tideroot.js';

export interface CoreFiles {
  /** In a report, the whole core. */
  first: ArrayBuffer;
  fetchedParts: Map<string, ArrayBuffer>;
  site: string;
}

/** After `halted` the core is of no more use: it was left in the middle of its work. */
export type CoreReport = { part: string; bytes: ArrayBuffer } | { halted: Failure };

const missingPart = (cause: string) =>
  new TiderootError({ kind: 'missing-part', message: `a part of Tideroot could not be downloaded: ${cause}` });

const unreachable = () => missingPart('the network is down, or the server that this page came from has stopped');

function assertServed(status: number, file: string): void {
  const advice = status === 404 ? '. If the site has been updated, reload the page' : '';
  if (status !== 200) throw missingPart(`the server answered ${status} for ${file}${advice}`);
}

export class Core {
  readonly #files: CoreFiles;
  readonly #contents: Contents;
  readonly #exports: WebAssembly.Exports;
  readonly #report: (report: CoreReport) => void;
  /** The parts that are on their way. */
  readonly #joining = new Map<string, Promise<void>>();
  readonly #joined = new Set<string>();

  static async start(files: CoreFiles, report: (report: CoreReport) => void): Promise<Core> {
    const module = await WebAssembly.compile(files.first);
    const exports = await init({ module_or_path: module });
    return new Core(files, contentsOf(module), exports as unknown as WebAssembly.Exports, report);
  }

  constructor(
    files: CoreFiles,
    contents: Contents,
    exports: WebAssembly.Exports,
    report: (report: CoreReport) => void,
  ) {
    this.#files = files;
    this.#contents = contents;
    this.#exports = exports;
    this.#report = report;
    if (contents.files.length > 0) onMissingPart(exports, (part) => this.#loadAtOnce(contents.files[part] ?? ''));
  }

  /** Fetches the part that answers this command. A failure here costs nothing but the answer. */
  async prepare(command: Command): Promise<void> {
    const file = this.#contents.files[this.#contents.partOfCommand[command] ?? -1];
    if (!file || this.#joined.has(file)) return;
    const joining = this.#joining.get(file) ?? this.#load(file).finally(() => this.#joining.delete(file));
    this.#joining.set(file, joining);
    return joining;
  }

  async #load(file: string): Promise<void> {
    const download = async () => {
      const response = await fetch(new URL(file, this.#files.site)).catch(() => Promise.reject(unreachable()));
      assertServed(response.status, file);
      return response.arrayBuffer().catch(() => Promise.reject(unreachable()));
    };
    const bytes = this.#files.fetchedParts.get(file) ?? (await download());
    this.#join(file, bytes, await WebAssembly.compile(bytes).catch(() => undefined));
  }

  /** The core cannot wait in the middle of a call, so the whole worker does. */
  #loadAtOnce(file: string): void {
    const download = (): ArrayBuffer => {
      const request = new XMLHttpRequest();
      request.open('GET', new URL(file, this.#files.site), false);
      request.responseType = 'arraybuffer';
      try {
        request.send();
      } catch {
        throw unreachable();
      }
      assertServed(request.status, file);
      return request.response;
    };
    try {
      this.#join(file, this.#files.fetchedParts.get(file) ?? download());
    } catch (thrown) {
      this.#report({ halted: TiderootError.from(thrown).toJSON() });
      throw thrown;
    }
  }

  #join(file: string, bytes: ArrayBuffer, compiled?: WebAssembly.Module): void {
    if (this.#joined.has(file)) return;
    try {
      joinPart(this.#exports, compiled ?? new WebAssembly.Module(bytes));
    } catch (thrown) {
      throw missingPart(`the server sent something else for ${file}. Sign in or reload (${messageOf(thrown)})`);
    }
    this.#joined.add(file);
    if (!this.#files.fetchedParts.delete(file)) this.#report({ part: file, bytes });
  }
}
