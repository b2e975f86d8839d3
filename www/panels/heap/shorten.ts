// Names without their packages, for places where they would crowd out what matters. Tooltips keep the whole.

/** Dotted words that stand alone or as a type's argument, and so are no part of an address or a path. */
const DOTTED = /(?<=^|[\s<,([])(?:[A-Za-z_$][\w$]*\.){2,}[A-Za-z_$][\w$]*(?![\w$./:-])/g;

/** What follows a quote is the program's data, and stays as it is. */
function keepingLast(words: number, text: string): string {
  const end = text.includes('"') ? text.indexOf('"') : text.length;
  const short = (name: string) => name.split('.').slice(-words).join('.');
  return text.slice(0, end).replace(DOTTED, short) + text.slice(end);
}

/** `java.util.HashMap` as `HashMap`. A package of one word is short enough. */
export const shortType = (name: string) => keepingLast(1, name);

/** `com.example.Player.cache[3]` as `Player.cache[3]`. */
export function shortField(path: string): string {
  // A key that has no name or text is given by its type and id.
  const keysShortened = path.includes('"') ? path : path.replace(/\[[^\s[\]]+ (?=0x|@)/g, shortType);
  return keepingLast(2, keysShortened);
}

/** `com.example.Player.play(Player.java:12)` as `Player.play(Player.java:12)`. */
export const shortFrame = (frame: string) => frame.replace(/^[^(]*/, (method) => method.split('.').slice(-2).join('.'));
