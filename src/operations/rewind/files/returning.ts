// What a return to a checkpoint wants each file to become.

import { pathIn, statPath } from '../../../adapters/workspace/read-file.ts';
import { Refusal } from '../../../base/errors.ts';
import { isSelected } from '../../../base/project-paths.ts';
import type { Ownership } from '../../../model/ownership.ts';
import type { FileState } from '../../../store/changes.ts';
import { stateAt } from '../../../store/changes.ts';
import type { Checkpoint } from '../../../store/entries.ts';
import { isLocal } from '../../../store/entries.ts';
import type { Snapshot } from '../../../store/snapshot.ts';
import { IGNORED, snapshotOf } from '../../../store/snapshot.ts';
import type { Store } from '../../../store/store.ts';
import type { Item } from '../../../store/trees.ts';
import { gitMode, sameItem } from '../../../store/trees.ts';
import type { Context } from '../../context.ts';
import type { PlanNote } from '../codes.ts';
import { lastVersionHint } from './last-version.ts';
import type { Patcher } from './patcher.ts';
import { patcherOf } from './patcher.ts';
import { isMadeByEditSince, othersChangeSince } from './private-authors.ts';
import type { Strategy } from './strategy.ts';
import { decisionFor, UNCHANGED } from './strategy.ts';

/** Takes back the owner's changes alone. */
function ownersPatcher(project: Context, target: Snapshot, present: Snapshot, ownership: Ownership): Patcher {
  const runs = [...ownership.paths()].map((path) => [path, ownership.ownersWayBack(path)] as const);
  const byPath = new Map(runs.filter(([, changes]) => changes.length > 0));
  return patcherOf(project, { byPath, from: target, towards: target, label: 'before the agent' }, present);
}

function stateAtTarget(store: Store, target: Checkpoint, path: string): FileState {
  const state = stateAt(store, target, path);
  // A file's first capture on this machine says nothing about what it was in a checkpoint from another one.
  return state.kind === 'first-capture' && !isLocal(target) ? { kind: 'unknown', reason: IGNORED } : state;
}

/** A checkpoint from elsewhere knows only the executable bit, so the file's other permissions stay. */
function withLocalMode(item: Item | null, now: Item | null): Item | null {
  return item && now && gitMode(now.mode) === gitMode(item.mode) ? { ...item, mode: now.mode } : item;
}

export function returningStrategy(
  project: Context,
  target: Checkpoint,
  present: Snapshot,
  ownership: Ownership,
  onlyAgent: boolean,
): Strategy {
  const { store } = project;
  const patcher = onlyAgent ? ownersPatcher(project, target, present, ownership) : null;
  const edited = isLocal(target) ? store.summary().edited.map(({ path }) => path) : [];
  return {
    target: snapshotOf(target),
    // Most checkpoints from elsewhere record no empty folders, so following one would delete ours. It is followed only
    // in a new project, which has none.
    isWhole: isLocal(target) ? !onlyAgent : !store.summary().head,
    isMerging: false,
    isReversal: target.begins !== undefined,
    keepsOthersWork: onlyAgent,
    othersChange: (path) =>
      isLocal(target) ? othersChangeSince(store, target, present, ownership, onlyAgent, path) : null,
    isMadeByEdit: (path) => isLocal(target) && isMadeByEditSince(store, target, ownership, path),
    paths: (differing) => [...differing, ...edited, ...(patcher?.paths ?? [])],
    decide(path, now) {
      const state = stateAtTarget(store, target, path);
      if (state.kind === 'unknown')
        return now ? { kind: 'leave', reason: { kind: 'not-captured-then', cause: state.reason } } : UNCHANGED;
      const parties = ownership.partiesTo(path, onlyAgent);
      if (!patcher)
        return decisionFor({ item: isLocal(target) ? state.item : withLocalMode(state.item, now) }, now, parties);
      const decision = decisionFor(patcher.apply(path), now, parties);
      if (decision.kind !== 'unchanged' || sameItem(now, state.item)) return decision;
      return { kind: 'leave', reason: { kind: 'changed-by', party: ownership.lastOtherParty(path) } };
    },
  };
}

export function firstCaptureNotes(store: Store, target: Checkpoint, changed: readonly string[]): PlanNote[] {
  const edited = new Set(store.summary().edited.map(({ path }) => path));
  const paths = changed.filter(
    (path) => edited.has(path) && stateAtTarget(store, target, path).kind === 'first-capture',
  );
  return paths.length > 0 ? [{ kind: 'first-capture', paths }] : [];
}

export function checkPathsExist(project: Context, target: Snapshot, paths: readonly string[]): void {
  const { store } = project;
  const view = store.snapshots.view(target);
  const isKnown = (path: string) =>
    statPath(pathIn(store.project, path)) ||
    view.file(path) ||
    view.whyAbsent(path) ||
    view.ignores(path) ||
    view.anyFolder(path) !== null ||
    store.summary().edited.some((edited) => isSelected(edited.path, [path]));
  const unknown = paths.find((path) => !isKnown(path));
  if (unknown === undefined) return;
  const otherwise = unknown.startsWith('-') ? 'Options go before `--`.' : 'Check the spelling. No checkpoint has it.';
  throw new Refusal(
    'not-found',
    `${unknown} is neither in that checkpoint nor in the project.`,
    lastVersionHint(project, unknown) ?? otherwise,
  );
}
