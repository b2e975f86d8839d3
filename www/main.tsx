import './ui/base.css';
import './ui/parts.css';
import { render } from 'preact';
import wasmUrl from '../pkg/tideroot_bg.wasm?url';
import { messageOf, TiderootError } from './core/commands.ts';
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

const root = document.getElementById('app') ?? document.body;
try {
  await warmUp(await (isReport() ? reportCore() : fetchCore()));
  render(<App />, root);
  installHooks();
  followLinks(isReport() ? await readReport() : undefined);
  answerEmbedders();
} catch (thrown) {
  render(<App />, root);
  fail(new TiderootError({ kind: 'unreadable', message: `Tideroot could not start: ${messageOf(thrown)}` }));
}
