// What writers need to know of the journal so far, folded from it one entry at a time. It stays small however long the
// journal grows, and is cached beside it, so that no hook reads more than the journal's tail.
import type { Anchor, Checkpoint, CheckpointId, Entry, GitHead, Operation, SessionRef, ToolCall } from './entries.ts';
import { opensTurn } from './entries.ts';
import type { Snapshot } from './snapshot.ts';

export interface OpenStep {
  readonly id: CheckpointId;
  readonly turn: CheckpointId | undefined;
  readonly tool: ToolCall;
  /** The call's id, or failing that the digest of its input. */
  readonly call: string | undefined;
  readonly subagent: string | undefined;
}

export interface SessionState {
  /** Where the session was at its latest checkpoint. */
  anchor: Anchor;
  conversation: string;
  activity: 'idle' | 'working' | 'ended';
  turn?: { readonly id: CheckpointId; promptId: string | undefined; readonly coarse: boolean };
  steps: OpenStep[];
  /** The times of its latest edits, and of the latest major one. */
  edits: number[];
  majorEdit?: number;
  /** Its latest calls that had no id, each as its message and input, for numbering those that look alike. */
  calls?: string[];
}

export interface Undoable extends Operation {
  readonly safety: CheckpointId;
}

export interface Summary {
  checkpoints: number;
  damagedLines: number;
  head: (Snapshot & { readonly id: CheckpointId; readonly time: string; readonly git?: GitHead }) | null;
  pins: { readonly name: string; readonly checkpoint: CheckpointId }[];
  /** Each edited file, with the snapshot that first captured it. */
  edited: { readonly path: string; readonly snapshot: Snapshot }[];
  /** The latest sessions, the most recently active last. */
  sessions: SessionState[];
  /** Each session that a rewind has touched, with its conversation. The last of a conversation is its current one. */
  links: (SessionRef & { readonly conversation: string })[];
  backups: NonNullable<Operation['backup']>[];
  undo: Undoable[];
  redo: Undoable[];
  /** An operation that began and has not been completed. */
  unfinished: Undoable | null;
}

const SESSIONS_KEPT = 24;
const EDITS_KEPT = 16;
const UNDO_DEPTH = 50;

export const emptySummary = (): Summary => ({
  checkpoints: 0,
  damagedLines: 0,
  head: null,
  pins: [],
  edited: [],
  sessions: [],
  links: [],
  backups: [],
  undo: [],
  redo: [],
  unfinished: null,
});

export function sessionState(summary: Summary, session: string): SessionState | undefined {
  return summary.sessions.find(({ anchor }) => anchor.session === session);
}

export const callKey = ({ message, hash }: Anchor): string => `${message}:${hash}`;

export function conversationOf(summary: Summary, session: string): string {
  return summary.links.find((link) => link.session === session)?.conversation ?? session;
}

/** The session in which a conversation goes on. */
export function currentSession(summary: Summary, conversation: string): SessionRef | undefined {
  const link = summary.links.findLast((candidate) => candidate.conversation === conversation);
  const found = sessionState(summary, link?.session ?? conversation)?.anchor ?? link;
  return found && { agent: found.agent, session: found.session, transcript: found.transcript };
}

export function pinsOf(summary: Summary, id: CheckpointId): string[] {
  return summary.pins.filter(({ checkpoint }) => checkpoint === id).map(({ name }) => name);
}

export function foldEntry(summary: Summary, entry: Entry): void {
  if (entry.type === 'pin') {
    summary.pins = summary.pins.filter(({ name }) => name !== entry.name);
    if (entry.checkpoint) summary.pins.push({ name: entry.name, checkpoint: entry.checkpoint });
    return;
  }
  const { id, tree, extra, time, git } = entry;
  summary.checkpoints++;
  summary.head = { id, tree, extra, time, git };
  for (const path of entry.edited ?? []) summary.edited.push({ path, snapshot: { tree, extra } });
  for (const session of entry.lapsed ?? []) endSession(sessionState(summary, session));
  foldOperation(summary, entry);
  if (entry.anchor && entry.conversation) foldSession(summary, entry, entry.anchor, entry.conversation);
}

