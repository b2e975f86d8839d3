import '../ui/base.css';
import '../ui/parts.css';
import { render } from 'preact';
import { messageOf, unreadable } from '../../client/commands.ts';
import wasmUrl from '../../pkg/core.wasm?url';
import { answerEmbedders } from '../share/embedding.ts';
import { followLinks } from '../share/following.ts';
import { installHooks } from '../share/hooks.ts';
import { fetchBlob, isReport, readReport, reportCore } from '../share/report.ts';
import { fail, warmUp } from '../state/opening.ts';
import { escapeRenderedText } from '../ui/escaping.ts';
import { App } from './app.tsx';

const fetchCore = async () => (await fetchBlob(wasmUrl)).arrayBuffer();
const notStarted = (thrown: unknown) => unreadable(`Tideroot could not start: ${messageOf(thrown)}`);

escapeRenderedText();
render(<App />, document.getElementById('app') ?? document.body);
try {
  warmUp(() => (isReport() ? reportCore() : fetchCore()).catch((thrown) => Promise.reject(notStarted(thrown))));
  installHooks();
  followLinks(isReport() ? await readReport() : undefined);
  answerEmbedders();
} catch (thrown) {
  fail(notStarted(thrown));
}
