import { is, kept } from '../../ui/kept.ts';

/** What the editor holds; null until the user changes it. It comes with links, and only the user's own act runs it. */
export const sqlText = kept<string | null>('sql.text', null, is.nullable(is.text));
