import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import {
  drop,
  expect,
  expectAccessible,
  fixture,
  inline,
  inProject,
  query,
  serve,
  slice,
  test,
  untilState,
} from './support.ts';

const EVENTS = [slice('frame', 0, 100), slice('draw', 10, 60), slice('frame', 200, 400), slice('draw', 210, 20)];
const STARTING = { timeout: 60_000 };

const editor = (page) => page.getByRole('textbox', { name: 'SQL query' });
const result = (page) => page.getByRole('grid', { name: 'SQL result' });
const openTab = (page) => page.getByRole('tab', { name: 'SQL' }).click();

async function run(page, sql) {
  await editor(page).fill(sql);
  await editor(page).press('ControlOrMeta+Enter');
}

test('SQL is fetched with its tab, then runs with the network off, and its rows lead on', async ({ page, site }) => {
  const fetched = [];
  const isOfNote = (url) => /^http.*(?<!\.svg)$/.test(url) && !url.startsWith(`${site}core/`);
  page.context().on('request', (request) => isOfNote(request.url()) && fetched.push(request.url()));
  await drop(page, [inline('frames.json', EVENTS)]);
  expect(fetched).toEqual([]);
  await openTab(page);
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  await expect(result(page).getByRole('row').nth(1)).toContainText('frame2100 µs400 µs', STARTING);
  expect(fetched.filter((url) => !url.startsWith(`${site}sql/`))).toEqual([]);
  await page.context().setOffline(true);

  await editor(page).fill('');
  await editor(page).pressSequentially('FROM slice s SELECT s.unf');
  await page.getByRole('option', { name: /^unfinished/ }).click();
  await expect(editor(page)).toHaveText('FROM slice s SELECT s.unfinished');

  await run(page, 'SELECT id,\n  nme FROM slice');
  await expect(page.getByRole('alert')).toContainText('Line 2, column 3');
  await expect(page.locator('.mistake')).toHaveText('nme');

  await run(page, 'SELECT sum(hash(range)) FROM range(1e15::BIGINT)');
  await page.getByRole('button', { name: 'Cancel' }).click();

  await run(page, "-- Long draws\nSELECT id AS which, name, ts, dur FROM slice WHERE name = 'draw' ORDER BY dur DESC");
  await expect(result(page).getByRole('row')).toHaveCount(3, STARTING);
  await expectAccessible(page);
  const saving = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Save SQL result as CSV' }).click();
  const csv = readFileSync(await (await saving).path(), 'utf8');
  expect(csv).toBe('\ufeffwhich,name,ts,dur\r\n2,draw,10000,60000\r\n4,draw,210000,20000\r\n');
  await page.getByRole('button', { name: 'Show as track' }).click();
  await expect(page.locator('.timeline').getByText('Long draws')).toBeVisible();
  await result(page).getByRole('gridcell', { name: '20 µs', exact: true }).dblclick();
  await expect(page.getByRole('tab', { name: 'Selection' })).toHaveAttribute('aria-selected', 'true');
  await expect(page.getByRole('tabpanel')).toContainText(/draw.*20 µs/s);

  // Another trace gets a new engine from what was fetched.
  await page.context().setOffline(false);
  await drop(page, fixture('jvm/jdk17-after.hprof.gz'));
  await page.context().setOffline(true);
  await openTab(page);
  await run(page, "SELECT min(id) AS first FROM object WHERE type = 'Leaks$InList'");
  await result(page).getByRole('button', { name: /^0x/ }).click(STARTING);
  await expect(page.getByRole('tabpanel')).toContainText('Leaks.LIST');
});

test('a query cannot reach a server, and one in a link is shown and not run', async ({ page, site }) => {
  const asked = [];
  const server = await serve((request, response) => {
    asked.push(request.url);
    response.writeHead(200, { 'access-control-allow-origin': '*' }).end(JSON.stringify(EVENTS));
  });
  try {
    await page.goto(`${site}#url=${server.url}trace.json`);
    await untilState(page, 'ready');
    await openTab(page);
    await editor(page).fill('SELECT 6 * 7 AS answer');
    await expect(page).toHaveURL(/sql\.text=/);
    await page.reload();
    await expect(editor(page)).toHaveText('SELECT 6 * 7 AS answer');

    // The page itself can reach it, as the recording shows.
    expect(new Set(asked.splice(0))).toEqual(new Set(['/trace.json']));
    const url = `${server.url}a.csv`;
    for (const sql of [`FROM read_text('${url}')`, `FROM '${url}'`, `INSTALL json FROM '${url}'`, `ATTACH '${url}'`])
      await expect(query(page, 'sql', { query: sql })).rejects.toThrow(/nothing else|one SELECT/);
    expect((await query(page, 'sql', { query: 'SELECT count(*) AS n FROM slice' })).rows).toEqual([{ n: 4 }]);
    expect(asked).toEqual([]);
    // Queries take their turns, so the link's would have ended by now.
    await expect(result(page)).toHaveCount(0);
  } finally {
    server.close();
  }
});

test('a report says that it has no SQL', async ({ page }) => {
  const outputPath = (name) => test.info().outputPath(name);
  writeFileSync(outputPath('frames.json'), JSON.stringify(EVENTS));
  const flags = ['--tab', 'sql', '-o', outputPath('report.html')];
  execFileSync(process.execPath, [inProject('lib/tideroot.js'), 'pack', outputPath('frames.json'), ...flags]);
  await page.goto(pathToFileURL(outputPath('report.html')).href);
  await expect(page.getByRole('tabpanel')).toContainText('A report does not carry the SQL engine', STARTING);
});
