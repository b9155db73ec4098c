// What a place's writers need to know of the journal so far, folded from it one entry at a time. It stays small however long the
// journal grows, and is cached beside it, so that no hook reads more than the journal's tail.

import { completionOf, fullBranchOf, intentOf, isLocal, originOf } from './checkpoint-facts.ts';
import type { Anchor, Checkpoint, Entry, GitHead, Intent, SessionRef, Worktree } from './entries.ts';
import { branchOf, isReversal, type LocalCheckpoint, sessionRefOf, type TipEntry, type TipMove } from './entries.ts';
import type { CheckpointId, ConversationId, SessionId } from './ids.ts';
import { conversationStartedBy, firstSessionOf } from './ids.ts';
import type { SessionState } from './session-state.ts';
import { endSession, foldActivity, handOver, hasClaims } from './session-state.ts';
import type { Snapshot } from './snapshot.ts';

export interface Undoable extends Intent {
  readonly safety: CheckpointId;
  /** The conversation that went on after it. */
  leadsTo?: ConversationId;
  replaces?: TipMove;
  /** The old tip of the branch that it went to, if it gave that branch other files. An undo puts that tip back. */
  readonly displaces?: CheckpointId;
}

export interface Summary {
  checkpoints: number;
  /** How many times a conversation's tip has moved. */
  tips: number;
  damagedLines: number;
  /** The offset of the place's first line. */
  start?: number;
  head:
    | (Snapshot & {
        readonly id: CheckpointId;
        readonly time: string;
        readonly git?: GitHead;
        readonly branch?: string;
      })
    | null;
  /** Each branch with its newest checkpoint. One from elsewhere has an origin, and is named `ORIGIN/branch`. */
  branches: { readonly name: string; readonly tip: CheckpointId; readonly origin?: string }[];
  worktrees: (Worktree & { readonly path: string })[];
  /** This project's own name, if it was made as another's worktree. */
  worktree?: string;
  pins: { readonly name: string; readonly checkpoint: CheckpointId }[];
  /** Each edited file, with the snapshot that first captured it. */
  edited: { readonly path: string; readonly snapshot: Snapshot }[];
  /** The latest sessions and all that have a step open, the most recently active last. */
  sessions: SessionState[];
  /** Each session that is linked to another, with its conversation. The last of a conversation is its current one. */
  links: (SessionRef & { readonly conversation: ConversationId })[];
  backups: NonNullable<Intent['backup']>[];
  undo: Undoable[];
  redo: Undoable[];
  /** An operation that began and has not been completed. */
  unfinished: Undoable | null;
}

export const SESSIONS_KEPT = 24;
const UNDO_DEPTH = 50;

export const emptySummary = (): Summary => ({
  checkpoints: 0,
  tips: 0,
  damagedLines: 0,
  head: null,
  branches: [],
  worktrees: [],
  pins: [],
  edited: [],
  sessions: [],
  links: [],
  backups: [],
  undo: [],
  redo: [],
  unfinished: null,
});

export function sessionState(summary: Summary, session: SessionId): SessionState | undefined {
  return summary.sessions.find(({ anchor }) => anchor.session === session);
}

export function conversationOf(summary: Summary, session: SessionId): ConversationId {
  return summary.links.find((link) => link.session === session)?.conversation ?? conversationStartedBy(session);
}

/** The session in which a conversation goes on. */
export function currentSession(summary: Summary, conversation: ConversationId): SessionRef | undefined {
  const link = summary.links.findLast((candidate) => candidate.conversation === conversation);
  const found = sessionState(summary, link?.session ?? firstSessionOf(conversation))?.anchor ?? link;
  return found && { agent: found.agent, session: found.session, transcript: found.transcript };
}

export const concerns = ({ owner, leadsTo }: Undoable, conversation: ConversationId): boolean =>
  owner === conversation || leadsTo === conversation;

export const currentBranch = ({ head }: Summary): string => branchOf(head ?? {});

export function pinsOf(summary: Pick<Summary, 'pins'>, id: CheckpointId): string[] {
  return summary.pins.filter(({ checkpoint }) => checkpoint === id).map(({ name }) => name);
}

export function foldEntry(summary: Summary, entry: Entry): void {
  if (entry.type === 'pin') {
    summary.pins = summary.pins.filter(({ name }) => name !== entry.name);
    if (entry.checkpoint) summary.pins.push({ name: entry.name, checkpoint: entry.checkpoint });
  } else if (entry.type === 'worktree') {
    summary.worktrees = summary.worktrees.filter(({ name }) => name !== entry.name);
    if (entry.path) summary.worktrees.push({ ...entry, path: entry.path });
  } else if (entry.type === 'branch-deleted')
    summary.branches = summary.branches.filter(({ name }) => name !== entry.name);
  else if (entry.type === 'checkpoint') foldCheckpoint(summary, entry);
  else if (entry.type === 'tip') foldTip(summary, entry);
  else if (entry.type === 'waiting') {
    const step = summary.sessions.flatMap(({ steps }) => steps).find(({ id }) => id === entry.step);
    if (step) step.isWaiting = true;
  }
}

