// One conversation, read across all the projects that it has worked in.
//
// Each journal has only the turns that came to its project, and only the rewinds that were made there. So the
// journals are read together, by time, and backwards as `model/lineage.ts` reads one:
//
//   app                          fix
//   prompt "one"                                    current
//   prompt "two"                 prompt "two"       rewound   <-+
//                                prompt "three"     rewound     | skipped
//   restore, target "two"                           current   --+
//
// The journal of `fix` alone would still offer "three", which the conversation no longer has.

import type { Host } from '../../base/host.ts';
import { isPrompt, opensTurn } from '../../model/boundaries.ts';
import { checkpointById, checkpointsNewestFirst } from '../../model/checkpoints.ts';
import { livePrompts } from '../../model/conversations.ts';
import { type CountedPrompt, countedPrompts } from '../../model/count-back.ts';
import type { Checkpoint } from '../../store/entries.ts';
import { type ConversationId, firstSessionOf, type SessionId } from '../../store/ids.ts';
import { openStore } from '../../store/open-store.ts';
import { readProblems } from '../../store/problems.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf } from '../../store/summary.ts';
import { turnKey } from '../capture/follow-agent.ts';
import { projectsOfSession } from '../capture/session-projects.ts';

/** The conversation as one project knows it. A project that missed a rewind knows it under two names. */
export interface Part {
  readonly store: Store;
  readonly conversation: ConversationId;
}

export interface PartCheckpoint extends Part {
  readonly checkpoint: Checkpoint;
}

export function sessionsOf({ store, conversation }: Part): SessionId[] {
  const { links } = store.summary();
  const linked = links.filter((link) => link.conversation === conversation).map(({ session }) => session);
  return [firstSessionOf(conversation), ...linked];
}

/** A fork that `worktree add` made keeps the name of its source, but the two go their own ways. */
function isForkedFrom({ store, conversation }: Part, session: SessionId, workedIn: readonly string[]): boolean {
  const isSource = store.summary().worktree !== undefined && session === firstSessionOf(conversation);
  return isSource && !workedIn.includes(store.project);
}

/** All the parts, beginning with the one that is given. */
export function partsOf(host: Host, first: Part): Part[] {
  const parts = [first];
  const stores = new Map<string, Store | null>([[first.store.project, first.store]]);
  for (const part of parts) {
    for (const session of sessionsOf(part)) {
      const { all } = projectsOfSession(host, session);
      if (isForkedFrom(part, session, all)) continue;
      for (const root of all) {
        const store = stores.get(root) ?? openStore(host, root);
        stores.set(root, store);
        if (!store) continue;
        const conversation = conversationOf(store.summary(), session);
        if (!parts.some((known) => known.store === store && known.conversation === conversation))
          parts.push({ store, conversation });
      }
    }
  }
  return parts;
}

/** It is the same for a prompt and its copies in other projects. */
export const keyOf = (checkpoint: Checkpoint): string =>
  isPrompt(checkpoint) && checkpoint.anchor ? turnKey(checkpoint.anchor) : checkpoint.id;

/** A turn, with the checkpoint that opens it in each project. The first is where it began. */
export type SharedTurn = readonly [PartCheckpoint, ...PartCheckpoint[]];

function turnsAndRewinds(part: Part): PartCheckpoint[] {
  const found: PartCheckpoint[] = [];
  for (const checkpoint of checkpointsNewestFirst(part.store)) {
    const matters = opensTurn(checkpoint) || checkpoint.completes?.abandons !== undefined;
    if (matters && checkpoint.conversation === part.conversation) found.push({ ...part, checkpoint });
  }
  return found.reverse();
}

/** The turns that the conversation has now, newest first. */
export function liveTurns(parts: readonly Part[]): SharedTurn[] {
  const groups = new Map<string, SharedTurn>();
  const inOrder = parts
    .flatMap(turnsAndRewinds)
    .sort((a, b) => Date.parse(a.checkpoint.time) - Date.parse(b.checkpoint.time));
  for (const found of inOrder) {
    const key = keyOf(found.checkpoint);
    const earlier = groups.get(key);
    groups.set(key, earlier ? [...earlier, found] : [found]);
  }
  // A project's own journal knows of more ways to lose a prompt, such as the agent's own rewind.
  const liveAtHome = new Set(
    parts.flatMap(({ store, conversation }) => [...livePrompts(store, conversation)].map(({ id }) => id)),
  );

  const live: SharedTurn[] = [];
  let rewoundTo: string | undefined;
  for (const group of [...groups.values()].reverse()) {
    const [{ store, checkpoint }] = group;
    if (rewoundTo !== undefined && checkpoint.time >= rewoundTo) continue;
    if (!checkpoint.completes) {
      if (!isPrompt(checkpoint) || liveAtHome.has(checkpoint.id)) live.push(group);
      continue;
    }
    const left = checkpointById(store, checkpoint.completes.safety)?.anchor?.session;
    const wentOnIn = live.at(-1)?.[0].checkpoint.anchor?.session;
    // An agent that was never restarted has gone on in the old session, which still holds everything.
    if (wentOnIn !== undefined && wentOnIn === left && left !== checkpoint.anchor?.session) continue;
    const target = checkpointById(store, checkpoint.completes.target);
    rewoundTo = target && (groups.get(keyOf(target))?.[0].checkpoint ?? target).time;
  }
  return live;
}

/** The recorded prompts and those whose hook failed, newest first. */
export function promptsOf(host: Host, parts: readonly Part[], turns: readonly SharedTurn[]): CountedPrompt[] {
  const recorded = turns.map(([first]) => first).filter(({ checkpoint }) => isPrompt(checkpoint));
  const failed = parts
    .flatMap(({ store, conversation }) => [...countedPrompts(store, conversation, readProblems(host, store.project))])
    .filter((prompt) => 'failure' in prompt);
  const timeOf = (prompt: CountedPrompt) => Date.parse(('failure' in prompt ? prompt.failure : prompt.checkpoint).time);
  return [...recorded, ...failed].sort((a, b) => timeOf(b) - timeOf(a));
}

/** The prompts since a time that the conversation has now, and that only other projects have recorded. */
export function promptsElsewhere(host: Host, here: Part, since: string): PartCheckpoint[] {
  const parts = partsOf(host, here);
  if (parts.every(({ store }) => store === here.store)) return [];
  return liveTurns(parts)
    .filter((turn) => turn.every(({ store }) => store !== here.store))
    .map(([first]) => first)
    .filter(({ checkpoint }) => isPrompt(checkpoint) && checkpoint.time > since);
}
