// The projects whose operations a prompt has to tell its model of: all that its conversation has worked in.

import fs from 'node:fs';
import { take } from '../../base/sequences.ts';
import { isPrompt } from '../../model/boundaries.ts';
import { checkpointById, checkpointsNewestFirst } from '../../model/checkpoints.ts';
import { livePrompts } from '../../model/conversations.ts';
import type { Listener } from '../../model/listener.ts';
import type { SessionId } from '../../store/ids.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf } from '../../store/summary.ts';
import type { Context } from '../context.ts';
import { keyOf, liveTurns, type Part, partsOf } from './conversation-parts.ts';
import { latestPart } from './moved-agents.ts';

export interface ListenerIn {
  readonly store: Store;
  readonly listener: Listener;
}

/** When the prompt before the newest was typed. It is empty if there was none. */
function previousPromptTime(parts: readonly Part[]): string {
  const prompts = parts.flatMap(({ store, conversation }) => [...take(livePrompts(store, conversation), 2)]);
  const newestFirst = prompts.sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
  // A turn that moved has a later copy of its prompt, which the original overwrites here.
  const times = new Map(newestFirst.map((prompt) => [keyOf(prompt), prompt.time]));
  return [...times.values()][1] ?? '';
}

/** Reading the journals together takes long, and is seldom needed. This looks only at their ends. */
function hasOperationSinceLastPrompt(parts: readonly Part[]): boolean {
  const previous = previousPromptTime(parts);
  return parts.some(({ store }) => {
    const { undo, redo } = store.summary();
    return [undo.at(-1), redo.at(-1)].some((last) => (checkpointById(store, last?.safety)?.time ?? '') > previous);
  });
}

function startTime(parts: readonly Part[]): string {
  const firsts = parts.flatMap(
    ({ store, conversation }) =>
      [...checkpointsNewestFirst(store)].findLast((checkpoint) => checkpoint.conversation === conversation)?.time ?? [],
  );
  return firsts.sort()[0] ?? '';
}

function timeOfMove(parts: readonly Part[], session: SessionId, since: string): string | undefined {
  const times = parts.flatMap(({ store }) => {
    for (const { time, completes, anchor } of checkpointsNewestFirst(store)) {
      if (time <= since) break;
      if (completes?.abandons && anchor?.session === session) return time;
    }
    return [];
  });
  return times.sort().at(-1);
}

/** For the prompt that a session has just sent in this project, which comes first in the list. */
export function listenersOf({ host, store }: Context, session: SessionId): ListenerIn[] {
  const conversation = conversationOf(store.summary(), session);
  const parts = partsOf(host, { store, conversation });
  if (parts.every((part) => part.store === store)) return [{ store, listener: { session, conversation } }];
  if (!hasOperationSinceLastPrompt(parts)) return [];
  const turns = liveTurns(parts);
  const [, previous] = turns.map(([first]) => first.checkpoint).filter(isPrompt);
  const toldAt = previous?.time ?? startTime(parts);
  const known = {
    toldAt,
    movedAt: timeOfMove(parts, session, toldAt),
    liveTurns: new Set(turns.flat().map((each) => each.checkpoint.id)),
  };
  const others = [...new Set(parts.map((part) => part.store))]
    .filter((other) => other !== store && fs.existsSync(other.project))
    .flatMap((other) => latestPart(parts.filter((part) => part.store === other)) ?? []);
  return [{ store, conversation }, ...others].map((part) => ({
    store: part.store,
    listener: { session, conversation: part.conversation, across: { ...known, isElsewhere: part.store !== store } },
  }));
}
