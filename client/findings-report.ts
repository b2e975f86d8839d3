// A report of the findings alone: a few kilobytes of HTML or Markdown, with no recording and no script.
import type { Summary } from '../pkg/tideroot.js';
import type { Answer, Command, Options } from './commands.ts';
import { plural } from './format.ts';
import { leakLines } from './heap-text.ts';
import { markdownText } from './markdown.ts';
import { printable } from './printable.ts';
import { withoutAccounts } from './scrub.ts';
import { summaryFacts, warningText } from './summary.ts';

export type Ask = <C extends Command>(command: C, options: Options<C>) => Promise<Answer<C>>;

export interface FindingsOptions {
  format: 'html' | 'markdown';
  withValues?: boolean;
}

/** More would no longer be read, nor be a few kilobytes. */
const MOST_LEAKS = 5;
const MOST_WARNINGS = 5;
const MOST_FILES = 10;

type Block = { heading: string } | { paragraph: string } | { list: string[]; ordered?: boolean } | { lines: string[] };

async function timeBlocks(ask: Ask): Promise<Block[]> {
  const { rows, sentence } = await ask('findings', {});
  const list = rows.map((row) => row.sentence);
  return [{ heading: 'Time' }, list.length > 0 ? { list, ordered: true } : { paragraph: sentence ?? '' }];
}

async function heapBlocks(ask: Ask, summary: Summary, withValues: boolean): Promise<Block[]> {
  const leaks = await ask('leaks', { limit: MOST_LEAKS, brief: true, withValues });
  const [headline = '', ...lines] = leakLines(leaks, summary, []);
  const more = leaks.total - leaks.rows.length;
  const notes = [leaks.note, more > 0 && `${plural(more, 'further row')} left out.`];
  return [
    { heading: 'Memory' },
    { paragraph: headline },
    ...(lines.length > 0 ? [{ lines: lines.slice(lines[0] ? 0 : 1) }] : []),
    ...notes.flatMap((note) => (note ? { paragraph: note } : [])),
  ];
}

function recordingBlocks(summary: Summary, withValues: boolean): Block[] {
  const facts = summaryFacts(summary).map(([name, value]) => `${name}: ${value}`);
  const warnings = summary.warnings.slice(0, MOST_WARNINGS).map((it) => `Warning: ${warningText(summary, it)}`);
  const origin = `Written by Tideroot, ${withValues ? 'with' : 'without'} the program's strings and keys. The recording is not included.`;
  return [{ heading: 'Recording' }, { list: [...facts, ...warnings] }, { paragraph: origin }];
}

export async function findingsReport(ask: Ask, { format, withValues = false }: FindingsOptions): Promise<string> {
  const summary = await ask('summary', {});
  const names = summary.files.map(({ name }) => name);
  const title = `Findings: ${names.slice(0, MOST_FILES).join(', ')}${names.length > MOST_FILES ? ', …' : ''}`;
  const time = summary.timeline ? await timeBlocks(ask) : [];
  const heap = summary.heaps.length > 0 ? await heapBlocks(ask, summary, withValues) : [];
  const isAboutHeaps = summary.heaps.some(({ sampled, hasRoots }) => !sampled || hasRoots);
  const blocks = [...(isAboutHeaps ? [...heap, ...time] : time), ...recordingBlocks(summary, withValues)];
  const plain = (text: string) => printable(withValues ? text : withoutAccounts(text));
  return (format === 'html' ? asHtml : asMarkdown)(title, blocks, plain);
}

type Writer = (title: string, blocks: Block[], plain: (text: string) => string) => string;

const STYLE =
  ':root{color-scheme:light dark}body{font:15px/1.5 system-ui,sans-serif;max-width:60rem;margin:2rem auto;padding:0 1rem;overflow-wrap:anywhere}' +
  'h1{font-size:1.3rem}h2{font-size:1.05rem;margin-top:2rem}li{margin:.3rem 0}pre{font-size:13px;white-space:pre-wrap;padding:1rem;background:#8881}';

const asHtml: Writer = (title, blocks, plain) => {
  const text = (text: string) => plain(text).replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  const tag = (name: string, inner: string) => `<${name}>${inner}</${name}>\n`;
  const html = (block: Block) => {
    if ('heading' in block) return tag('h2', text(block.heading));
    if ('paragraph' in block) return tag('p', text(block.paragraph));
    if ('lines' in block) return tag('pre', block.lines.map(text).join('\n'));
    return tag(block.ordered ? 'ol' : 'ul', block.list.map((item) => tag('li', text(item))).join(''));
  };
  const head = `<meta charset="utf-8"><meta name="viewport" content="width=device-width">\n${tag('title', text(title))}`;
  return `<!doctype html>\n<html lang="en">${head}${tag('style', STYLE)}${tag('h1', text(title))}${blocks.map(html).join('')}`;
};

const asMarkdown: Writer = (title, blocks, plain) => {
  const text = (text: string) => markdownText(plain(text));
  const markdown = (block: Block) => {
    if ('heading' in block) return `## ${text(block.heading)}`;
    if ('paragraph' in block) return text(block.paragraph);
    // No text can end an indented block, as it could a fenced one.
    if ('lines' in block) return block.lines.map((line) => `    ${plain(line)}`.trimEnd()).join('\n');
    return block.list.map((item, index) => `${block.ordered ? `${index + 1}.` : '-'} ${text(item)}`).join('\n');
  };
  return `${[`# ${text(title)}`, ...blocks.map(markdown)].join('\n\n')}\n`;
};
