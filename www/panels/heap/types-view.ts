// What the Types tab shows, which links in other tabs can set too.
import type { GroupBy } from '../../../pkg/tideroot.js';
import { kept } from '../../state/kept.ts';

export type TypesView = 'all' | 'own' | 'growth';

/** A package or class loader. */
export interface TypeGroup {
  by: Exclude<GroupBy, 'type'>;
  key: string;
  name: string;
}

export const nameFilter = kept('');
export const chosenView = kept<TypesView | null>(null);
/** Among groups, `group` is the selected row. Among types, it is the group that they are narrowed to. */
export const chosenGroup = kept<{ by: GroupBy; group?: TypeGroup }>({ by: 'type' });
