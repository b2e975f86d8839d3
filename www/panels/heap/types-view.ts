// What the Types tab shows, which links in other tabs can set too.
import type { GroupBy } from '../../../pkg/tideroot.js';
import { is, kept } from '../../ui/kept.ts';

export type TypesView = 'all' | 'own' | 'growth';

/** A package or class loader. */
export interface TypeGroup {
  by: Exclude<GroupBy, 'type'>;
  key: string;
  name: string;
}

export const nameFilter = kept('types.filter', '', is.text);
export const chosenView = kept<TypesView | null>('types.view', null, is.nullable(is.oneOf('all', 'own', 'growth')));
/** Among groups, `group` is the selected row. Among types, it is the group that they are narrowed to. */
export const chosenGroup = kept<{ by: GroupBy; group?: TypeGroup }>(
  'types.group',
  { by: 'type' },
  is.record({
    by: is.oneOf('type', 'package', 'loader'),
    group: is.optional(is.record({ by: is.oneOf('package', 'loader'), key: is.name, name: is.name })),
  }),
);
