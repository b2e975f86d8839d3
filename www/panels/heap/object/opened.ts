// What is unfolded in the chains of the object that is shown. It does not apply to the next object.
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { is, kept, useKeptAbout } from '../../../ui/kept.ts';
import { useHeap } from '../choice.ts';

export const ShownObject = createContext('');

const opened = kept('object.opened', [], is.list(is.tuple(is.name, is.index)));

/** Undefined while `part` is folded; then how far the user has gone in it. */
export function useOpened(part: string): [number | undefined, (position: number | undefined) => void] {
  const [parts, setParts] = useKeptAbout(opened, [useHeap(), useContext(ShownObject)]);
  const others = parts.filter(([other]) => other !== part);
  return [
    new Map(parts).get(part),
    (position) => setParts(position === undefined ? others : [...others, [part, position]]),
  ];
}
