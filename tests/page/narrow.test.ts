// Every tab and dialog that a recording has, on a phone either way up, a tablet and a laptop.
import { layoutFaults, settled } from './narrow-support.ts';
import { drop, example, expect, fixture, inProject, test } from './support.ts';

const WINDOWS = [
  { width: 390, height: 740 },
  { width: 844, height: 390 },
  { width: 768, height: 1024 },
  { width: 1280, height: 720 },
];

const RECORDINGS = {
  'a web page': [example('shop.json.gz'), example('shop.min.js.map.gz')],
  'two runs': [example('game.json.gz'), fixture('unreal/synthetic-game.utrace')],
  'heaps with a timeline': [example('mono-leaks-calls.mlpd.gz')],
  'a system trace': [fixture('perfetto/android.pftrace'), fixture('perfetto/log.pftrace')],
  'a dump beside a wrong file': [fixture('jvm/art-handmade.hprof.gz'), inProject('LICENSE')],
};

test.use({ hasTouch: true, isMobile: true });

async function expectUsable(page, screen) {
  for (const size of WINDOWS) {
    await page.setViewportSize(size);
    await settled(page);
    expect.soft(await page.evaluate(layoutFaults), `${screen} at ${size.width} px`).toEqual([]);
  }
}

async function expectUsableDialog(page, button) {
  await page.getByRole('button', { name: button, exact: true }).click();
  await expect(page.getByRole('dialog')).toBeVisible();
  await expectUsable(page, button);
  await page.keyboard.press('Escape');
}

test('the start page and the dialogs fit every window', async ({ page }) => {
  await expectUsable(page, 'the start page');
  await drop(page, RECORDINGS['two runs']);
  for (const button of ['About this recording', 'Clock and time unit', 'Share', 'Keys and settings (?)']) {
    await expectUsableDialog(page, button);
  }
});

for (const [name, files] of Object.entries(RECORDINGS)) {
  test(`every tab of ${name} fits every window`, async ({ page }) => {
    await drop(page, files);
    const ids = await page.getByRole('tab').evaluateAll((tabs) => tabs.map(({ id }) => id));
    expect(ids.length).toBeGreaterThan(2);
    for (const id of ids) {
      await page.locator(`#${id}`).click();
      await expectUsable(page, id);
    }
  });
}

test('a selected slice, its explanation and a menu fit every window', async ({ page }) => {
  await drop(page, example('game.json.gz'));
  await page.locator('.finding').first().click();
  await expect(page.getByRole('tabpanel')).toContainText('Causes');
  await expectUsable(page, 'the selection');
  await page.setViewportSize(WINDOWS[0]);
  await page.getByRole('tabpanel').getByRole('button', { name: 'More', exact: true }).tap();
  await expect(page.getByRole('menu')).toBeVisible();
  expect(await page.evaluate(layoutFaults)).toEqual([]);
});

test('what is covered, too wide or too small is found', async ({ page }) => {
  await page.setViewportSize(WINDOWS[0]);
  await page.evaluate(() => {
    const style = (selector, css) => Object.assign(document.querySelector(selector).style, css);
    style('.drop-zone', { position: 'relative' });
    style('.drop-zone h1', { position: 'absolute', inset: '0' });
    style('.examples', { width: '900px' });
    style('.brand', { height: '12px' });
  });
  expect(await page.evaluate(layoutFaults)).toEqual(
    expect.arrayContaining(['covered: Open files', 'scrolls sideways: welcome', 'too small to touch: Tideroot']),
  );
});
