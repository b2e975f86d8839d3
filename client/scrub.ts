// What is made to be passed on holds none of the program's data. docs/privacy.md has the rules in full.

export const LEFT_OUT = [
  'the contents of strings, primitive arrays and numbers in heaps',
  'the keys of maps and dictionaries, and the attributes of elements',
  'environment variables, system properties and the arguments of command lines',
  'the names of accounts in paths',
];

export const REMAINS = [
  'objects, references, sizes and counts, booleans, and the verdict',
  'the names of types, fields, functions, threads, processes and files, and the addresses of scripts and pages',
  'on a timeline: slice names and arguments, labels, log messages, request addresses and screenshots',
  'source maps, scripts and mappings that were opened with it, source text included',
];

/** As the core's scrubber finds them: a folder of accounts at the start of a path, and the name after it. */
const ACCOUNT =
  /((?:(?<![a-z]{2})|(?<=var|usr))(?:\/home\/|\/Users\/|\\Users\\+))([^\s/\\"']+|[^\n/\\"']+(?=\\))(?=[/\\])/g;

/** For text that quotes a recording which still has its values. */
export const withoutAccounts = (text: string) =>
  text.replace(ACCOUNT, (_, folder: string, name: string) => folder + 'x'.repeat(name.length));
