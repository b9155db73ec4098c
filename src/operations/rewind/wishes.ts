// What an operation wants each file to become, and those wishes for a restore.
// `plan-files.ts` decides what of that is safe.

import { count } from '../../base/text.ts';
import type { Ownership, Party } from '../../model/ownership.ts';
import { stateAt } from '../../store/changes.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { isLocal } from '../../store/entries.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import { IGNORED, snapshotOf } from '../../store/snapshot.ts';
import type { Item } from '../../store/trees.ts';
import { gitMode, sameItem } from '../../store/trees.ts';
import type { Project } from '../context.ts';
import { type Patched, type Patcher, patcherOf } from './patcher.ts';
import type { PlannedFile } from './plan.ts';
import { CONFLICT } from './plan.ts';

/** The file to be; or why it is left as it is; or nothing, when there is nothing to say. */
export type Wish = Pick<PlannedFile, 'after' | 'by' | 'conflict'> | string | undefined;

export interface Wishes {
  /** The snapshot that the files move towards. */
  readonly target: Snapshot;
  /** They go all the way there, folders included. */
  readonly isWhole: boolean;
  /** The paths to ask about, given those that differ from the target. */
  paths(differing: readonly string[]): Iterable<string>;
  wish(path: string, now: Item | null): Wish;
  notes(files: readonly PlannedFile[]): string[];
}

export function mergedWish({ item, conflict, renamed }: Patched, now: Item | null, by: string): Wish {
  if (!sameItem(item, now)) return { after: item, by: renamed ?? by, conflict };
  return conflict && CONFLICT + conflict;
}

/** Takes back the owner's changes alone. */
function ownersReversal(project: Project, target: Snapshot, present: Snapshot, ownership: Ownership): Patcher {
  const runs = [...ownership.paths()].map((path) => [path, ownership.ownersWayBack(path)] as const);
  const byPath = new Map(runs.filter(([, changes]) => changes.length > 0));
  return patcherOf(project, { byPath, from: target, towards: target, label: 'before the agent' }, present);
}

export function restoreWishes(
  project: Project,
  target: Checkpoint,
  present: Snapshot,
  ownership: Ownership,
  onlyAgent: boolean,
): Wishes {
  const { store } = project;
  const reversal = onlyAgent ? ownersReversal(project, target, present, ownership) : null;
  // What was first captured here says nothing of a checkpoint from elsewhere.
  const edited = new Set(isLocal(target) ? store.summary().edited.map(({ path }) => path) : []);
  return {
    target: snapshotOf(target),
    // Most from elsewhere know only what git does: no empty folders, and no permissions but the executable bit.
    isWhole: isLocal(target) ? !onlyAgent : !store.summary().head,
    paths: (differing) => [...differing, ...edited, ...(reversal?.paths ?? [])],
    wish(path, now) {
      const state = stateAt(store, target, path);
      const whole =
        state.kind === 'unknown'
          ? state.reason
          : state.kind === 'first-capture' && !edited.has(path)
            ? IGNORED
            : state.item;
      if (typeof whole === 'string') return now ? `${whole} at that checkpoint` : undefined;
      const merged = reversal
        ? reversal.apply(path)
        : {
            item:
              !isLocal(target) && whole && now && gitMode(now.mode) === gitMode(whole.mode)
                ? { ...whole, mode: now.mode }
                : whole,
          };
      const wish = mergedWish(
        merged,
        now,
        [...new Set(ownership.partiesTo(path, onlyAgent).map(nameOfParty))].join(', '),
      );
      if (wish || !onlyAgent || sameItem(now, whole)) return wish;
      const author = nameOfParty(ownership.lastOtherParty(path));
      return author === 'uncertain' ? 'uncertain who changed it' : `changed by ${author}`;
    },
    notes(files) {
      const first = files.filter(
        ({ path }) => edited.has(path) && stateAt(store, target, path).kind === 'first-capture',
      );
      const what = first.length === 1 ? first[0]?.path : count(first.length, 'ignored file');
      return first.length === 0
        ? []
        : [
            `That checkpoint is older than the first capture of ${what}, so the state before the agent's first edit is used.`,
          ];
    },
  };
}

function nameOfParty(party: Party): string {
  if (party.by !== 'agent')
    return { user: 'you', git: 'you or git', uncertain: 'uncertain', rewind: 'a rewind' }[party.by];
  const agent = party.agent ?? 'an agent';
  return party.isAnother ? `another ${agent} session` : agent;
}
