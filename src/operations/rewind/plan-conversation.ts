// Plans the conversation half of an operation. The plan is plain data, and `write-conversation.ts` carries it out.

import type { Moment, SessionBackup, SessionReader } from '../../adapters/agents/conversation-store.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { Refusal } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import type { AgentSetup } from '../../model/agent-setup.ts';
import { setupAt } from '../../model/agent-setup.ts';
import { Timeline } from '../../model/timeline.ts';
import { foreignOf, isLocal, promptOf } from '../../store/checkpoint-facts.ts';
import {
  type Anchor,
  type Checkpoint,
  type ForeignCheckpoint,
  type SessionRef,
  sessionRefOf,
  type Tip,
} from '../../store/entries.ts';
import type { CheckpointId, ConversationId } from '../../store/ids.ts';
import type { Store } from '../../store/store.ts';
import { currentSession } from '../../store/summary.ts';
import { blockedTurnIn } from '../agents/blocked-prompt.ts';
import { startableSetup } from '../agents/setup.ts';
import type { Context } from '../core/context.ts';
import type { OpenSource, SessionSource, Transcripts } from '../core/transcripts.ts';

export interface ConversationOptions {
  /** Take the session back under its own id, instead of forking it. */
  readonly inPlace?: boolean;
  /** The operation is an undo or a redo. */
  readonly isReversal?: boolean;
}

export type ConversationMethod =
  /** A new session is made from the source, up to the anchor. */
  | { readonly method: 'fork'; readonly source: SessionSource; readonly foreignRoot?: string }
  /** The same, but nothing that anyone said is left. The very start of a conversation needs no source. */
  | { readonly method: 'fresh'; readonly source: SessionSource | null; readonly foreignRoot?: string }
  /** The source's session is overwritten with itself, up to the anchor. */
  | { readonly method: 'in-place'; readonly source: SessionSource }
  /** The anchor's session is resumed as it is. */
  | { readonly method: 'switch'; readonly isReversal: boolean }
  /** A session that was overwritten gets its end back. */
  | { readonly method: 'put-back'; readonly backup: SessionBackup };

export type ConversationPlan = ConversationMethod & {
  readonly conversation: ConversationId;
  /** The session that is current now. */
  readonly from: SessionRef;
  /** The moment that the conversation goes back to. */
  readonly anchor: Anchor;
  /** The undone prompt. */
  readonly prompt: string | null;
  /** Its tip afterwards, the turns that it loses, and the last that it has now. */
  readonly tip: Tip | null;
  readonly abandons: readonly CheckpointId[];
  readonly latestTurn: CheckpointId | undefined;
  /** What the agent had at that moment. */
  readonly setup: AgentSetup;
  /** It is an undo or a redo, so the agent gets that setup even if it has a stricter mode now. */
  readonly givesBackMode?: boolean;
  /** A session that exists is replaced, so its agent must have stopped first. */
  readonly overwritesSession: boolean;
  /** The conversation is at that moment already. */
  readonly isUnchanged: boolean;
  /** The prompt's pictures and other attachments, which cannot be filled in again. */
  readonly lostAttachments?: number;
  /** The target is in mid-turn and the agent cannot resume there, so the turn's prompt stands in for it. */
  readonly isWholeTurn?: boolean;
  /** Where the agent's shell was then. `setup` has the folder in which it is started. */
  readonly shellFolder?: string;
};

/** The parts of a checkpoint that `approachByCutting` needs. `planFork` has no checkpoint, and gives only a prompt. */
type TargetFields = Partial<Pick<ForeignCheckpoint, 'prompt' | 'origin' | 'root'>>;

/** How the anchor is reached, and what follows from that. */
type Approach = ConversationMethod &
  Pick<ConversationPlan, 'prompt' | 'overwritesSession' | 'isUnchanged'> &
  Pick<Moment, 'lostAttachments'>;

/** The code `conversation-unavailable` lets each app add its own hint on how to rewind the files alone. */
const unavailable = (message: string): Refusal => new Refusal('conversation-unavailable', message);

/** The anchor at the present end of a session. */
export function endOf(session: SessionRef): Anchor {
  const message = adapterFor(session.agent).conversations.lastMessage(session);
  return { ...sessionRefOf(session), at: 'after-message', message };
}

