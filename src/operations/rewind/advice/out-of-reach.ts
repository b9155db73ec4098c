// The changes that a plan cannot take back: ignored files that were never captured, and edits outside the project.

import { basename, dirname } from 'node:path';
import { isSelected, isWithin, projectPathsOf } from '../../../base/project-paths.ts';
import { shellLine } from '../../../base/text.ts';
import { opensStep } from '../../../model/boundaries.ts';
import { checkpointDetails } from '../../../model/checkpoint-details.ts';
import { Timeline } from '../../../model/timeline.ts';
import { filesWrittenBy } from '../../../model/written-files.ts';
import { stateAt, vanishedBetween } from '../../../store/changes.ts';
import { stepEndedAt, takenAt, toolOf } from '../../../store/checkpoint-facts.ts';
import type { Anchor, Checkpoint, Taken } from '../../../store/entries.ts';
import { type CheckpointId, shortId } from '../../../store/ids.ts';
import { findProject } from '../../../store/locations.ts';
import type { Omitted } from '../../../store/private-files.ts';
import type { Snapshot, SnapshotView } from '../../../store/snapshot.ts';
import type { Store } from '../../../store/store.ts';
import { otherPlacesOf } from '../../../store/visits.ts';
import { selectionOf } from '../files/goal.ts';
import type { Selection } from '../files/inputs.ts';
import type { Advice, Caveats } from '../plan.ts';
import { type Subject, warning } from './subject.ts';

type Stretch = readonly [from: Snapshot, to: Snapshot | Checkpoint];

/** The ignored paths that were left out of `from`, and are missing from each of the later snapshots. */
function vanishedSince(store: Store, from: Snapshot, later: readonly Snapshot[], paths: readonly string[]): Omitted[] {
  const [first = [], ...others] = later.map((snapshot) => vanishedBetween(store, from, snapshot));
  return first
    .filter(({ path }) => isSelected(path, paths) || paths.some((named) => isWithin(named, path)))
    .filter(({ path }) => others.every((list) => list.some((other) => other.path === path)));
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

/** Not even the size and time are kept of a file that the user has opted out, but an edit or a command may name it. */
function editedUncaptured(store: Store, [, end]: Stretch): Omitted[] {
  const step = 'trigger' in end ? takenAt(end, 'post-tool') : undefined;
  const named = step?.tool.paths ?? (step && !step.exit ? namedByCommand(store, step) : []);
  return named.flatMap((path) => {
    const view = store.snapshots.view(end);
    const reason = view.file(path) ? undefined : view.private.omission(path)?.reason;
    return reason ? { path, isFolder: false, reason } : [];
  });
}

function namedByCommand(store: Store, end: Taken<'post-tool'>): string[] {
  const { kind, detail, command = detail } = toolOf(Timeline.of(store).find(end.step)) ?? end.tool;
  const written = kind === 'shell' ? filesWrittenBy(command) : [];
  const files = store.snapshots.view(end).private;
  return projectPathsOf(store.project, written).filter((path) => {
    const omitted = files.omission(path);
    return omitted?.path === path && (omitted.reason === 'barred' || omitted.reason === 'turned-off');
  });
}

/** What the rewound work did to files that can neither be brought back nor made again. */
function lostIn(
  store: Store,
  stretches: readonly Stretch[],
  [target, present]: readonly [Snapshot, Snapshot],
  { paths, except }: Selection,
): Omitted[] {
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
  return [...new Map(lost.map((one) => [one.path, one])).values()];
}

/** The turn or step that a revert takes back, with the checkpoints that were taken in it, newest first. */
function revertedWork(store: Store, named: CheckpointId) {
  const timeline = Timeline.of(store);
  const { subject, between } = checkpointDetails(store, timeline.get(named));
  const isPartOfIt = (checkpoint: Checkpoint) =>
    checkpoint.turn === subject.id || stepEndedAt(checkpoint) === subject.id;
  return { start: subject, between, later: timeline.since(subject.id).filter(isPartOfIt) };
}

export function outOfReach({
  project: { store },
  plan,
  present,
  ownership,
}: Subject): Pick<Caveats, 'lost' | 'vanished'> {
  const { goal, options } = plan;
  const now = present.snapshot;
  if (goal?.kind === 'return') {
    const target = Timeline.of(store).get(goal.target);
    return {
      lost: lostIn(store, ownership?.stretchesOfWork(now) ?? [], [target, now], selectionOf(goal, options)),
      vanished: vanishedSince(store, target, [now], goal.paths),
    };
  }
  const work = goal?.kind === 'revert' ? revertedWork(store, goal.target) : undefined;
  if (!goal || !work?.between) return { lost: [], vanished: [] };
  const [before, after] = work.between;
  const stretches = [work.between, ...work.later.map((end): Stretch => [end, end])];
  return {
    lost: lostIn(store, stretches, [before, now], selectionOf(goal, options)),
    vanished: vanishedSince(store, before, [after, now], goal.paths),
  };
}

/** The checkpoints of the work that goes back, oldest first. None if only some paths do. */
function rewoundWork({ project: { store }, plan: { goal }, ownership }: Subject): Checkpoint[] {
  if (!goal || goal.paths.length > 0) return [];
  if (goal.kind === 'revert') {
    const { start, later } = revertedWork(store, goal.target);
    return [start, ...later.reverse()];
  }
  if (goal.kind !== 'return' || goal.isReversal || !ownership) return [];
  return ownership.checkpoints.filter(({ conversation }) => ownership.takes(conversation));
}

/** The checkpoint that another project took before the same step. */
function heldElsewhere(store: Store, path: string, { anchor }: Checkpoint) {
  const project = findProject(store.host, dirname(path));
  const there = anchor && otherPlacesOf(store, anchor.session).find((other) => other.project === project);
  const isSameCall = (other: Anchor | undefined) =>
    other?.session === anchor?.session && other?.callId === anchor?.callId && other?.hash === anchor?.hash;
  for (const other of there ? Timeline.of(there).newestFirst() : [])
    if (there && opensStep(other) && isSameCall(other.anchor)) return { project: there.project, checkpoint: other.id };
  return undefined;
}

export function* aboutOutsideEdits(subject: Subject): Iterable<Advice> {
  const work = rewoundWork(subject);
  const firstSteps = new Map<string, Checkpoint>();
  for (const end of work) {
    // A step that never ended was most likely refused.
    if (end.trigger !== 'post-tool') continue;
    for (const path of toolOf(end)?.outside ?? [])
      if (!firstSteps.has(path)) firstSteps.set(path, work.find(({ id }) => id === stepEndedAt(end)) ?? end);
  }
  const edits = [...firstSteps]
    .map(([path, step]) => ({ path, heldBy: heldElsewhere(subject.project.store, path, step) }))
    .filter(({ heldBy }) => !heldBy || !subject.covered.includes(heldBy.project));
  if (edits.length === 0) return;
  const waysBack = edits.flatMap(({ path, heldBy }) => {
    if (!heldBy) return [];
    const words = ['rewind-tui', '-C', heldBy.project, 'restore', shortId(heldBy.checkpoint), '--', path];
    return `\`${shellLine(words)}\` takes ${edits.length === 1 ? 'it' : basename(path)} back.`;
  });
  yield warning(
    [`Edits outside the project stay: ${edits.map(({ path }) => path).join(', ')}.`, ...waysBack].join(' '),
  );
}