function foldCheckpoint(summary: Summary, entry: Checkpoint): void {
  const { id, tree, extra, time, git, branch } = entry;
  const origin = originOf(entry);
  summary.checkpoints++;
  if (origin === undefined || branch !== undefined) {
    const name = fullBranchOf(entry);
    const at = summary.branches.findIndex((known) => known.name === name);
    summary.branches[at === -1 ? summary.branches.length : at] = { name, tip: id, origin };
  }
  if (!isLocal(entry)) return;
  summary.head = { id, tree, extra, time, git, branch };
  for (const path of entry.edited ?? []) summary.edited.push({ path, snapshot: { tree, extra } });
  for (const session of entry.lapsed ?? []) endSession(sessionState(summary, session));
  foldOperation(summary, entry);
  if (entry.anchor && entry.conversation) foldSession(summary, entry, entry.anchor, entry.conversation);
}

function foldOperation(summary: Summary, checkpoint: Checkpoint): void {
  const { id, conversation } = checkpoint;
  const begins = intentOf(checkpoint);
  const completes = completionOf(checkpoint);
  if (begins) {
    const tip = summary.branches.find(({ name }) => name === begins.branch)?.tip;
    const displaces = begins.code && begins.target === tip ? undefined : tip;
    summary.unfinished = { ...begins, safety: id, displaces };
    summary.worktree ??= begins.worktree;
    if (begins.backup) summary.backups.push(begins.backup);
    // An operation can be undone from its first moment. An undo or a redo that is cut short is simply run again.
    if (!isReversal(begins.kind) && !begins.worktree) {
      summary.undo = [...summary.undo.slice(1 - UNDO_DEPTH), summary.unfinished];
      // Another conversation's redo still makes sense, unless the branch changes under it.
      const outlives = (undone: Undoable) =>
        !begins.branch && !undone.branch && !!begins.owner && !!undone.owner && !concerns(undone, begins.owner);
      summary.redo = summary.redo.filter(outlives);
    }
  }
  if (!completes) return;
  for (const operation of [summary.unfinished, summary.undo.at(-1)]) {
    if (operation?.safety !== completes.safety) continue;
    operation.leadsTo = conversation;
    operation.replaces = completes.replaces;
  }
  if (summary.unfinished && isReversal(completes.kind)) {
    const [from, to] = completes.kind === 'undo' ? [summary.undo, summary.redo] : [summary.redo, summary.undo];
    const at = from.findIndex(({ safety }) => safety === completes.target);
    const [reversed] = at === -1 ? [] : from.splice(at, 1);
    const tip = completes.kind === 'undo' ? reversed?.displaces : undefined;
    if (tip)
      summary.branches = summary.branches.map((known) => (known.name === reversed?.branch ? { ...known, tip } : known));
    to.push(summary.unfinished);
  }
  summary.unfinished = null;
}

function foldTip(summary: Summary, entry: TipEntry): void {
  const { conversation, opens } = entry;
  summary.tips++;
  const state = entry.isAgentsOwn && sessionState(summary, entry.session);
  if (state) [state.turn, state.activity] = [undefined, 'idle'];
  const hasOneSession = !summary.links.some((link) => link.conversation === conversation);
  if (opens && hasOneSession && entry.session === firstSessionOf(conversation)) return;
  const others = summary.links.filter(({ session }) => session !== entry.session);
  summary.links = [...others, { ...sessionRefOf(entry), conversation }];
}

function foldSession(summary: Summary, entry: LocalCheckpoint, anchor: Anchor, conversation: ConversationId): void {
  const { trigger, time } = entry;
  const moved = completionOf(entry)?.abandons !== undefined;
  const known = sessionState(summary, anchor.session);
  if (trigger === 'context' && known) known.usageMarked = entry.usage;
  // Saves and restores copy the session's anchor, but the agent did not send them, so they must not mark it as active.
  if (['manual', 'safety', 'watch', 'restore', 'context'].includes(trigger) && !moved) return;
  const state: SessionState = known ?? { anchor, conversation, activity: 'idle', time, steps: [], edits: [] };
  state.anchor = anchor;
  state.time = time;
  state.title ??= summary.sessions.findLast((other) => other.conversation === conversation)?.title;
  const others = summary.sessions.filter((other) => other !== state);
  const isKept = (other: SessionState, index: number) => index > others.length - SESSIONS_KEPT || hasClaims(other);
  summary.sessions = [...others.filter(isKept), state];
  if (!anchor.subagent) {
    state.settings = entry.settings ?? state.settings;
    state.folder = entry.folder ?? state.folder;
  }

  if (moved) {
    const earlier = summary.sessions.filter((other) => other.conversation === conversation);
    handOver(earlier, state, completionOf(entry)?.abandons ?? []);
  } else if (trigger === 'session-end') endSession(state);
  else foldActivity(state, entry, anchor);
}
