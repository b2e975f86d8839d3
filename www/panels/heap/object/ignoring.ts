// "What else holds it": the references, fields, objects and kinds of root that a search leaves out.
import type { ChainLine, ChainQuery, ChainStep, RootKind } from '../../../../pkg/tideroot.js';
import { objectText, ROOT_KINDS } from '../names.tsx';

export interface Ignored {
  /** Completes "Ignore …". */
  text: string;
  rule: Pick<ChainQuery, 'ignoreLinks' | 'ignoreFields' | 'ignoreObjects' | 'ignoreRoots'>;
}

export const rulesOf = (ignored: Ignored[]): Ignored['rule'] => ({
  ignoreLinks: ignored.flatMap(({ rule }) => rule.ignoreLinks ?? []),
  ignoreFields: ignored.flatMap(({ rule }) => rule.ignoreFields ?? []),
  ignoreObjects: ignored.flatMap(({ rule }) => rule.ignoreObjects ?? []),
  ignoreRoots: ignored.flatMap(({ rule }) => rule.ignoreRoots ?? []),
});

export const ignoringRoots = (kind: RootKind): Ignored => ({
  text: `all ${ROOT_KINDS[kind]} roots`,
  rule: { ignoreRoots: [kind] },
});

type Reference = Pick<ChainStep | ChainLine, 'via' | 'link' | 'field'>;

export const ignoringLink = ({ via, link }: Reference, target: { id: string }): Ignored => ({
  text: via ? `${via} → ${target.id}` : `the reference to ${target.id}`,
  rule: { ignoreLinks: [link] },
});

/** The ways to cut a chain at one step. The object that it ends in cannot be left out. */
export function waysToCut(reference: Reference, target: { id: string; type: string }, isLast: boolean): Ignored[] {
  const { field } = reference;
  return [
    ignoringLink(reference, target),
    ...(field ? [{ text: `the field ${field} everywhere`, rule: { ignoreFields: [field] } }] : []),
    ...(isLast ? [] : [{ text: `all through ${objectText(target)}`, rule: { ignoreObjects: [target.id] } }]),
  ];
}
