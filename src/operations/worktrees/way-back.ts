// What `back` has to do, and where, for a conversation that has worked in several projects.

import fs from 'node:fs';
import { take } from '../../base/sequences.ts';
import { latestConversation, livePrompts } from '../../model/conversations.ts';
import { countBack } from '../../model/count-back.ts';
import type { CheckpointId, ConversationId } from '../../store/ids.ts';
import { openStore } from '../../store/open-store.ts';
import type { Problem } from '../../store/problems.ts';
import type { Store } from '../../store/store.ts';
import { projectsOfSession } from '../capture/session-projects.ts';
import type { Context } from '../context.ts';
import { liveTurns, partsOf, promptsOf, sessionsOf } from './conversation-parts.ts';
import { type KnownWorktree, knownWorktrees } from './known-worktrees.ts';
import { shareAgents } from './moved-agents.ts';
import { survivorOf } from './removed-worktree.ts';

export interface ProjectTarget {
  readonly root: string;
  readonly target: CheckpointId;
}

export interface WayBack {
  /** Where the prompt was typed. The conversation is rewound there and nowhere else. */
  readonly origin: ProjectTarget;
  /** That is a worktree which has been removed, so only the files of the other projects can go back. */
  readonly isOriginRemoved: boolean;
  /** Where that turn or a later one went on. Only files go back there. */
  readonly others: readonly ProjectTarget[];
  /** The same, but the folder has been deleted since. */
  readonly gone: readonly string[];
  /** Projects that a command moved into as it ran. No checkpoint has their files from before that command. */
  readonly enteredLate: readonly string[];
  /** The later prompts that have no checkpoint. They go back too. */
  readonly unrecorded: readonly Problem[];
}

export function wayBack({ host, store }: Context, conversation: ConversationId, nth: number): WayBack | null {
  const parts = partsOf(host, { store, conversation });
  if (parts.length === 1) return null;
  const turns = liveTurns(parts);
  const { target: prompt, unrecorded } = countBack(promptsOf(host, parts, turns), nth);
  const chosen = turns.find(([first]) => first.checkpoint === prompt);
  if (!chosen) throw new Error('A prompt that was counted belongs to no turn.');

  // The turns are newest first, so each project is left with the earliest that it had a part in.
  const targets = new Map<string, CheckpointId>();
  const dropped = turns.slice(0, turns.indexOf(chosen) + 1);
  for (const turn of dropped) {
    for (const copy of turn.toReversed()) targets.set(copy.store.project, copy.checkpoint.id);
  }
  const [origin] = chosen;
  shareAgents(parts, origin);
  const late = parts
    .flatMap(sessionsOf)
    .flatMap((session) => projectsOfSession(host, session).lateArrivals)
    .filter(({ time }) => time >= Date.parse(origin.checkpoint.time));
  const others = [...targets]
    .filter(([root]) => root !== origin.store.project)
    .map(([root, target]) => ({ root, target }));
  return {
    origin: { root: origin.store.project, target: origin.checkpoint.id },
    isOriginRemoved: survivorOf(host, origin.store, parts) !== undefined,
    others: others.filter(({ root }) => fs.existsSync(root)),
    gone: others.map(({ root }) => root).filter((root) => !fs.existsSync(root)),
    enteredLate: [...new Set(late.map(({ project }) => project))],
    unrecorded,
  };
}

function lastPromptTime(store: Store, conversation: ConversationId | undefined): string {
  const [last] = conversation ? take(livePrompts(store, conversation), 1) : [];
  return last?.time ?? '';
}

export function promptedLater({ host, store }: Context, conversation: ConversationId | undefined): KnownWorktree[] {
  const worktrees = knownWorktrees(store).filter(({ path }) => fs.existsSync(path));
  if (worktrees.length === 0) return [];
  const since = lastPromptTime(store, conversation);
  const own = conversation ? partsOf(host, { store, conversation }) : [];
  return worktrees.filter(({ path }) => {
    const other = openStore(host, path);
    const latest = other ? latestConversation(other) : undefined;
    if (!other || own.some((part) => part.store.project === path && part.conversation === latest)) return false;
    return lastPromptTime(other, latest) > since;
  });
}
