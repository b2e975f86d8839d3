// Aiming at the timeline and reading it back, by what a user can see.
import { expect } from './support.ts';

export const MS = 1e6;

const ROW_HEIGHT = 18;

export const canvas = (page) => page.getByRole('region', { name: 'Timeline' }).locator('canvas');
export const trackNames = (page) => page.locator('.track-name .name');
export const track = (page, name) => page.locator('.track-name').filter({ has: page.getByText(name, { exact: true }) });
export const selectedName = (page) =>
  page.getByRole('tabpanel', { name: 'Selection' }).getByRole('heading', { level: 2 });
export const fact = (page, name) => page.getByRole('tabpanel').locator(`dt:text-is("${name}") + dd`);

export const show = (page, fromNs, toNs) => page.evaluate((view) => window.tideroot.show(view), { fromNs, toNs });

/** A Chrome trace event; times are in milliseconds. */
export const slice = (tid, name, start, length, more = {}) => ({
  ph: 'X',
  pid: 1,
  tid,
  name,
  ts: start * 1000,
  dur: length * 1000,
  ...more,
});

export const thread = (tid, name, pid = 1) => ({ ph: 'M', pid, tid, name: 'thread_name', args: { name } });

/** Until then, a click on the canvas may find nothing there. */
const untilDrawn = (page) => expect(page.locator('.timeline-plot')).toHaveAttribute('aria-busy', 'false');

/** The point on a row of a track that lies `share` of the way across the view. */
export async function pointOn(page, trackName, row, share): Promise<[number, number]> {
  await untilDrawn(page);
  const [plot, name] = [await canvas(page).boundingBox(), await track(page, trackName).boundingBox()];
  return [plot.x + plot.width * share, name.y + 2 + (row + 0.5) * ROW_HEIGHT];
}

/** The same on the ruler, which is level with the filter. */
export async function pointOnRuler(page, share): Promise<[number, number]> {
  const [plot, filter] = [await canvas(page).boundingBox(), await page.getByLabel('Filter tracks').boundingBox()];
  return [plot.x + plot.width * share, filter.y + 3];
}

export async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 3 });
  await page.mouse.up();
}

/** The times at a quarter and three quarters of the view, in milliseconds, as the ruler's tooltip gives them. */
export async function quartiles(page) {
  const times = [];
  for (const share of [0.25, 0.75]) {
    await page.mouse.move(0, 0);
    await expect(page.getByRole('tooltip')).toBeHidden();
    await page.mouse.move(...(await pointOnRuler(page, share)));
    times.push(1000 * Number((await page.getByRole('tooltip').innerText()).replace(/[^\d.]/g, '')));
  }
  return times;
}

export async function expectView(page, fromMs, toMs) {
  const length = toMs - fromMs;
  const error = ([early, late]) => Math.max(Math.abs(early - fromMs - length / 4), Math.abs(late - toMs + length / 4));
  await expect.poll(async () => error(await quartiles(page))).toBeLessThan(length / 100);
}

/** The canvas's colour at a point of the page, as `#rrggbb`. */
export const colorAt = (page, [x, y]) =>
  canvas(page).evaluate(
    (canvas, [x, y]) => {
      const { left, top } = canvas.getBoundingClientRect();
      const { data } = canvas
        .getContext('2d')
        .getImageData((x - left) * devicePixelRatio, (y - top) * devicePixelRatio, 1, 1);
      return `#${[...data.slice(0, 3)].map((part) => part.toString(16).padStart(2, '0')).join('')}`;
    },
    [x, y],
  );
