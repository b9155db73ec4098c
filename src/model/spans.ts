// Who changed what, as the journal records it.
//
// Each checkpoint divides the files that differ from its parent among their authors. One author's share is a span.
// Say that Claude is writing `a.ts` while you save `notes.md`:
//
//   1 pre-tool  Write a.ts
//   2 post-tool             authors: [agent, turn 0, step 1: a.ts], [user: notes.md]
//
// Checkpoint 2 has two spans. The first belongs to step 1 and to its turn, and the second is "Your edits". A span may
// be recorded by anyone's checkpoint: another session's hook can fire while this step runs. So the changes of a turn
// are the spans that name it, and never the difference between its first checkpoint and its last.

import { comparePaths } from '../base/project-paths.ts';
import { type Change, changesBetween, hasChanged } from '../store/changes.ts';
import type { Authorship } from '../store/entries.ts';
import { DamagedObject } from '../store/objects.ts';
import { type Snapshot, snapshotOf } from '../store/snapshot.ts';
import type { Store } from '../store/store.ts';
import { sameItem } from '../store/trees.ts';

export interface Span {
  readonly from: Snapshot;
  readonly to: Snapshot;
  readonly author: Authorship;
  /** All the authors of the same interval. */
  readonly authors: readonly Authorship[];
}

export function spansBetween(parent: Snapshot, child: Snapshot, authors: readonly Authorship[] = []): Span[] {
  return authors.map((author) => ({ from: snapshotOf(parent), to: snapshotOf(child), author, authors }));
}

/** The journal lists only the first paths of a large span. The rest are found by comparing the two snapshots. */
const listsAllPaths = ({ files, paths }: Authorship): boolean => files === paths.length;

export function pathsOf(store: Store, { from, to, author, authors }: Span): readonly string[] {
  if (listsAllPaths(author)) return author.paths;
  const others = new Set(authors.filter(listsAllPaths).flatMap(({ paths }) => paths));
  try {
    return changesBetween(store, from, to)
      .map(({ path }) => path)
      .filter((path) => !others.has(path));
  } catch (error) {
    // Damage to one checkpoint must not bar the way to the sound ones around it.
    if (error instanceof DamagedObject) return author.paths;
    throw error;
  }
}

/** Whether `pathsOf` has this path. It costs the same however large the span is. */
export function isInSpan(store: Store, { from, to, author, authors }: Span, path: string): boolean {
  if (author.paths.includes(path)) return true;
  if (listsAllPaths(author) || authors.some(({ paths }) => paths.includes(path))) return false;
  try {
    return hasChanged(store, from, to, path);
  } catch (error) {
    if (error instanceof DamagedObject) return false;
    throw error;
  }
}

/** For each path, the spans that changed it, oldest first. */
export function spansByPath<S extends Span>(store: Store, spans: readonly S[]): Map<string, S[]> {
  const byPath = new Map<string, S[]>();
  for (const span of spans) {
    for (const path of pathsOf(store, span)) {
      const known = byPath.get(path);
      if (known) known.push(span);
      else byPath.set(path, [span]);
    }
  }
  return byPath;
}

/** What some spans did to one file, oldest first. Those with nobody else's change between them count as one. */
export function runsOf(store: Store, path: string, spans: readonly Span[]): Change[] {
  const runs: Change[] = [];
  for (const { from, to } of spans) {
    const before = store.snapshots.view(from).file(path);
    const after = store.snapshots.view(to).file(path);
    const last = runs.at(-1);
    if (last && sameItem(last.after, before)) runs[runs.length - 1] = { ...last, after };
    else runs.push({ path, before, after });
  }
  return runs;
}

/** What some work changed in all: each path from before the first span that touched it to after the last. */
export function changesOf(store: Store, { spans }: { readonly spans: readonly Span[] }): Change[] {
  const fileIn = (snapshot: Snapshot | undefined, path: string) =>
    snapshot ? store.snapshots.view(snapshot).file(path) : null;
  return [...spansByPath(store, spans)]
    .map(([path, own]) => ({ path, before: fileIn(own[0]?.from, path), after: fileIn(own.at(-1)?.to, path) }))
    .filter(({ before, after }) => !sameItem(before, after))
    .sort((a, b) => comparePaths(a.path, b.path));
}

/**
 * The number of changes that `changesOf` would give. Only a file that several spans changed can have ended up as it
 * began, so only those are looked up.
 */
export function countFiles(store: Store, { spans }: { readonly spans: readonly Span[] }): number {
  const isUnchanged = (path: string, [first, ...later]: Span[]): boolean => {
    const last = later.at(-1);
    if (!first || !last) return false;
    return sameItem(store.snapshots.view(first.from).file(path), store.snapshots.view(last.to).file(path));
  };
  return [...spansByPath(store, spans)].filter(([path, own]) => !isUnchanged(path, own)).length;
}
