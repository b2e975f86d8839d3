import { useErrorBoundary, useMemo } from 'preact/hooks';
import { TiderootError } from '../../client/commands.ts';
import { LinkBanner } from '../share/link-banner.tsx';
import { fail } from '../state/opening.ts';
import { state } from '../state/state.ts';
import { Menus } from '../ui/menu.tsx';
import { Toasts } from '../ui/toast.tsx';
import { FileInput } from './file-input.tsx';
import { Header } from './header.tsx';
import { LossBanner } from './recording.tsx';
import { Welcome } from './welcome.tsx';
import { Workspace } from './workspace.tsx';
import './app.css';
import './small-windows.css';

export function App() {
  const { trace, summary } = state;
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
        <LinkBanner />
        {trace ? <Workspace /> : <Welcome />}
      </main>
      <FileInput />
      <Menus />
      <Toasts />
    </>
  );
}
