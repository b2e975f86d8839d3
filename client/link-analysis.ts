// The part of a link that says how stacks are looked at: what is measured, and the steps that reshape them.
import type { FunctionMatch, ProfileStep } from '../pkg/tideroot.js';

export interface Analysis {
  /** A measure of the samples, or `SLICES`. Unless given, whatever the recording opens on. */
  measure?: string;
  steps?: ProfileStep[];
  labels?: [key: string, value: string][];
  groupBy?: string;
  bottomUp?: boolean;
  /** What the selected area is compared with. */
  baseRange?: { fromNs: number; toNs: number };
  /** A comparison in shares of each side's sum, and as a flame graph. */
  shares?: boolean;
  asGraph?: boolean;
}

export const SLICES = 'slices';

export const MATCH_ACTIONS = ['focus', 'only', 'hide', 'drop'] as const;
export type MatchAction = (typeof MATCH_ACTIONS)[number];

const PLAIN_STEPS = ['foldRecursion', 'groupByPackage'] as const;
const PARTIAL_FIELDS = ['name', 'file', 'package'] as const;

export const stepOf = (action: MatchAction, match: FunctionMatch) => ({ [action]: match }) as ProfileStep;

export const partsOf = (step: Exclude<ProfileStep, string>) => Object.entries(step)[0] as [MatchAction, FunctionMatch];

/** `hide:package:java.util`. A function's source follows its name after a tab. */
export function stepText(step: ProfileStep): string {
  if (typeof step === 'string') return step;
  const [action, match] = partsOf(step);
  const field = PARTIAL_FIELDS.find((field) => match[field]);
  if (field) return `${action}:${field}:${match[field]}`;
  return match.platform
    ? `${action}:platform`
    : `${action}:function:${match.exactName}\t${match.source ?? ''}`.replace(/^([^\t]*)\t$/, '$1');
}

function parseStep(text: string): ProfileStep | undefined {
  const [, verb, by, rest = ''] = /^(\w+):(\w+)(?::(.*))?$/s.exec(text) ?? [];
  const [action, field] = [MATCH_ACTIONS.find((name) => name === verb), PARTIAL_FIELDS.find((name) => name === by)];
  if (!action) return PLAIN_STEPS.find((name) => name === text);
  if (by === 'platform') return stepOf(action, { platform: true });
  if (field && rest) return stepOf(action, { [field]: rest });
  const [, exactName = rest, source] = /^(.*)\t([^\t]*)$/s.exec(rest) ?? [];
  return by === 'function' ? stepOf(action, source ? { exactName, source } : { exactName }) : undefined;
}

/** Without the range, which is read as a link's other ranges are. */
export function parseAnalysis(fields: URLSearchParams): Analysis {
  const flag = (name: string) => fields.get(name) === '1' || undefined;
  const steps = fields.getAll('step').flatMap((text) => parseStep(text) ?? []);
  const labels = fields.getAll('label').flatMap((text): [string, string][] => {
    const [, key, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
    return key ? [[key, value]] : [];
  });
  return {
    measure: fields.get('measure') || undefined,
    steps: steps.length > 0 ? steps : undefined,
    labels: labels.length > 0 ? labels : undefined,
    groupBy: fields.get('group') || undefined,
    bottomUp: flag('up'),
    shares: flag('shares'),
    asGraph: flag('graph'),
  };
}

export const analysisFields = ({ measure, steps = [], labels = [], groupBy, bottomUp, shares, asGraph }: Analysis) => [
  ['measure', measure],
  ...steps.map((step) => ['step', stepText(step)]),
  ...labels.map((label) => ['label', label.join('=')]),
  ['group', groupBy],
  ['up', bottomUp ? 1 : undefined],
  ['shares', shares ? 1 : undefined],
  ['graph', asGraph ? 1 : undefined],
];
