// What a return to a checkpoint wants each file to become.

import { databaseOf } from '../../../adapters/workspace/sqlite.ts';
import type { Ownership, TakingBack } from '../../../model/ownership.ts';
import type { Change, FileState } from '../../../store/changes.ts';
import { differences, stateAt } from '../../../store/changes.ts';
import { completionOf, intentOf, isLocal } from '../../../store/checkpoint-facts.ts';
import type { Checkpoint } from '../../../store/entries.ts';
import { EMPTY_TREE } from '../../../store/object-id.ts';
import type { Snapshot } from '../../../store/snapshot.ts';
import { IGNORED, SPARSE, sameSnapshot, snapshotOf } from '../../../store/snapshot.ts';
import type { Store } from '../../../store/store.ts';
import type { Item } from '../../../store/trees.ts';
import { gitMode, sameItem } from '../../../store/trees.ts';
import type { Context } from '../../core/context.ts';
import type { PrivateReason } from '../codes.ts';
import type { ReturnGoal } from './goal.ts';
import type { Patcher } from './patcher.ts';
import { patcherOf } from './patcher.ts';
import { isMadeByEditSince, othersChangeSince } from './private-authors.ts';
import type { FileDecision, Strategy } from './strategy.ts';
import { decisionFor, type FileKind, UNCHANGED } from './strategy.ts';
import { applyChanges } from './three-way.ts';
import { isOnlyTidiedByOthers } from './tidied-databases.ts';

export function stateAtTarget(store: Store, target: Checkpoint, path: string): FileState {
  const state = stateAt(store, target, path);
  // A file's first capture on this machine says nothing about what it was in a checkpoint from another one.
  return state.kind === 'first-capture' && !isLocal(target) ? { kind: 'unknown', reason: IGNORED } : state;
}

/** A checkpoint from elsewhere knows only the executable bit, so the file's other permissions stay. */
function withLocalMode(item: Item | null, now: Item | null): Item | null {
  return item && now && gitMode(now.mode) === gitMode(item.mode) ? { ...item, mode: now.mode } : item;
}

function whenUnknown(cause: string, now: Item | null): FileDecision {
  return now ? { kind: 'leave', reason: { kind: 'not-captured-then', cause } } : UNCHANGED;
}

/** For a checkpoint from elsewhere, of which no authors are known. */
function foreignStrategy({ store }: Context, target: Checkpoint): Strategy {
  return {
    target: snapshotOf(target),
    isMerging: false,
    isReversal: false,
    keepsOthersWork: false,
    // Most such checkpoints record no empty folders, so following one would delete ours. A new project has none.
    takesFolder: () => !store.summary().head,
    othersChange: () => null,
    settles: () => false,
    isMadeByEdit: () => false,
    paths: (differing) => differing,
    decide(path, now) {
      const state = stateAtTarget(store, target, path);
      if (state.kind === 'unknown') return whenUnknown(state.reason, now);
      return decisionFor({ item: withLocalMode(state.item, now) }, now, []);
    },
  };
}

/** One change where that can be, so that it leaves the user's lines alone, which they may have changed again since. */
function withSpared(project: Context, { spares = [], ...change }: TakingBack): Change[] {
  const { item, conflict } = applyChanges(project, change.after, spares, { label: null, isByLine: true });
  return conflict ? [change, ...spares] : [{ ...change, after: item }];
}

class Return implements Strategy {
  readonly target: Checkpoint;
  readonly isMerging = false;
  readonly isReversal: boolean;
  readonly keepsOthersWork: boolean;
  readonly #project: Context;
  readonly #goal: ReturnGoal;
  readonly #present: Snapshot;
  readonly #ownership: Ownership;
  readonly #tidied = new Map<string, boolean>();
  #patcher: Patcher | undefined;
  #folders: Set<string> | undefined;

  constructor(project: Context, goal: ReturnGoal, target: Checkpoint, present: Snapshot, ownership: Ownership) {
    this.target = target;
    this.isReversal = intentOf(target) !== undefined;
    this.keepsOthersWork = goal.scope !== 'everything';
    this.#project = project;
    this.#goal = goal;
    this.#present = present;
    this.#ownership = ownership;
  }

