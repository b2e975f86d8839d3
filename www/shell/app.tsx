import { useErrorBoundary, useMemo } from 'preact/hooks';
import { TiderootError } from '../core/commands.ts';
import { Toasts } from '../ui/toast.tsx';
import { FileInput } from './file-input.tsx';
import { Header } from './header.tsx';
import { fail } from './opening.ts';
import { LossBanner } from './recording.tsx';
import { useStore } from './store.ts';
import { Welcome } from './welcome.tsx';
import { Workspace } from './workspace.tsx';
import './shell.css';

export function App() {
  const trace = useStore((state) => state.trace);
  const summary = useStore((state) => state.summary);
  const [, recover] = useErrorBoundary((thrown) => {
    reportError(thrown);
    fail(TiderootError.from(thrown));
    queueMicrotask(recover);
  });
  // Every panel starts afresh with each trace.
  const key = useMemo(() => (trace ? Math.random() : 0), [trace]);
  return (
    <>
      <Header />
      <main class="pane" key={key}>
        {summary && <LossBanner summary={summary} />}
        {trace ? <Workspace /> : <Welcome />}
      </main>
      <FileInput />
      <Toasts />
    </>
  );
}