function foldOperation(summary: Summary, { id, begins, completes }: Checkpoint): void {
  if (begins) {
    summary.unfinished = { ...begins, safety: id };
    if (begins.backup) summary.backups.push(begins.backup);
    // A restore can be undone from its first moment. An undo or a redo that is cut short is simply run again.
    if (begins.kind === 'restore') {
      summary.undo = [...summary.undo.slice(1 - UNDO_DEPTH), summary.unfinished];
      summary.redo = [];
    }
  }
  if (!completes) return;
  if (summary.unfinished && completes.kind !== 'restore') {
    const [from, to] = completes.kind === 'undo' ? [summary.undo, summary.redo] : [summary.redo, summary.undo];
    if (from.at(-1)?.safety === completes.target) from.pop();
    to.push(summary.unfinished);
  }
  summary.unfinished = null;
}

function endSession(state: SessionState | undefined): void {
  if (!state) return;
  state.activity = 'ended';
  state.steps = [];
}

function link(summary: Summary, { agent, session, transcript }: SessionRef, conversation: string): void {
  const others = summary.links.filter((known) => known.session !== session);
  summary.links = [...others, { agent, session, transcript, conversation }];
}

function foldSession(summary: Summary, entry: Checkpoint, anchor: Anchor, conversation: string): void {
  const { trigger } = entry;
  const moved = entry.completes?.abandons !== undefined;
  // These borrow a session's place; they are no sign of life from it.
  if (['manual', 'safety', 'watch', 'restore'].includes(trigger) && !moved) return;

  const known = sessionState(summary, anchor.session);
  const state: SessionState = known ?? { anchor, conversation, activity: 'idle', steps: [], edits: [] };
  state.anchor = anchor;
  summary.sessions = [...summary.sessions.filter((other) => other !== state).slice(1 - SESSIONS_KEPT), state];
  const isChained = summary.links.some((other) => other.conversation === conversation);
  if (moved || (trigger === 'prompt' && isChained)) link(summary, anchor, conversation);

  if (moved) {
    for (const other of summary.sessions) if (other.conversation === conversation) endSession(other);
    state.turn = undefined;
  } else if (trigger === 'session-end') endSession(state);
  else foldActivity(state, entry, anchor);
}

function foldActivity(state: SessionState, entry: Checkpoint, anchor: Anchor): void {
  const { id, trigger, tool, turn } = entry;
  const subagent = anchor.subagent?.id;
  if (opensTurn(entry)) state.turn = { id, promptId: anchor.promptId, coarse: entry.coarse === true };
  else if (state.turn && trigger === 'prompt') state.turn.promptId = anchor.promptId;

  // A step ends at its own post-tool hook, or else at the next event of the agent that ran it.
  if (trigger === 'post-tool') state.steps = state.steps.filter((step) => step.id !== entry.step);
  else if (trigger === 'session-start') state.steps = [];
  else if (!anchor.queued) state.steps = state.steps.filter((step) => step.subagent !== subagent);

  if (trigger === 'pre-tool' && tool) {
    state.steps.push({ id, turn, tool, subagent, call: anchor.callId ?? anchor.hash });
    if (anchor.hash) state.calls = [...(state.calls ?? []).slice(1 - EDITS_KEPT), callKey(anchor)];
    if (tool.kind !== 'shell') {
      const time = Date.parse(entry.time);
      state.edits = [...state.edits.slice(1 - EDITS_KEPT), time];
      if (entry.major) state.majorEdit = time;
    }
  }
  if (subagent !== undefined) return;
  if (trigger === 'stop' || trigger === 'session-start') state.activity = 'idle';
  else if (trigger === 'prompt' || trigger === 'pre-tool') state.activity = 'working';
}