  paths(differing: readonly string[]): string[] {
    const edited = this.#project.store.summary().edited.map(({ path }) => path);
    return [...differing, ...edited, ...(this.keepsOthersWork ? this.#workPatcher().paths : [])];
  }

  decide(path: string, now: Item | null, kind: FileKind): FileDecision {
    const state = stateAtTarget(this.#project.store, this.target, path);
    // The file stays checked out, and only the work that was done in it goes.
    if (state.kind === 'unknown' && state.reason === SPARSE)
      return decisionFor(this.#workPatcher().apply(path), now, this.#ownership.partiesTo(path, true));
    if (state.kind === 'unknown') return kind === 'output' ? UNCHANGED : whenUnknown(state.reason, now);
    const whole = decisionFor({ item: state.item }, now, this.#ownership.partiesTo(path, false));
    const isPrivate = kind !== 'tree';
    // Undo takes back the paths of its operation, but not what the user has done to them since.
    if (kind === 'named' && !this.#goal.isReversal) return whole;
    if (kind === 'output') {
      // Only what was deleted comes back, and only that goes again with an undo.
      const isDeletedByWork = !now && !this.#ownership.lastStaying(path);
      return isDeletedByWork || this.#isAsOperationLeftIt(path, now) ? whole : UNCHANGED;
    }
    if (this.#isOnlyTidied(path)) return this.#hasWorkInDatabase(path) ? whole : UNCHANGED;
    if (this.keepsOthersWork) return this.#sparing(path, now, whole, isPrivate);
    return isPrivate ? this.#ofPrivateInWhole(path, now, whole) : whole;
  }

  takesFolder(path: string): boolean {
    if (!this.keepsOthersWork) return true;
    const { store } = this.#project;
    const foldersIn = ([from, to]: readonly [Snapshot, Snapshot]) =>
      sameSnapshot(from, to) ? [] : differences(store, store.snapshots.view(from), store.snapshots.view(to)).folders;
    this.#folders ??= new Set(this.#ownership.stretchesOfWork(this.#present).flatMap(foldersIn));
    return this.#folders.has(path);
  }

  othersChange(path: string): PrivateReason | null {
    if (this.#isOnlyTidied(path)) return null;
    return othersChangeSince(this.#project.store, this.target, this.#present, this.#ownership, path);
  }

  settles(path: string): boolean {
    return this.#ownership.lastStaying(path) !== undefined;
  }

  isMadeByEdit(path: string): boolean {
    return isMadeByEditSince(this.#project.store, this.target, this.#ownership, path);
  }

  /** Takes the work back, and leaves every other change. */
  #sparing(path: string, now: Item | null, whole: FileDecision, isPrivate: boolean): FileDecision {
    const staying = this.#ownership.lastStaying(path);
    if (!staying && this.#isAsOperationLeftIt(path, now)) return whole;
    const patched = this.#workPatcher().apply(path);
    const decision = decisionFor(patched, now, this.#ownership.partiesTo(path, true));
    // A private file that is not text, such as a database that a server goes on writing, has no lines to ask about.
    const isUnmergeable = isPrivate && patched.conflict !== undefined && patched.conflict.kind !== 'same-lines';
    if (!isUnmergeable && (decision.kind !== 'unchanged' || whole.kind === 'unchanged')) return decision;
    // Nobody is recorded for what happened to a file while it was not captured.
    const party = staying ?? { by: 'uncertain' };
    if (!staying && !now) return whole;
    return {
      kind: 'leave',
      reason: isPrivate ? { kind: 'private', cause: 'changed-by', party } : { kind: 'changed-by', party },
    };
  }

  /** Even when the whole project goes back, the user's changes to a private file stay if they can. */
  #ofPrivateInWhole(path: string, now: Item | null, whole: FileDecision): FileDecision {
    const party = this.#ownership.lastStaying(path);
    // A file that went with the whole folder was not given up for its own sake.
    const isGoneWithAll = !now && this.#present.tree === EMPTY_TREE;
    if (!party || isGoneWithAll || whole.kind === 'unchanged') return whole;
    const patched = this.#workPatcher().apply(path);
    if (patched.conflict?.kind === 'same-lines' && this.#goal.isChosen) return whole;
    if (patched.conflict || sameItem(patched.item, now))
      return { kind: 'leave', reason: { kind: 'private', cause: 'changed-by', party } };
    return decisionFor(patched, now, this.#ownership.partiesTo(path, true));
  }

  #isOnlyTidied(path: string): boolean {
    const database = databaseOf(path);
    const isTidied = this.#tidied.get(database) ?? isOnlyTidiedByOthers(this.#project.store, this.#ownership, database);
    this.#tidied.set(database, isTidied);
    return isTidied;
  }

  #hasWorkInDatabase(path: string): boolean {
    const database = databaseOf(path);
    return [database, `${database}-wal`].some((file) => this.#ownership.partiesTo(file, true).length > 0);
  }

  #isAsOperationLeftIt(path: string, now: Item | null): boolean {
    const [, after] = this.#ownership.checkpoints;
    if (!after || completionOf(after)?.safety !== this.target.id) return false;
    return sameItem(this.#project.store.snapshots.view(after).file(path), now);
  }

  #workPatcher(): Patcher {
    if (this.#patcher) return this.#patcher;
    const sparing = (change: TakingBack) => withSpared(this.#project, change);
    const runs = [...this.#ownership.paths()].map(
      (path) => [path, this.#ownership.wayBack(path).flatMap(sparing)] as const,
    );
    const byPath = new Map(runs.filter(([, changes]) => changes.length > 0));
    const patch = { byPath, from: this.target, towards: this.target, label: 'before the agent', isByLine: true };
    this.#patcher = patcherOf(this.#project, patch, this.#present);
    return this.#patcher;
  }
}

export function returningStrategy(
  project: Context,
  goal: ReturnGoal,
  target: Checkpoint,
  present: Snapshot,
  ownership: Ownership,
): Strategy {
  return isLocal(target) ? new Return(project, goal, target, present, ownership) : foreignStrategy(project, target);
}
