// The commits that lead from one checkpoint to another, with the detours left out.

import { authorsOf, completionOf } from '../store/checkpoint-facts.ts';
import type { Checkpoint } from '../store/entries.ts';
import type { Store } from '../store/store.ts';
import type { Item } from '../store/trees.ts';
import { turnEndedAt } from './boundaries.ts';
import { type Commit, CommitGrouper, type Share } from './commit-grouper.ts';
import { type Route, type RouteSpan, routeBetween } from './route.ts';

function sharesByCheckpoint({ files }: Route): Map<Checkpoint | undefined, Share[]> {
  const paths = new Map<RouteSpan, string[]>();
  for (const [path, { made }] of files) {
    for (const span of made) {
      const known = paths.get(span);
      if (known) known.push(path);
      else paths.set(span, [path]);
    }
  }
  const shares = new Map<Checkpoint | undefined, Share[]>();
  for (const [{ checkpoint, author, operation }, own] of paths) {
    // The route counts a merge as the user's edit, but it is committed under its own name.
    const share: Share = { author: operation ? { ...author, by: 'rewind' } : author, paths: own };
    shares.set(checkpoint, [...(shares.get(checkpoint) ?? []), share]);
  }
  return shares;
}

/** If `from` has changes that were taken back since, the first commit takes them out. */
function takingBack(store: Store, route: Route, from: Checkpoint): Commit[] {
  const files = new Map<string, Item | null>();
  for (const [path, { lost }] of route.files) {
    if (lost[0]) files.set(path, store.trees.fileAt(lost[0].from.tree, path));
  }
  const later = route.checkpoints.slice(route.checkpoints.findIndex(({ id }) => id === from.id) + 1);
  const isCause = (checkpoint: Checkpoint) =>
    completionOf(checkpoint) && authorsOf(checkpoint)?.some(({ paths }) => paths.some((path) => files.has(path)));
  const checkpoint = later.find(isCause) ?? later.find((checkpoint) => completionOf(checkpoint)) ?? from;
  return files.size > 0 ? [{ subject: { kind: 'operation' }, checkpoint, files, isWhole: false }] : [];
}

/**
 * Each commit changes the one before it, starting with the files of `from`. `line` is the way by which the code came
 * from there to its last checkpoint. All must be local.
 */
export function commitsAlong(store: Store, from: Checkpoint, line: readonly Checkpoint[]): Commit[] {
  const to = line.at(-1);
  if (!to) return [];
  const route = routeBetween(store, from.id, to.id);
  const shares = sharesByCheckpoint(route);
  const onLine = new Set(line.map(({ id }) => id));
  const grouper = new CommitGrouper(store);
  const commits = takingBack(store, route, from);
  for (const checkpoint of route.checkpoints) {
    // A turn that was partly on a detour still ends where its agent said so.
    const counts = onLine.has(checkpoint.id) || shares.has(checkpoint) || turnEndedAt(checkpoint);
    if (counts) commits.push(...grouper.add(checkpoint, shares.get(checkpoint) ?? []));
    if (checkpoint.id === to.id) break;
  }
  return [...commits, ...grouper.finish()].filter(({ files }) => files.size > 0);
}
