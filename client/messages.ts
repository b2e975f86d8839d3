// The messages between Tideroot and a page that embeds or opens it. Each is posted as `{ tideroot: message }`.
import type { Summary } from '../pkg/tideroot.js';
import type { Command, Failure, Options } from './commands.ts';
import type { SqlOptions } from './sql/types.ts';

interface Addressed {
  /** Comes back in the reply. */
  id?: string | number;
}

export interface PostedFile {
  name: string;
  data: Blob | ArrayBuffer | Uint8Array<ArrayBuffer>;
}

export type Request = Addressed &
  (
    | { type: 'ping' }
    /** `view` is a link's fragment, such as `#tab=leaks`. */
    | { type: 'open'; files: PostedFile[]; view?: string }
    | { type: 'show'; fromNs: number; toNs: number }
    | { [C in Command]: { type: 'query'; command: C; options?: Options<C> } }[Command]
    | { type: 'query'; command: 'sql'; options: SqlOptions }
  );

export type Reply = Addressed &
  (
    | { type: 'pong'; version: 1 }
    | { type: 'loaded'; summary: Summary }
    | { type: 'shown' }
    | { type: 'answer'; answer: unknown }
    | { type: 'error'; error: Failure }
  );
