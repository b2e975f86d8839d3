import './ui/base.css';
import './ui/parts.css';
import { render } from 'preact';
import wasmUrl from '../pkg/tideroot_bg.wasm?url';
import { messageOf, unreadable } from './core/commands.ts';
import { answerEmbedders } from './share/embedding.ts';
import { followLinks } from './share/following.ts';
import { isReport, readReport, reportCore } from './share/report.ts';
import { App } from './shell/app.tsx';
import { installHooks } from './shell/hooks.ts';
import { fail, warmUp } from './shell/opening.ts';

async function fetchCore(): Promise<ArrayBuffer> {
  const response = await fetch(wasmUrl);
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${response.url}`);
  return response.arrayBuffer();
}

const notStarted = (thrown: unknown) => unreadable(`Tideroot could not start: ${messageOf(thrown)}`);

render(<App />, document.getElementById('app') ?? document.body);
try {
  warmUp((isReport() ? reportCore() : fetchCore()).catch((thrown) => Promise.reject(notStarted(thrown))));
  installHooks();
  followLinks(isReport() ? await readReport() : undefined);
  answerEmbedders();
} catch (thrown) {
  fail(notStarted(thrown));
}
