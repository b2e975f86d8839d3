import { printable } from './printable.ts';

/** One line that stays text: it makes no link, tag or table cell, and on GitHub mentions nobody and no issue. */
export const markdownText = (text: string) =>
  printable(text)
    .replace(/[\\`*_[\]<>|~&$!]|^[-+=]|(?<=^\d+)[.)]/g, '\\$&')
    .replace(/[@#]|:(?=\/\/|\w+:)|(?<=www)\./g, '$&\u2060')
    .replace(/^#/, '\\#');
