const choicesByTrace = new WeakMap<object, Choices>();
const listeners = new Set<(_: null) => void>();

const owner = () => store.get().trace ?? store;
export const kept = (): Choices => choicesByTrace.get(owner()) ?? {};

export function choose(changes: Choices): void {
  choicesByTrace.set(owner(), { ...kept(), ...changes });
  for (const listener of listeners) listener(null);
}

export function useKept(): Choices {
  const [, render] = useReducer((renders: number, _: null) => renders + 1, 0);
  useLayoutEffect(() => {
    listeners.add(render);
    return () => listeners.delete(render);
  }, []);
  return kept();
}
