// Carries out a conversation's plan. The plan may have been made by another process, and some time ago.

import type { InPlaceEditing, SessionBackup, SessionReader } from '../../adapters/agents/conversation-store.ts';
import type { OwnFileChange } from '../../adapters/agents/own-files.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { Refusal } from '../../base/errors.ts';
import { sessionsClearedBefore } from '../../model/earlier-sessions.ts';
import type { SessionRef } from '../../store/entries.ts';
import { sessionRefOf } from '../../store/entries.ts';
import type { Store } from '../../store/store.ts';
import { currentSession } from '../../store/summary.ts';
import { presentSetup, setupAfterRewind } from '../agents/setup.ts';
import type { Context } from '../core/context.ts';
import type { SessionSource, Transcripts } from '../core/transcripts.ts';
import type { Plan } from './plan.ts';
import { type ConversationPlan, isOccupied, stillEndsAt } from './plan-conversation.ts';

export interface ConversationWrite {
  /** The session that `write` replaces, which must be backed up first. */
  readonly overwrites: SessionRef | null;
  /** Resolves to the session to resume. */
  write(): Promise<SessionRef>;
}

function inPlaceEditingOf({ agent }: SessionRef): InPlaceEditing {
  const { inPlace } = adapterFor(agent).conversations;
  if (!inPlace.isSupported) throw new Refusal('unsupported', inPlace.reason);
  return inPlace;
}

/** Copies a session that is about to be overwritten. `id` is that of the operation's safety checkpoint. */
export function backUpSession(store: Store, session: SessionRef, id: string): SessionBackup {
  return { ...sessionRefOf(session), file: id, tree: inPlaceEditingOf(session).backUp(store, session) };
}

/** Null unless the source still holds the anchor, with something left there or nothing, as was planned. */
function openIfUnchanged(
  transcripts: Transcripts,
  source: SessionSource,
  plan: ConversationPlan,
): SessionReader | null {
  const reader = transcripts.open(source);
  return reader?.momentAt(plan.anchor)?.isEmpty === (plan.method === 'fresh') ? reader : null;
}

/** Null if a session has appeared where the plan found none, because nobody has checked that its agent is stopped. */
function overwriting(
  plan: ConversationPlan,
  session: SessionRef,
  write: () => Promise<SessionRef>,
): ConversationWrite | null {
  const overwrites = isOccupied(session) ? session : null;
  if (overwrites && !plan.overwritesSession) return null;
  return { overwrites, write };
}

/**
 * Checks that a plan still holds, and writes nothing yet. It is null when the conversation has gone on to another
 * session, or the source is gone or no longer has that moment. Whether turns have been added since is the caller's to
 * check, since it is the journal that knows.
 */
export function prepareConversationWrite(
  { host, store, transcripts }: Context,
  plan: ConversationPlan,
): ConversationWrite | null {
  const { anchor, from } = plan;
  const current = currentSession(store.summary(), plan.conversation) ?? anchor;
  if (current.session !== from.session) return null;

  switch (plan.method) {
    case 'fork':
    case 'fresh': {
      if (!plan.source) {
        const { conversations } = adapterFor(from.agent);
        return { overwrites: null, write: async () => conversations.newSession(host, store.project, from) };
      }
      const reader = openIfUnchanged(transcripts, plan.source, plan);
      const { settings } = setupAfterRewind(from.agent, plan, presentSetup(store, from));
      const options = { project: store.project, foreignRoot: plan.foreignRoot, mode: settings?.mode };
      return reader && { overwrites: null, write: () => reader.fork(host, anchor, options) };
    }
    case 'in-place': {
      const reader = openIfUnchanged(transcripts, plan.source, plan);
      if (!reader) return null;
      return overwriting(plan, reader.session, async () => {
        await inPlaceEditingOf(from).truncate(reader, anchor);
        return reader.session;
      });
    }
    case 'switch': {
      const reader = transcripts.open({ kind: 'agent', session: anchor });
      if (!reader || !stillEndsAt(reader, anchor, plan.isReversal)) return null;
      return { overwrites: null, write: async () => reader.session };
    }
    case 'put-back': {
      const { backup } = plan;
      if (!transcripts.open({ kind: 'backup', session: backup })) return null;
      return overwriting(plan, sessionRefOf(backup), async () => {
        await inPlaceEditingOf(backup).putBack(store, backup);
        // The session that was overwritten need not be the one that was current then.
        return sessionRefOf(anchor);
      });
    }
  }
}

/**
 * Reads what the present session has done to the agent's own files. The function that it returns takes them to the end
 * of the session that the conversation has gone to, and resolves to those that had to be left.
 */
export async function prepareOwnFiles({ store }: Context, { conversation, worktree }: Plan) {
  // A new worktree's conversation goes on beside the one that it was forked from. A copy must not write anything here.
  const isOwn = conversation && !worktree && !('foreignRoot' in conversation && conversation.foreignRoot);
  const [ofPresent, ofTarget] = isOwn
    ? sessionsClearedBefore(store, conversation.from.session, conversation.anchor.session)
    : [[], []];
  const before = isOwn ? await ownFileChangesIn([...ofPresent, conversation.from]) : [];
  return async (session: SessionRef | null): Promise<string[]> => {
    if (!isOwn || !session) return [];
    const after = await ownFileChangesIn([...ofTarget, session]);
    if (before.length + after.length === 0) return [];
    return (await import('../../adapters/agents/own-files.ts')).moveOwnFiles(before, after);
  };
}

/** A session that the agent forked itself has the changes of its source again, and each counts once. */
async function ownFileChangesIn(sessions: readonly SessionRef[]): Promise<OwnFileChange[]> {
  const changes = await Promise.all(
    sessions.map((session) => adapterFor(session.agent).conversations.ownFileChanges?.(session) ?? []),
  );
  return [...new Map(changes.flat().map((change) => [change.call, change])).values()];
}
