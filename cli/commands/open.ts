import { randomBytes } from 'node:crypto';
import launch from 'open';
import { formatLink } from '../../client/link.ts';
import { withPipesCopied } from '../host/pipes.ts';
import { serveViewer } from '../host/server.ts';
import { countFlag, JSON_FLAG, switchFlag } from '../terminal/flags.ts';
import { printJson, printLines, printNote } from '../terminal/print.ts';
import { command } from './command.ts';
import { readableFiles, SITE, startingView, VIEW_FLAGS } from './site.ts';

function openBrowser(url: string): void {
  const complain = () => printNote('No browser could be started; open that address in one.');
  const app = process.env.BROWSER ? { name: process.env.BROWSER } : undefined;
  launch(url, { app }).then((opener) => opener.on('exit', (status) => status && complain()), complain);
}

export const open = command({
  name: 'open',
  about: 'Show the files in the browser (the default command)',
  flags: {
    noBrowser: switchFlag('only print the address'),
    port: countFlag('the port on 127.0.0.1 (default: any free one)'),
    ...VIEW_FLAGS,
    ...JSON_FLAG,
  },
  async run(paths, { noBrowser, port, json, ...view }) {
    const start = startingView(view);
    const files = readableFiles(await withPipesCopied(paths));
    const served = await serveViewer({ site: SITE, files, port, secret: randomBytes(16).toString('hex') });
    const modifiedMs = files.map((file) => file.modifiedMs);
    const url = served.url + (paths.length > 0 ? formatLink({ ...start, urls: served.fileUrls, modifiedMs }) : '');
    if (json) printJson({ url });
    else printLines([url]);
    printNote('Serving on this machine only. Press Ctrl+C to stop.');
    if (!noBrowser) openBrowser(url);
  },
});
