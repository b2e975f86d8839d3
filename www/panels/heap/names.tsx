// Types and objects, written the same way in every panel.
import { formatCount } from '../../../client/format.ts';
import type { Held, ObjectRow, RootKind } from '../../../pkg/tideroot.js';
import { inspect } from './choice.ts';
import { shortField, shortType } from './shorten.ts';

export const ROOT_KINDS: Record<RootKind, string> = {
  static: 'static field',
  class: 'class',
  global: 'global',
  thread: 'thread',
  'thread-static': 'thread static',
  handle: 'handle',
  'jni-global': 'JNI global',
  runtime: 'runtime',
  unknown: 'unknown',
  stack: 'stack',
  'jni-local': 'JNI local',
  finalizer: 'finalizer',
};

export const HELD: Record<Held, string> = {
  strong: 'Alive',
  finalizer: 'Only by finalizers',
  soft: 'Only softly held',
  weak: 'Only weakly held',
  unreachable: 'Unreachable',
};

const QUALIFIED = /^(class )?((?:[\w$]+\.)+(?=[\w$]))?(.*)$/s;

/** The package is dimmed, and in a table it is what gives way. The program's own types stand out. */
export function TypeName({ name, own, short }: { name: string; own?: boolean; short?: boolean }) {
  const [, keyword, qualifier, simple] = QUALIFIED.exec(short ? shortType(name) : name) ?? [];
  return (
    <span class={own ? 'type-name own' : 'type-name'} title={short ? name : undefined}>
      {keyword && <span class="keyword">{keyword}</span>}
      {qualifier && <span class="qualifier">{qualifier}</span>}
      <span>{simple}</span>
    </span>
  );
}

/** A field, or a way through a collection. The one to blame is marked. */
export const Via = ({ path, blamed }: { path: string; blamed?: boolean }) => (
  <span class={blamed ? 'via blame' : 'via'} title={path}>
    {shortField(path)}
  </span>
);

export const Flag = ({ text }: { text: string | null }) => (text ? <span class="tag flag">{text}</span> : null);

export const KNOWN_LEAK = 'known framework leak';

/** A leak of the platform's own, which the program cannot always mend. */
export const KnownLeak = ({ text }: { text: string | null }) =>
  text ? (
    <span class="known-leak">
      <span class="tag">{KNOWN_LEAK}</span> {text}
    </span>
  ) : null;

export const Weakness = ({ of }: { of?: string | null }) => (of ? <span class="tag">{of}</span> : null);

/** What tells an object from others of its type. */
export function Traits({ object: { flag, reach, text, length } }: { object: ObjectRow }) {
  const preview = text ?? (length === null ? '' : `length ${formatCount(length)}`);
  return (
    <>
      <Flag text={flag} />{' '}
      {reach && reach !== 'strong' && <span class="tag">{reach === 'weak' ? 'weakly held' : 'unreachable'}</span>}{' '}
      {preview && <span class="preview">{preview}</span>}
    </>
  );
}

type Named = Pick<ObjectRow, 'id' | 'type'> & { own?: boolean };

export const objectText = ({ type, id }: Named) => `${type} ${id}`;

export const ObjectName = ({ object, short }: { object: Named; short?: boolean }) => (
  <>
    <TypeName name={object.type} own={object.own} short={short} /> <span class="object-id">{object.id}</span>
  </>
);

/** Within a table it is no stop for the Tab key: Enter on the row does the same. */
export const ObjectLink = ({ object, inTable }: { object: Named; inTable?: boolean }) => (
  // biome-ignore lint/a11y/useSemanticElements: a long name has to wrap with the line around it, which a button cannot
  <span
    class="object-link"
    role="link"
    tabIndex={inTable ? -1 : 0}
    onClick={() => inspect(object.id)}
    onKeyDown={(event) => event.key === 'Enter' && inspect(object.id)}
  >
    <ObjectName object={object} short />
  </span>
);
