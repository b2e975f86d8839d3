// The core's questions and answers. Their types are generated from the Rust source.
import type { Commands, CoreError } from '../pkg/tideroot.js';

export type Command = keyof Commands;
export type Answer<C extends Command> = Commands[C]['answer'];
export type Options<C extends Command> = NullableIsOptional<Commands[C]['options']>;

/** The core refuses an option that it does not know, and TypeScript would let one through that was spread in. */
export type Exact<C extends Command, Given, Or = never> = Given &
  NoInfer<Or | (Options<C> & Unknown<Given, keyof Options<C>>)>;
type Unknown<Given, Known> = { [K in Exclude<Given extends object ? keyof Given : never, Known>]?: never };

/** What Rust declares as an `Option` may be left out. */
export type NullableIsOptional<T> = { [K in keyof T as null extends T[K] ? never : K]: T[K] } & {
  [K in keyof T as null extends T[K] ? K : never]?: T[K];
};

export interface QueryControl {
  signal?: AbortSignal;
  /** Gets the share that is done, from 0 to 1. */
  onProgress?: (done: number) => void;
}

export interface LoadProgress {
  stage: 'reading' | 'indexing';
  /** The share of the stage that is done; null for a download of unknown length. */
  done: number | null;
  readBytes: number;
  /** Whether a preview has anything to draw at this moment. */
  hasTimeline: boolean;
  /** In the page: the file whose heap has its types counted already. */
  typesOf?: string;
}

/** Only the page, which downloads the core in parts, knows `missing-part`. */
export type Failure = Omit<CoreError, 'kind'> & { kind: CoreError['kind'] | 'cancelled' | 'crashed' | 'missing-part' };

export class TiderootError extends Error {
  override readonly name = 'TiderootError';
  readonly kind: Failure['kind'];
  readonly format: string | null;
  readonly offset: number | null;

  constructor(failure: Pick<Failure, 'kind' | 'message'> & Partial<Failure>) {
    super(failure.message);
    this.kind = failure.kind;
    this.format = failure.format ?? null;
    this.offset = failure.offset ?? null;
  }

  /** Anything that was thrown and is not one of the core's errors is a fault of ours. */
  static from(thrown: unknown): TiderootError {
    if (thrown instanceof TiderootError) return thrown;
    if (typeof thrown === 'object' && thrown !== null && 'kind' in thrown) return new TiderootError(thrown as Failure);
    return new TiderootError({ kind: 'crashed', message: `Tideroot stopped unexpectedly (${thrown})` });
  }

  toJSON(): Failure {
    return { kind: this.kind, message: this.message, format: this.format, offset: this.offset };
  }
}

export const cancelled = () => new TiderootError({ kind: 'cancelled', message: 'cancelled' });
export const unreadable = (message: string) => new TiderootError({ kind: 'unreadable', message });
export const usageError = (message: string) => new TiderootError({ kind: 'usage', message });
export const isCancelled = (thrown: unknown) => thrown instanceof TiderootError && thrown.kind === 'cancelled';
export const messageOf = (thrown: unknown) => (thrown instanceof Error ? thrown.message : String(thrown));
