// A plan's notes about changes that it cannot take back: ignored files that were never captured, and edits outside the
// project.

import { dirname } from 'node:path';
import { isSelected, isWithin } from '../../../base/project-paths.ts';
import { opensStep } from '../../../model/boundaries.ts';
import { storyOf } from '../../../model/story.ts';
import { Timeline } from '../../../model/timeline.ts';
import { stateAt, vanishedBetween } from '../../../store/changes.ts';
import { authorsOf, stepEndedAt, takenAt, toolOf } from '../../../store/checkpoint-facts.ts';
import type { Anchor, Checkpoint } from '../../../store/entries.ts';
import type { CheckpointId } from '../../../store/ids.ts';
import { findProject } from '../../../store/locations.ts';
import type { Omitted } from '../../../store/private-files.ts';
import type { Snapshot, SnapshotView } from '../../../store/snapshot.ts';
import type { Store } from '../../../store/store.ts';
import { isUnnamedPrivate } from '../../../store/trees.ts';
import { otherPlacesOf } from '../../../store/visits.ts';
import type { Context } from '../../core/context.ts';
import type { OutsideEdit, PlanNote } from '../codes.ts';
import type { Selection } from './selection.ts';

/** The ignored paths that were left out of `from`, and are missing from each of the later snapshots. */
export function vanishedNotes(
  store: Store,
  from: Snapshot,
  later: readonly Snapshot[],
  paths: readonly string[],
): PlanNote[] {
  const [first = [], ...others] = later.map((snapshot) => vanishedBetween(store, from, snapshot));
  const gone = first
    .filter(({ path }) => isSelected(path, paths) || paths.some((named) => isWithin(named, path)))
    .filter(({ path }) => others.every((list) => list.some((other) => other.path === path)));
  return gone.length > 0 ? [{ kind: 'vanished', paths: gone }] : [];
}

/**
 * A checkpoint that did not capture a private file cannot bring it back, but the one just before its deletion may.
 * `later` is oldest first.
 */
export function recordedLaterNotes(
  store: Store,
  target: Snapshot,
  later: readonly Checkpoint[],
  present: Snapshot,
  paths: readonly string[],
): PlanNote[] {
  const [then, now] = [store.snapshots.view(target), store.snapshots.view(present)];
  const isUnknownAndGone = (path: string) =>
    !then.file(path) && !now.file(path) && then.whyAbsent(path) && !now.whyAbsent(path);
  const holders = new Map<string, CheckpointId>();
  for (const [index, checkpoint] of later.entries()) {
    const before = later[index - 1];
    if (!before || before.extra === checkpoint.extra) continue;
    const authors = authorsOf(checkpoint) ?? [];
    for (const path of authors.flatMap((author) => author.paths))
      if (
        isSelected(path, paths) &&
        isUnknownAndGone(path) &&
        isUnnamedPrivate(store.snapshots.view(before).file(path))
      )
        holders.set(path, before.id);
  }
  const heldBy = (checkpoint: CheckpointId) => [...holders].flatMap(([path, id]) => (id === checkpoint ? [path] : []));
  return [...new Set(holders.values())].map((checkpoint) => ({
    kind: 'recorded-later',
    paths: heldBy(checkpoint),
    checkpoint,
  }));
}

/** The checkpoint that another project took before the same step. */
function heldElsewhere(store: Store, path: string, { anchor }: Checkpoint): OutsideEdit['heldBy'] {
  const project = findProject(store.host, dirname(path));
  const there = anchor && otherPlacesOf(store, anchor.session).find((other) => other.project === project);
  const isSameCall = (other: Anchor | undefined) =>
    other?.session === anchor?.session && other?.callId === anchor?.callId && other?.hash === anchor?.hash;
  for (const other of there ? Timeline.of(there).newestFirst() : [])
    if (there && opensStep(other) && isSameCall(other.anchor)) return { project: there.project, checkpoint: other.id };
  return undefined;
}

