// Every control that the page shows is changed, and a link and a report must then give the same screen.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { TABS } from '../../client/link.ts';
import { controlsOf, copiedLink, differences, settled, watchQuestions, work } from './faithful-support.ts';
import { example, expect, fixture, serve, test, untilState } from './support.ts';

const RECORDINGS = {
  'two runs': [example('game.json.gz'), example('game.json.gz')],
  'two profiles': [fixture('stacks/go-cpu.pb.gz'), fixture('stacks/go-cpu.pb.gz')],
  'a phone': [fixture('ftrace/atrace.txt'), fixture('perfetto/log.pftrace')],
  'a web page': [example('shop.json.gz'), example('shop.min.js.map.gz')],
  'a heap dump': [fixture('jvm/synthetic.hprof')],
  'a timeline with heaps': [example('mono-leaks-alloc-sample.mlpd.gz')],
};

/** These leave the recording, are the browser's own settings, or walk a history, which no link holds. */
const NOT_CHOICES = /\/ (Tideroot|Open|Share|Keys and settings.*|(Previous|Next) object|Close|(Copy|Save|Export)\b.*)$/;

/** A control is the same whatever the recording, so each is worked once. */
const worked = new Set();

const isTab = (id) => id.includes('/ tab /');

const isInDialog = async (page) => (await page.locator('dialog[open]').count()) > 0;

async function go(page, link) {
  await page.goto(link);
  await settled(page);
}

for (const [what, paths] of Object.entries(RECORDINGS)) {
  test(`a link and a report restore every control, for ${what}`, async ({ page: sender, site, browser, viewport }) => {
    test.setTimeout(900_000);
    const server = await serve(({ url }, response) =>
      response.writeHead(200, { 'access-control-allow-origin': '*' }).end(readFileSync(paths[url.split('/')[1]])),
    );
    const inNewContext = async (link) => {
      const page = await browser.newPage({ viewport });
      page.on('pageerror', (error) => lost.push(error.message));
      await watchQuestions(page);
      await page.goto(link);
      await untilState(page, 'ready');
      return page;
    };
    const lost = [];
    const compare = async (when, reader) => {
      const lines = await differences(sender, reader);
      if (lines.length > 0) lost.push([when, ...lines].join('\n    '));
      return lines.length === 0;
    };
    const compareAfresh = async (when, link) => {
      const page = await inNewContext(link);
      await compare(when, page);
      await page.close();
    };

    const start = `${site}#${paths.map((path, index) => `url=${server.url}${index}/${basename(path)}`).join('&')}`;
    await watchQuestions(sender);
    await go(sender, start);
    const reader = await inNewContext(start);

    // Each with the link at which it was seen, and the controls that open its menu or dialog. Tabs wait until last.
    const pending = [];
    // One tab shows other panels for another recording.
    for (const id of worked) if (isTab(id)) worked.delete(id);
    const discover = async (link, openers) => {
      // SQL comes back as text, not run, and all of that panel's buttons run it.
      const runsSql = ({ id }) => link.includes('&tab=sql') && id.includes('/ button /');
      const fresh = (await controlsOf(sender)).filter(
        (it) => !worked.has(it.id) && !NOT_CHOICES.test(it.id) && !runsSql(it),
      );
      for (const { id } of fresh) {
        worked.add(id);
        pending[isTab(id) ? 'unshift' : 'push']({ id, link, openers });
      }
    };
    const tryToWork = async (ids) => {
      for (const id of ids) {
        const control = (await controlsOf(sender)).find((control) => control.id === id);
        if (!control) return false;
        await work(sender, control);
        await settled(sender);
      }
      return true;
    };
    const closeDialogs = async () => {
      while (await isInDialog(sender)) await sender.keyboard.press('Escape');
    };

    let link = await copiedLink(sender);
    let longest = link;
    let isChanged = false;
    await discover(link, []);
    for (let next = pending.pop(); next; next = pending.pop()) {
      const path = [...next.openers, next.id];
      // What was changed in a panel must come back from nothing too, and not only in a page that is open.
      if (isTab(next.id) && isChanged) await compareAfresh(`afresh, at ${link}`, link);
      isChanged = !isTab(next.id);
      if (!(await tryToWork(path))) {
        await closeDialogs();
        link = next.link;
        await go(sender, link);
        if (!(await tryToWork(path))) lost.push(`${next.id} is not there at ${link}`);
      }
      if (await isInDialog(sender)) await discover(link, path);
      await closeDialogs();
      link = await copiedLink(sender);
      if (link.length > longest.length) longest = link;
      await reader.goto(link);
      if (!(await compare(`after ${path.join(' > ')}, at ${link}`, reader))) {
        await Promise.all([sender, reader].map((page) => page.reload().then(() => settled(page))));
      }
      await discover(link, []);
    }
    await reader.close();
    const tabs = await sender.getByRole('tab').evaluateAll((tabs) => tabs.map(({ id }) => id.replace('tab-', '')));
    expect(TABS, 'the ids that --tab takes').toEqual(expect.arrayContaining(tabs));

    await go(sender, longest);
    await sender.getByRole('button', { name: 'Share', exact: true }).click();
    await sender.getByLabel("Keep the program's values").check();
    const download = sender.waitForEvent('download');
    await sender.getByRole('button', { name: 'Save report' }).click();
    const report = test.info().outputPath('report.html');
    await (await download).saveAs(report);
    await compareAfresh(`afresh, at ${await copiedLink(sender)}`, longest);
    await compareAfresh(`in a report, at ${longest}`, pathToFileURL(report).href);
    server.close();
    expect(lost).toEqual([]);
  });
}