/**
 * Whether a session can be resumed as it is, to return to an anchor at its end. An agent that was never restarted may
 * have had more prompts there, and then it cannot. An undo overlooks the rest of a turn that was running at the time.
 */
export function stillEndsAt(reader: SessionReader, anchor: Anchor, isReversal: boolean): boolean {
  const last = reader.lastMessage();
  if (last === undefined) return false;
  return isReversal ? reader.hasNoPromptAfter(anchor.message) : last === anchor.message;
}

function isStartOfConversation({ message, at, queued }: Anchor): boolean {
  return message === undefined && (at === 'after-message' || (at === 'before-prompt' && !queued));
}

function checkWritable(session: SessionRef): void {
  const folder = adapterFor(session.agent).conversations.unwritableFolder(session);
  if (folder) throw unavailable(`The agent's folder ${folder} cannot be written to.`);
}

function checkInPlaceAllowed(target: TargetFields, agent: string): void {
  const hint = 'Leave out --in-place: a new session is made, and the old one stays.';
  if (target.origin !== undefined) throw new Refusal('unsupported', 'That conversation is from elsewhere.', hint);
  const { inPlace } = adapterFor(agent).conversations;
  if (!inPlace.isSupported) throw new Refusal('unsupported', inPlace.reason, hint);
}

/** Whether writing a session in place would replace anything. */
export function isOccupied(session: SessionRef): boolean {
  const { inPlace } = adapterFor(session.agent).conversations;
  return inPlace.isSupported && inPlace.isOccupied(session);
}

/** The first source that holds an anchor. Null for the start of a conversation of which no source is left. */
function findMoment(transcripts: Transcripts, anchor: Anchor, currentFirst: boolean): (OpenSource & Moment) | null {
  let searched: string | undefined;
  for (const { source, reader } of transcripts.sourcesFor(anchor, currentFirst)) {
    const moment = reader.momentAt(anchor);
    if (moment) return { source, reader, ...moment };
    searched ??= reader.location;
  }
  if (searched) throw unavailable(`That moment is not in the transcript ${searched}, which may be damaged.`);
  if (isStartOfConversation(anchor)) return null;
  throw unavailable(`The transcript ${anchor.transcript || 'of that session'} is gone.`);
}

/** A safety checkpoint is returned to in the very session that was current then, where that still exists. */
function approachByResuming(
  transcripts: Transcripts,
  target: Checkpoint,
  anchor: Anchor,
  isReversal: boolean,
): Approach | null {
  if (target.trigger !== 'safety' || !isLocal(target)) return null;
  const backup = target.begins?.backup;
  if (backup && isReversal && transcripts.open({ kind: 'backup', session: backup })) {
    checkWritable(backup);
    return { method: 'put-back', backup, prompt: null, overwritesSession: isOccupied(backup), isUnchanged: false };
  }
  const reader = transcripts.open({ kind: 'agent', session: anchor });
  if (!reader || !stillEndsAt(reader, anchor, isReversal)) return null;
  return { method: 'switch', isReversal, prompt: null, overwritesSession: false, isUnchanged: false };
}

function approachByCutting(
  transcripts: Transcripts,
  target: TargetFields,
  anchor: Anchor,
  from: SessionRef,
  inPlace: boolean,
): Approach {
  const found = findMoment(transcripts, anchor, inPlace);
  if (inPlace) checkInPlaceAllowed(target, from.agent);
  if (!found) {
    const prompt = target.prompt ?? null;
    const isUnchanged = !prompt && from.session === anchor.session;
    return { method: 'fresh', source: null, prompt, overwritesSession: false, isUnchanged };
  }

  const { source, reader, nextPrompt, isEmpty, isLatest, lostAttachments } = found;
  // The journal shortens a long prompt, so the session's own text is preferred.
  const prompt = target.prompt === undefined ? null : (nextPrompt ?? target.prompt) || null;
  const isCurrent = source.kind === 'agent' && source.session.session === from.session;
  const common = { source, prompt, lostAttachments, isUnchanged: !prompt && isCurrent && isLatest };
  if (isEmpty) return { ...common, method: 'fresh', foreignRoot: target.root, overwritesSession: false };
  checkWritable(reader.session);
  if (inPlace) return { ...common, method: 'in-place', overwritesSession: isOccupied(reader.session) };
  return { ...common, method: 'fork', foreignRoot: target.root, overwritesSession: false };
}

