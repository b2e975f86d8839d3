// Reading the heap panels, by their roles and names.
import { fixture } from './support.ts';

export const HPROF_PAIR = [fixture('jvm/jdk17-before.hprof.gz'), fixture('jvm/jdk17-after.hprof.gz')];
export const V8_PAIR = [fixture('v8/node-before.heapsnapshot.gz'), fixture('v8/node-after.heapsnapshot.gz')];

export const openTab = (page, name) => page.getByRole('tab', { name, exact: true }).click();
export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const table = (page, name) => page.locator(`table[aria-label="${name}"]`);
export const rows = (page, name) => table(page, name).locator('tbody tr');
export const row = (page, name, hasText) => rows(page, name).filter({ hasText }).first();

export const suspects = (page) => page.getByRole('listbox', { name: 'Leak suspects' }).getByRole('option');
export const selectedSuspect = (page) => suspects(page).and(page.locator('[aria-selected=true]'));

export const objectPane = (page) => page.getByRole('region', { name: 'Selected object' });
export const objectTitle = (page) => objectPane(page).getByRole('heading', { level: 2 });
/** The root, then a line for each step. */
export const chain = (page) => page.getByRole('list', { name: 'Chain', exact: true }).locator('> li');
export const noChain = (page) => page.getByRole('note', { name: 'Why there is no chain' });

/** Each with its heading and its chain. */
export const holders = (page) => page.getByRole('list', { name: 'Holders', exact: true }).locator('> li');
export const verdict = (page) => page.getByRole('note', { name: 'Verdict' });

export const historyBars = (page) => page.getByRole('figure', { name: 'Count in each heap' }).getByRole('button');

export async function chooseType(page, name) {
  await page.getByLabel('Filter types').fill(name);
  await page.locator(`td[title="${name}"]`).first().click();
}

export async function copiedBy(page, name) {
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await button(page, name).click();
  await page.getByRole('status').filter({ hasText: 'Copied' }).waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}
