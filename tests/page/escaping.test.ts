import { button, rows, savedCsv, tab } from './analysis-support.ts';
import { drop, expect, inline, test } from './support.ts';
import { fact, pointOn, selectedName, slice, thread } from './timeline-support.ts';

const NAME = 'a\u202eb\u200f\x1b[2J\x9b\nc';
const SHOWN = String.raw`a\u202eb\u200f\u001b[2J\u009b\nc`;
const RAW = /[\p{Cc}\p{Bidi_Control}]/u;

test('control and direction characters are escaped wherever a name goes', async ({ page, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  const painted = await page.evaluateHandle(() => {
    const [texts, { fillText }] = [new Set(), CanvasRenderingContext2D.prototype];
    CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
      texts.add(`${this.canvas.closest('.flame') ? 'flame' : 'timeline'} ${text}`);
      fillText.call(this, text, ...place);
    };
    return texts;
  });
  const expectNoneRaw = async () =>
    expect(await page.evaluate(() => document.documentElement.outerHTML.replaceAll('\n', ''))).not.toMatch(RAW);
  const args = { stack: 'one\u202e\n\ttwo' };
  const events = [thread(1, 'main'), thread(2, NAME), slice(1, NAME, 0, 9, { cat: NAME, args }), slice(2, NAME, 0, 9)];
  await drop(page, inline('gnp\u202e.json', events));
  await expect(page).toHaveTitle(String.raw`gnp\u202e.json – Tideroot`);
  await tab(page, 'Statistics').click();
  await expect(rows(page, 'Statistics')).toContainText([SHOWN]);
  expect((await savedCsv(page, 'Statistics'))[1]).toContain(SHOWN);
  await expectNoneRaw();

  await page.mouse.click(...(await pointOn(page, 'main', 0, 0.5)));
  await expect(page.getByRole('tooltip')).toContainText(SHOWN);
  await expect(selectedName(page)).toHaveText(SHOWN);
  expect(await fact(page, 'stack').innerText()).toBe('one\\u202e\n    two');
  await expectNoneRaw();
  await button(page, 'Copy the details').click();
  const copied = (await page.evaluate(() => navigator.clipboard.readText())).split(/\r?\n/);
  expect(copied[0]).toBe(SHOWN);
  expect(copied.join('')).not.toMatch(RAW);

  await tab(page, 'Flame graph').click();
  await expect
    .poll(() => painted.evaluate((texts) => [...texts]))
    .toEqual(expect.arrayContaining([`timeline ${SHOWN}`, `flame ${SHOWN}`]));
});