/** For an agent that cannot resume in mid-turn, the turn's prompt stands in for any step of it. */
function resumableTarget(store: Store, target: Checkpoint): Checkpoint {
  const { anchor, turn } = target;
  if (anchor?.at !== 'before-call' && anchor?.at !== 'after-call') return target;
  const { title, conversations } = adapterFor(anchor.agent);
  if (!conversations.forksBetweenTurnsOnly) return target;
  const prompt = Timeline.of(store).find(turn);
  if (prompt?.trigger === 'prompt') return prompt;
  throw unavailable(`${title} can only be cut between turns, and that step belongs to no recorded prompt.`);
}

function checkForkable(host: Host, agent: string, approach: Approach): void {
  if ((approach.method !== 'fork' && approach.method !== 'fresh') || !approach.source) return;
  const isCopy = approach.method === 'fork' && (approach.foreignRoot !== undefined || approach.source.kind !== 'agent');
  const reason = adapterFor(agent).conversations.whyNotForkable?.(host, isCopy);
  if (reason) throw unavailable(reason);
}

/** What becomes of a conversation's turns if it gets a new tip. */
function moveOf(
  store: Store,
  conversation: ConversationId,
  tip: Tip | null,
): Pick<ConversationPlan, 'tip' | 'abandons' | 'latestTurn'> {
  const lineage = Timeline.of(store).lineage;
  const blocked = blockedTurnIn(store, conversation);
  const abandons = lineage.turnsLostWith(conversation, tip).filter((turn) => turn !== blocked);
  return { tip, abandons, latestTurn: lineage.tipOf(conversation)?.turn };
}

/** It writes nothing. It throws a `Refusal` when the conversation cannot be taken to that checkpoint. */
export function planConversation(
  { host, store, transcripts }: Context,
  chosen: Checkpoint,
  { inPlace = false, isReversal = false }: ConversationOptions = {},
): ConversationPlan {
  const target = resumableTarget(store, chosen);
  const { anchor, conversation } = target;
  if (!anchor || !conversation) throw unavailable('That checkpoint has no conversation.');
  const from = sessionRefOf(currentSession(store.summary(), conversation) ?? anchor);
  const approach =
    approachByResuming(transcripts, target, anchor, isReversal) ??
    approachByCutting(transcripts, foreignOf(target) ?? { prompt: promptOf(target) }, anchor, from, inPlace);
  checkForkable(host, from.agent, approach);

  const move = moveOf(store, conversation, Timeline.of(store).lineage.tipAt(target));
  const then = setupAt(store, target);
  const setup = startableSetup(store, anchor, then);
  return {
    ...approach,
    ...move,
    conversation,
    from,
    anchor,
    setup,
    givesBackMode: isReversal,
    isWholeTurn: target !== chosen,
    shellFolder: then.folder,
  };
}

/** The conversation half of going to a checkpoint, where the user has not said whether they want it. */
export function conversationIfPossible(project: Context, target: Checkpoint): ConversationPlan | null {
  if (!target.anchor) return null;
  try {
    return planConversation(project, target);
  } catch (error) {
    // A checkpoint that was saved by hand, or came from elsewhere, is mainly about the files. So they are restored even
    // if its transcript is gone.
    if (error instanceof Refusal && (target.trigger === 'manual' || !isLocal(target))) return null;
    throw error;
  }
}

/** A fork at a moment that no checkpoint has. */
export function planFork(
  { host, store, transcripts }: Context,
  conversation: ConversationId,
  anchor: Anchor,
  tip: Tip | null,
  prompt?: string,
): ConversationPlan {
  const from = sessionRefOf(currentSession(store.summary(), conversation) ?? anchor);
  const approach = approachByCutting(transcripts, { prompt }, anchor, from, false);
  checkForkable(host, from.agent, approach);
  return {
    ...approach,
    ...moveOf(store, conversation, tip),
    conversation,
    from,
    anchor,
    setup: {},
  };
}

/** A fork of all that a conversation holds now. Null if there is none, or it cannot be read. */
export function planForkAtEnd(project: Context, conversation: ConversationId | undefined): ConversationPlan | null {
  const session = conversation && currentSession(project.store.summary(), conversation);
  if (!conversation || !session) return null;
  try {
    return planFork(project, conversation, endOf(session), Timeline.of(project.store).lineage.tipOf(conversation));
  } catch (error) {
    if (error instanceof Refusal) return null;
    throw error;
  }
}
