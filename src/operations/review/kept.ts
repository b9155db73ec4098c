// The versions that the user has kept lie over a review's base, until the file goes another way.
//
//   keep, then the agent edits the file again       compared with the kept version
//   keep, then commit a part of it                  the same, since a commit changes no file
//   keep, then the agent takes it all back          the same, so the user sees that it did
//   keep, then commit all of it, stash or rewind    the file has been as the base has it, so compared with the base
//   keep, then switch to another branch             compared with the base

import { comparePaths } from '../../base/project-paths.ts';
import { take } from '../../base/sequences.ts';
import { pathsOf, spansBetween } from '../../model/spans.ts';
import { Timeline } from '../../model/timeline.ts';
import { type Change, differences, isIgnoredChange } from '../../store/changes.ts';
import { authorsOf } from '../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { type KeptFile, storeKeptCopy } from '../../store/review-state.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { sameItem } from '../../store/trees.ts';
import { type Base, fileInBase } from './base.ts';

const FURTHEST_BACK = 5000;

function outdatedAmong(store: Store, base: Base, kept: readonly KeptFile[], now: Snapshot): Set<KeptFile> {
  const idIn = (snapshot: Snapshot, { path }: KeptFile) => store.snapshots.view(snapshot).file(path)?.id ?? null;
  const baseId = ({ path }: KeptFile) => fileInBase(store, base, path)?.id ?? null;
  const hasNewBase = (file: KeptFile) => baseId(file) !== file.over;
  const outdated = new Set<KeptFile>();
  const unsettled = new Map(kept.map((file) => [file.path, file]));
  let child: Checkpoint | undefined;
  for (const checkpoint of take(Timeline.of(store).newestFirst(), FURTHEST_BACK)) {
    if (unsettled.size === 0) break;
    // Every step of an agent has a checkpoint, so a change since the newest one was made by someone else.
    if (!child)
      for (const file of kept)
        if (idIn(now, file) === baseId(file) && idIn(checkpoint, file) !== baseId(file)) outdated.add(file);
    for (const span of child ? spansBetween(checkpoint, child, authorsOf(child)) : []) {
      const { by } = span.author;
      for (const file of pathsOf(store, span).flatMap((path) => unsettled.get(path) ?? [])) {
        const isAsBase = idIn(span.to, file) === baseId(file);
        if (by === 'git' || (isAsBase && (by !== 'agent' || hasNewBase(file)))) outdated.add(file);
      }
    }
    for (const file of [...unsettled.values()].filter(({ at }) => at === checkpoint.id)) {
      if (hasNewBase(file) && idIn(checkpoint, file) === baseId(file)) outdated.add(file);
      unsettled.delete(file.path);
    }
    child = checkpoint;
  }
  // Clean-up has taken the checkpoints that these were kept at.
  for (const file of unsettled.values()) if (hasNewBase(file)) outdated.add(file);
  return outdated;
}

/** A file that is just as it was kept stays kept whatever has happened meanwhile, such as a stash and its pop. */
export function stillKept(store: Store, base: Base, kept: readonly KeptFile[], now: Snapshot): KeptFile[] {
  const differing = kept.filter(({ path, item }) => !sameItem(item, store.snapshots.view(now).file(path)));
  const outdated = outdatedAmong(store, base, differing, now);
  for (const file of differing) if (file.item && !storeKeptCopy(store, file.item)) outdated.add(file);
  return kept.filter((file) => !outdated.has(file));
}

/** Ignored files are no part of a review, as they are none of a commit. */
export function unreviewedChanges(store: Store, base: Base, saved: readonly KeptFile[], now: Snapshot): Change[] {
  const view = store.snapshots.view(now);
  const kept = new Map(stillKept(store, base, saved, now).map(({ path, item }) => [path, item]));
  const differing = differences(store, store.snapshots.view(base.snapshot), view).files.map(({ path }) => path);
  const paths = [...new Set([...differing, ...base.committed.keys(), ...kept.keys()])].sort(comparePaths);
  return paths.flatMap((path) => {
    const [before, after] = [kept.has(path) ? kept.get(path) : fileInBase(store, base, path), view.file(path)];
    if (before === undefined || sameItem(before, after) || (!after && view.whyAbsent(path))) return [];
    const change = { path, before, after };
    return isIgnoredChange(change) ? [] : [change];
  });
}
