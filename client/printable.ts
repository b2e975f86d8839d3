// Text from a file must not drive a terminal, start a line of its own, or turn the text around it backwards.
// The escapes are JSON's, so a JSON document keeps its values.

const CONTROLS = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;
/** Spelt out, since it runs over whole saved ranges: `CONTROLS` without tab, line feed and carriage return. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const CONTROLS_BUT_LAYOUT = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;
const SHORT_ESCAPES: Record<string, string> = { '\t': '\\t', '\n': '\\n', '\r': '\\r' };

const escaped = (control: string) =>
  SHORT_ESCAPES[control] ?? `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** One line, with control and direction characters shown as escapes. */
export const printable = (text: string) => text.replace(CONTROLS, escaped);

/** Keeps tabs and line ends. A carriage return that ends no line could overwrite one. */
export const printableLines = (text: string) => printableJson(text).replace(/\r(?!\n)/g, escaped);

/** For JSON text, or any piece of it. */
export const printableJson = (text: string) => text.replace(CONTROLS_BUT_LAYOUT, escaped);
