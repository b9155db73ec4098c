import { type ChangedFile, type Item, isLink } from '../../../operations/index.ts';

const permissions = ({ mode }: Item): string => (mode & 0o7777).toString(8);

/** All that is true of a change besides its lines. */
export function remarksOn({ before, after, from }: ChangedFile): string[] {
  if (!before || !after) {
    const item = before ?? after;
    const mode = item && !isLink(item.mode) && item.mode & 0o100 ? ['executable'] : [];
    return [`${before ? 'deleted' : 'new'}${item && isLink(item.mode) ? ' link' : ''}`, ...mode];
  }
  const renamed = from === undefined ? [] : [`renamed from ${from}`];
  if (isLink(before.mode) !== isLink(after.mode))
    return [...renamed, isLink(after.mode) ? 'file became a link' : 'link became a file'];
  if (isLink(after.mode)) return [...renamed, 'link'];
  return before.mode === after.mode ? renamed : [...renamed, `mode ${permissions(before)} → ${permissions(after)}`];
}
