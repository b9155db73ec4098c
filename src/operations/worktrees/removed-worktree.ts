// Moments of a conversation at which its agent was in a worktree that has been removed since.
//
// A checkpoint has such a worktree's files, but git no longer has the worktree. Writing them again would leave a stray
// copy, and the agent would come back believing that it is in a worktree. So the conversation does not go back there.

import fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { commandIn } from '../../base/commands.ts';
import { Refusal } from '../../base/errors.ts';
import { type Host, tildePath } from '../../base/host.ts';
import { isPrompt } from '../../model/boundaries.ts';
import { checkpointsNewestFirst } from '../../model/checkpoints.ts';
import { type Checkpoint, isLocal } from '../../store/entries.ts';
import { shortId } from '../../store/ids.ts';
import { findProject } from '../../store/locations.ts';
import type { Store } from '../../store/store.ts';
import { turnKey } from '../capture/follow-agent.ts';
import type { Context } from '../context.ts';
import type { PlanNote } from '../rewind/codes.ts';
import { hadRepositoryOf } from '../upkeep/reused-path.ts';
import { liveTurns, type Part, type PartCheckpoint, partsOf, promptsOf } from './conversation-parts.ts';

/**
 * For a worktree that has been removed, a project that still has its repository. A project that was deleted together
 * with its repository has none, and a rewind does bring that back.
 */
export function survivorOf(host: Host, store: Store, parts: readonly Part[]): string | undefined {
  if (fs.existsSync(store.project)) return undefined;
  const candidates = [findProject(host, dirname(store.project)), ...parts.map((part) => part.store.project)];
  return candidates.find((root) => root !== null && hadRepositoryOf(store, root)) ?? undefined;
}

/** The checkpoint that a part has of the same moment, if the agent was there. A later copy of a prompt only followed it. */
function originalIn(part: Part, here: Part, target: Checkpoint): Checkpoint | undefined {
  if (part.store === here.store) return target;
  if (!isPrompt(target) || !target.anchor) return undefined;
  const key = turnKey(target.anchor);
  for (const checkpoint of checkpointsNewestFirst(part.store)) {
    const { anchor, time } = checkpoint;
    if (time < target.time && isPrompt(checkpoint) && anchor && turnKey(anchor) === key) return checkpoint;
  }
  return undefined;
}

/** The `back` that goes to the last prompt before `time` that was typed in a folder which still exists. */
function backCommandBefore(host: Host, parts: readonly Part[], time: string): string | undefined {
  const turns = liveTurns(parts);
  const isReachable = ({ store, checkpoint }: PartCheckpoint) =>
    isPrompt(checkpoint) && checkpoint.time < time && fs.existsSync(store.project);
  const found = turns.map(([first]) => first).find(isReachable);
  if (!found) return undefined;
  const at = promptsOf(host, parts, turns).findIndex(
    (prompt) => 'checkpoint' in prompt && prompt.checkpoint === found.checkpoint,
  );
  const session = found.checkpoint.anchor?.session ?? found.conversation;
  return commandIn(found.store.project, 'back', String(at + 1), '--session', session);
}

/** Refuses to take a conversation back to a moment in a worktree that has been removed. */
export function checkWorktreeRemains({ host, store }: Context, target: Checkpoint): void {
  if (!isLocal(target) || !target.conversation) return;
  const here = { store, conversation: target.conversation };
  const parts = partsOf(host, here);
  for (const part of parts) {
    const survivor = survivorOf(host, part.store, parts);
    const original = survivor && originalIn(part, here, target);
    if (!original) continue;
    const root = part.store.project;
    const back = backCommandBefore(host, parts, original.time);
    const place = ['--from', shortId(original.id), '--path', `${survivor}-${basename(root)}`];
    const copy = commandIn(root, 'worktree', 'add', 'copy', ...place);
    const further = back ? `To go back to before the agent entered it, run \`${back}\`. ` : '';
    throw new Refusal(
      'conversation-unavailable',
      `The agent was then in the worktree ${tildePath(host, root)}, which has been removed.`,
      `${further}For a folder with its files and the conversation as they were then, run \`${copy}\`.`,
    );
  }
}

/** For a plan that writes files. They can be had back from a removed worktree, but that does not make it one again. */
export function removedWorktreeNotes({ host, store }: Context): PlanNote[] {
  if (fs.existsSync(store.project)) return [];
  const parts = store.summary().sessions.flatMap(({ conversation }) => partsOf(host, { store, conversation }));
  return survivorOf(host, store, parts) ? [{ kind: 'worktree-removed' }] : [];
}
