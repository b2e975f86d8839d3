// What a kept value may be. A link is untrusted, so nothing from one reaches a panel but through its shape.

/** What a shape notices while it reads. */
export interface Seen {
  isPrivate: boolean;
}

/** Returns the value without the fields that the shape does not name. Throws if it is of another shape. */
export type Shape<T> = (value: unknown, seen: Seen) => T;

function refuse(value: unknown): never {
  throw new TypeError(`${JSON.stringify(value)} does not have the shape of what is kept here`);
}

const where =
  <T>(test: (value: unknown) => boolean): Shape<T> =>
  (value) =>
    test(value) ? (value as T) : refuse(value);

const name = where<string>((value) => typeof value === 'string');

export const is = {
  flag: where<boolean>((value) => typeof value === 'boolean'),
  /** Finite, as a time is. */
  number: where<number>(Number.isFinite),
  /** A whole number from 0 up: an id, a count, a place in a list. */
  index: where<number>((value) => Number.isSafeInteger(value) && (value as number) >= 0),
  between: (least: number, most: number) =>
    where<number>((value) => typeof value === 'number' && least <= value && value <= most),
  oneOf: <const T extends string | number>(...options: T[]) => where<T>((value) => options.includes(value as T)),
  keyOf: <T extends string>(table: Record<T, unknown>) =>
    where<T>((value) => typeof value === 'string' && Object.hasOwn(table, value)),
  /** A name that a recording has even without its values, such as a type's, or a note that is meant for the reader. */
  name,
  /**
   * What the user typed, or a value of the program's. A report without values leaves out whatever holds one.
   * Where it is the whole of a kept value, the user is shown it and can send it all the same. */
  text: (value: unknown, seen: Seen): string => {
    seen.isPrivate ||= value !== '';
    return name(value, seen);
  },
  nullable:
    <T>(shape: Shape<T>): Shape<T | null> =>
    (value, seen) =>
      value === null ? null : shape(value, seen),
  /** JSON writes null for undefined in a list, so null is read as undefined. */
  optional:
    <T>(shape: Shape<T>): Shape<T | undefined> =>
    (value, seen) =>
      value === undefined || value === null ? undefined : shape(value, seen),
  either:
    <A, B>(first: Shape<A>, second: Shape<B>): Shape<A | B> =>
    (value, seen) => {
      try {
        return first(value, seen);
      } catch {
        return second(value, seen);
      }
    },
  list:
    <T>(shape: Shape<T>): Shape<T[]> =>
    (value, seen) =>
      Array.isArray(value) ? value.map((item) => shape(item, seen)) : refuse(value),
  tuple:
    <T extends unknown[]>(...shapes: { [K in keyof T]: Shape<T[K]> }): Shape<T> =>
    (value, seen) =>
      Array.isArray(value) ? (shapes.map((shape, place) => shape(value[place], seen)) as T) : refuse(value),
  record:
    <T extends object>(shapes: { [K in keyof T]-?: Shape<T[K]> }): Shape<T> =>
    (value, seen) => {
      if (typeof value !== 'object' || value === null || Array.isArray(value)) refuse(value);
      const fields = Object.entries<Shape<unknown>>(shapes).map(([field, shape]) => [
        field,
        shape((value as Record<string, unknown>)[field], seen),
      ]);
      return Object.fromEntries(fields.filter(([, field]) => field !== undefined)) as T;
    },
};
