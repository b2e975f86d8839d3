/** `java.util.` and `HashMap.get`: where room is short, the first part of a function's name goes first. */
export function splitQualified(name: string): [qualifier: string, rest: string] {
  const [qualifier = ''] = /^(?:[\w$-]+(?:[./]|::))+(?=[\w$]+(?:\.|::)[\w$<])/.exec(name) ?? [];
  return [qualifier, name.slice(qualifier.length)];
}