/** `work` is oldest first. A step that never ended is left out, since it was most likely refused. */
export function outsideNotes(store: Store, work: readonly Checkpoint[]): PlanNote[] {
  const firstSteps = new Map<string, Checkpoint>();
  for (const end of work) {
    if (end.trigger !== 'post-tool') continue;
    for (const path of toolOf(end)?.outside ?? [])
      if (!firstSteps.has(path)) firstSteps.set(path, work.find(({ id }) => id === stepEndedAt(end)) ?? end);
  }
  const edits = Array.from(firstSteps, ([path, step]) => ({ path, heldBy: heldElsewhere(store, path, step) }));
  return edits.length > 0 ? [{ kind: 'outside', edits }] : [];
}

/** The notes on vanished files and on outside edits, for the turn or step that a revert takes back. */
export function unrevertedNotes(
  { store }: Context,
  named: CheckpointId,
  present: Snapshot,
  selection: Selection,
): PlanNote[] {
  const { paths } = selection;
  const { subject, between } = storyOf(store, Timeline.of(store).get(named));
  const later = Timeline.of(store)
    .since(subject.id)
    .filter((checkpoint) => checkpoint.turn === subject.id || stepEndedAt(checkpoint) === subject.id);
  const ends = later.map((end): Stretch => [end, end]);
  return [
    ...(between ? lostNotes(store, [between, ...ends], [between[0], present], selection) : []),
    ...(between ? vanishedNotes(store, between[0], [between[1], present], paths) : []),
    ...(paths.length === 0 ? outsideNotes(store, [subject, ...later.reverse()]) : []),
  ];
}

/** The paths that were left out at one end of a stretch, and changed or went during it. */
function changedUncaptured(store: Store, from: Snapshot, to: Snapshot): Omitted[] {
  if (from.extra === to.extra) return [];
  const [a, b] = [store.snapshots.view(from), store.snapshots.view(to)];
  const { restamped, unnamed } = a.private.compare(b.private);
  const hasOtherSize =
    (held: SnapshotView, unheld: SnapshotView) =>
    ({ path }: Omitted) => {
      const [item, stamp] = [held.file(path), unheld.private.stamp(path)];
      return item !== null && stamp !== undefined && store.content(item).length !== stamp.size;
    };
  const grown = b.private.compare(a.private).unnamed.filter(hasOtherSize(a, b));
  const changed = [...restamped, ...unnamed.filter(hasOtherSize(b, a)), ...grown];
  return [
    ...changed.filter(({ path }) => a.private.outputFolderOf(path) === null),
    ...vanishedBetween(store, from, to),
  ];
}

type Stretch = readonly [from: Snapshot, to: Snapshot | Checkpoint];

/** Not even the size and time are kept of a file that the user has opted out, but an edit tool names it. */
function editedUncaptured(store: Store, [, end]: Stretch): Omitted[] {
  const step = 'trigger' in end ? takenAt(end, 'post-tool') : undefined;
  const named = step?.tool.paths ?? [];
  return named.flatMap((path) => {
    const view = store.snapshots.view(end);
    const reason = view.file(path) ? undefined : view.private.omission(path)?.reason;
    return reason ? { path, isFolder: false, reason } : [];
  });
}

/** What the rewound work did to files that can neither be brought back nor made again. */
export function lostNotes(
  store: Store,
  stretches: readonly Stretch[],
  [target, present]: readonly [Snapshot, Snapshot],
  { paths, except }: Selection,
): PlanNote[] {
  const [then, now] = [store.snapshots.view(target), store.snapshots.view(present)];
  // What no checkpoint holds cannot be written, and what the safety checkpoint could not hold must not be overwritten.
  const isOutOfReach = (path: string) =>
    then.file(path)
      ? !now.file(path) && now.private.omission(path)
      : then.private.omission(path) && stateAt(store, target, path).kind === 'unknown';
  const lost = stretches
    .flatMap((stretch) => [...changedUncaptured(store, ...stretch), ...editedUncaptured(store, stretch)])
    .filter(({ path, reason }) => reason !== 'regenerable' && isOutOfReach(path))
    .filter(({ path }) => isSelected(path, paths) && !except.some((excepted) => isWithin(path, excepted)));
  return lost.length > 0 ? [{ kind: 'lost', paths: [...new Map(lost.map((one) => [one.path, one])).values()] }] : [];
}
