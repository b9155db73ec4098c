// Finds the deleted and the added files that are really one file under a new name.

import { splitLines } from '../base/text.ts';
import type { Change } from '../store/changes.ts';
import { changesBetween } from '../store/changes.ts';
import type { Snapshot } from '../store/snapshot.ts';
import type { Store } from '../store/store.ts';
import type { Item } from '../store/trees.ts';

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

/** Gives the name that a new file had before. */
export type RenameFinder = (path: string, item: Item | null) => string | undefined;

/** A deleted file that has turned up unchanged can only be the old name of such a copy. */
export function renameFinder(store: Store, from: Snapshot, to: Snapshot): RenameFinder {
  const changes = changesBetween(store, from, to);
  const added = new Set(changes.flatMap(({ before, after }) => (before ? [] : after?.id)));
  const moved = new Map<string | undefined, Change[]>();
  const gone: Change[] = [];
  for (const change of changes.filter(({ after }) => !after)) {
    const id = change.before?.id;
    if (added.has(id)) moved.set(id, [...(moved.get(id) ?? []), change]);
    else gone.push(change);
  }
  return (path, item) => {
    const candidates = (moved.get(item?.id) ?? gone).filter((change) => change.path !== path);
    return withRenames(store, [...candidates, { path, before: null, after: item }]).at(-1)?.from;
  };
}
