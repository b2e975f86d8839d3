// What `open` and `pack` share: the built site, the files, and the view to start at.
import { accessSync, constants, statSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { unreadable, usageError } from '../../client/commands.ts';
import { type Link, parseLink, TABS } from '../../client/link.ts';
import { filesAt, reasonOf } from '../host/files.ts';
import { BASE_FLAG, choiceFlag, HEAP_FLAG, LOAD_FLAGS, RANGE_FLAGS, textFlag, type Values } from '../terminal/flags.ts';

/** Seen from the bundle in lib/. */
export const SITE = fileURLToPath(new URL('../dist', import.meta.url));

export const VIEW_FLAGS = {
  view: textFlag('LINK', 'start at the view of a link copied from the page'),
  timeUnit: LOAD_FLAGS.timeUnit,
  align: LOAD_FLAGS.align,
  ...RANGE_FLAGS,
  tab: { ...choiceFlag(TABS, 'the panel: stats, flame, leaks, types and so on'), value: 'ID' },
  search: textFlag('TEXT', 'search the timeline'),
  ...HEAP_FLAG,
  ...BASE_FLAG,
  type: textFlag('NAME', 'select a type'),
  object: textFlag('ID', 'select an object'),
};

export function startingView(flags: Values<typeof VIEW_FLAGS>): Pick<Link, 'place' | 'settings'> {
  const { view = '', fromNs, toNs, search, timeUnit, align, ...named } = flags;
  const { place, settings } = parseLink(view.slice(view.indexOf('#') + 1));
  if (toNs !== undefined && toNs < (fromNs ?? 0)) throw usageError('--from is later than --to');
  if (fromNs !== undefined || toNs !== undefined)
    place.view = { fromNs: fromNs ?? 0, toNs: toNs ?? Number.MAX_SAFE_INTEGER };
  if (search) place.search = { text: search, regex: false };
  if ((named.heap ?? named.base) !== undefined) place.heapsInFileOrder = false;
  return {
    place: { ...place, ...named },
    settings: { ...settings, timeUnit: timeUnit ?? settings.timeUnit, align: align ?? settings.align },
  };
}

/** With each folder's files in its place, under the names by which the page knows a dropped folder's. */
export function readableFiles(given: string[]): { path: string; name: string; modifiedMs: number }[] {
  return given.flatMap((top) =>
    filesAt(top).map((path) => {
      try {
        accessSync(path, constants.R_OK);
        const stats = statSync(path);
        if (!stats.isFile()) throw new Error('this is not a plain file');
        const name = relative(dirname(resolve(top)), path).replaceAll(sep, '/');
        return { path, name, modifiedMs: Math.floor(stats.mtimeMs) };
      } catch (thrown) {
        throw unreadable(`${path}: ${reasonOf(thrown)}`);
      }
    }),
  );
}
