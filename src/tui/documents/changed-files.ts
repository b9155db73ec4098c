// A list of changes as people think of it: with renames found, and each oddity named.
import type { Change } from '../../store/changes.ts';
import type { Store } from '../../store/store.ts';
import { type Item, isLink } from '../../store/trees.ts';
import { splitLines } from '../../timeline/line-diff.ts';

export interface ChangedFile extends Change {
  /** Its earlier name, if it was renamed. */
  readonly from?: string;
}

const MOST_PAIRS_COMPARED = 100;
const LARGEST_COMPARED = 256 * 1024;

/** The share of lines that two files have in common. */
function likeness(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return [...a].filter((line) => b.has(line)).length / Math.max(1, a.size, b.size);
}

export function withRenames(store: Store, changes: readonly Change[]): ChangedFile[] {
  const deleted = new Set(changes.filter(({ after }) => !after));
  const added = changes.filter(({ before }) => !before);
  const byContent = new Map([...deleted].map((change) => [change.before?.id, change]));
  const origins = new Map<Change, Change>();
  const pair = (change: Change, origin: Change | undefined) =>
    origin && deleted.delete(origin) && origins.set(change, origin);
  for (const change of added) pair(change, byContent.get(change.after?.id));

  const unpaired = added.filter((change) => !origins.has(change));
  if (deleted.size > 0 && unpaired.length * deleted.size <= MOST_PAIRS_COMPARED) {
    const linesOf = (item: Item | null) => {
      const data = item && store.objects.tryRead(item.id);
      return new Set(
        data && data.length <= LARGEST_COMPARED
          ? splitLines(data.toString()).filter((line) => line.trim().length > 2)
          : [],
      );
    };
    const old = new Map([...deleted].map((change) => [change, linesOf(change.before)]));
    for (const change of unpaired) {
      const lines = linesOf(change.after);
      pair(
        change,
        [...deleted].find((origin) => likeness(old.get(origin) ?? new Set(), lines) > 0.5),
      );
    }
  }
  return changes
    .filter((change) => change.after || deleted.has(change))
    .map((change) => {
      const origin = origins.get(change);
      return origin ? { ...change, before: origin.before, from: origin.path } : change;
    });
}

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
