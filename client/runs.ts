// A comparison of runs in words, for the page, the terminal and Markdown.
import type { RunCause, RunChange, RunVerdict } from '../pkg/tideroot.js';
import { formatCount, formatDuration, formatPercent, signed } from './format.ts';

const VERDICTS: Record<RunVerdict, string> = {
  slower: 'slower',
  faster: 'faster',
  noise: 'within noise',
  'too-few-runs': 'too few runs',
};

export const verdictText = ({ verdict }: { verdict: RunVerdict }) => VERDICTS[verdict];

/** From ten percent on, a tenth of one is far below what runs can tell. */
const roughPercent = signed((share) => (Math.abs(share) < 0.1 ? formatPercent(share) : `${formatCount(share * 100)}%`));

export function runChangeText({ change, afterNs }: RunChange): string {
  if (change === null) return afterNs === 0 ? '–' : 'new';
  return afterNs === 0 ? 'gone' : roughPercent(change);
}

export function intervalText({ interval }: RunChange): string {
  return interval ? interval.map(roughPercent).join(' to ') : '–';
}

export const mediansText = ({ beforeNs, afterNs }: RunChange) =>
  `${formatDuration(beforeNs)} → ${formatDuration(afterNs)}`;

/** `2.34 ms → 4.33 ms, +85% (95% interval: +13% to +132%), slower` */
export function runChangeSentence(of: RunChange): string {
  const interval = of.interval ? ` (95% interval: ${intervalText(of)})` : '';
  return `${mediansText(of)}, ${runChangeText(of)}${interval}, ${verdictText(of)}`;
}

export const causeFigures = ({ typicalSelfNs, selfNs, excessNs }: Omit<RunCause, 'name' | 'verdict'>) => [
  formatDuration(typicalSelfNs),
  formatDuration(selfNs),
  signed(formatDuration)(excessNs),
];
