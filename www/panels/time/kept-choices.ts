import { batch } from '@preact/signals';
import { kept, type Shape } from '../../ui/kept.ts';

/** A panel's choices as one object, each kept under `panel.choice`. Reading one subscribes to it alone. */
export function keptChoices<T extends object>(panel: string, shapes: { [K in keyof T]-?: Shape<T[K] | undefined> }) {
  const choices = {} as T;
  for (const [choice, shape] of Object.entries<Shape<unknown>>(shapes)) {
    const slot = kept(`${panel}.${choice}`, undefined, shape)();
    const set = (value: unknown) => {
      slot.value = value;
    };
    Object.defineProperty(choices, choice, { get: () => slot.value, set });
  }
  return {
    choices: (): Readonly<T> => choices,
    choose: (changes: T) => void batch(() => Object.assign(choices, changes)),
  };
}
