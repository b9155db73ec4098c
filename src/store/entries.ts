// The journal's records. They are a released format: fields may be added, but none may change its meaning without a migration.

import type { CheckpointId, ConversationId, SessionId } from './ids.ts';
import { sessionId } from './ids.ts';
import type { ObjectId } from './object-id.ts';
import type { Snapshot } from './snapshot.ts';

export const TRIGGERS = [
  'session-start',
  'prompt',
  'pre-tool',
  'post-tool',
  'stop',
  'compact',
  'context',
  'session-end',
  'watch',
  'manual',
  'safety',
  'restore',
  'import',
] as const;
export type Trigger = (typeof TRIGGERS)[number];

export interface SessionRef {
  readonly agent: string;
  readonly session: SessionId;
  readonly transcript: string;
}

/**
 * Copies only a session's fields. An anchor is also a `SessionRef`, and spreading one would carry its position along.
 */
export const sessionRefOf = ({ agent, session, transcript }: SessionRef): SessionRef => ({
  agent,
  session,
  transcript,
});

/** A place in a conversation, as ids that are resolved against the transcript only when it is read. */
export interface Anchor extends SessionRef {
  readonly at: 'before-prompt' | 'before-call' | 'after-call' | 'after-turn' | 'after-message';
  readonly promptId?: string;
  readonly callId?: string;
  /** The last message on disk when the hook ran. With no ids at all, the anchor is the conversation's start. */
  readonly message?: string;
  /** A digest of the prompt's text or the tool's input, for finding what has no id of its own. */
  readonly hash?: string;
  /** How many calls with the same input came before this one in the same message. */
  readonly ordinal?: number;
  /** The prompt was typed during the turn `promptId`. */
  readonly queued?: true;
  readonly subagent?: { readonly id: string; readonly type: string };
}

/**
 * What a command can do to the repository, beyond HEAD, its branch and the index. With `brings`, whatever lines it writes
 * come out of git, as with a checkout. With `may-bring`, it also runs something else that may write.
 */
export type GitEffect = 'commits' | 'branches' | 'tags' | 'stashes' | 'pushes' | 'brings' | 'may-bring';

export interface ToolCall {
  readonly name: string;
  /**
   * `write` replaces a whole file and `edit` part of one. `shell` is any tool that may change files it does not name.
   * A `question` is put to the user.
   */
  readonly kind: 'write' | 'edit' | 'shell' | 'question';
  /** The project paths that an edit or a write names. */
  readonly paths?: readonly string[];
  /** The absolute paths that it names outside the project. */
  readonly outside?: readonly string[];
  /** The path, command or question, for people. */
  readonly detail: string;
  /** At a step's start: the command, where `detail` is not all of it. */
  readonly command?: string;
  /** The command is one that can move git's HEAD. */
  readonly movesHead?: true;
  /** Given if the command visibly runs git, and not only to read. */
  readonly git?: readonly GitEffect[];
  /** The command only tests, lints or reads. */
  readonly onlyChecks?: true;
  /** The command goes on running after the call has returned. */
  readonly background?: true;
  /** The steps before it may still be running, so its start does not end them. */
  readonly parallel?: true;
}

/** Who made some of the changes between a checkpoint's parent and itself. */
export interface Authorship {
  readonly by: 'agent' | 'user' | 'git' | 'uncertain' | 'rewind';
  readonly conversation?: ConversationId;
  readonly turn?: CheckpointId;
  readonly step?: CheckpointId;
  /** For `uncertain`: the conversations that were at work. */
  readonly among?: readonly ConversationId[];
  readonly files: number;
  /** All the paths, unless `files` says that there are more: then every path that no other group lists. */
  readonly paths: readonly string[];
  /** `paths` lacks some. It lets such a line be found without parsing the others. */
  readonly isAbridged?: true;
}

/** How far a conversation has come: its latest turn, which names the one before it. */
export interface Tip {
  readonly turn: CheckpointId;
  /** It has only the turn's checkpoints whose `order` is less than this. */
  readonly before?: number;
  /** The rewind that cut the turn there took the files back too. */
  readonly withFiles?: true;
}

/** A turn, and the project in which it began. */
export interface TurnElsewhere {
  readonly turn: CheckpointId;
  readonly project: string;
}

export type OperationKind = 'restore' | 'revert' | 'switch' | 'merge' | 'pick' | 'review' | 'undo' | 'redo';

export const isReversal = (kind: OperationKind): kind is 'undo' | 'redo' => kind === 'undo' || kind === 'redo';

/** It merges changes into the present files. The other operations return files to how they were at their target. */
export const makesNewContent = (kind: OperationKind): boolean => ['revert', 'merge', 'pick', 'review'].includes(kind);

/**
 * What an operation is about to do. It is on the safety checkpoint, so an operation that is cut short can be
 * recognised.
 */
export interface Intent {
  readonly kind: OperationKind;
  readonly target: CheckpointId;
  /** The conversation whose work it takes back. */
  readonly owner?: ConversationId;
  readonly code: boolean;
  readonly conversation: boolean;
  /** It was asked for with `--only-agent`. In 0.2.0 and before, also if the default came to the same. */
  readonly onlyAgent?: true;
  /** It changes the user's repository too. */
  readonly git?: true;
  /** It was asked to leave the repository alone. */
  readonly noGit?: true;
  /** The branch that it leads to, if that is another. */
  readonly branch?: string;
  /** It fills the new worktree of this name, so `undo` passes over it. */
  readonly worktree?: string;
  readonly paths?: readonly string[];
  /** The user's other choices, so that the command which finishes it can repeat them. */
  readonly except?: readonly string[];
  readonly include?: readonly string[];
  readonly everything?: true;
  /** Counts its owner's operations, wherever they were. The parts of one that covers several places have the same. */
  readonly number?: number;
  /** The place is a worktree that had been removed, and it is made again. The undo of that removes it once more. */
  readonly bringsBack?: true;
  readonly removes?: true;
  /** With `bringsBack`: where the worktree's branch is, if that has to be moved or made. */
  readonly branchWas?: BranchPosition;
  /** The conversation from whose agent or window the user asked for it. */
  readonly askedIn?: ConversationId;
  /** Why, in the user's words. */
  readonly reason?: string;
  /**
   * A transcript is about to be overwritten. `tree` has what it held, in pieces, and the session's other state. Without
   * it, as in 0.2.0, both are in `file`, in `backups/`.
   */
  readonly backup?: SessionRef & { readonly file: string; readonly tree?: ObjectId };
}

export interface BranchPosition {
  readonly name: string;
  /** Null if there is no such branch. */
  readonly commit: string | null;
}

/** What a review has to tell the model about one hunk. */
export interface Remark {
  readonly path: string;
  /** Counted from 1, in the file as the review leaves it. It is absent for a remark on the whole file. */
  readonly line?: number;
  readonly isRejected?: true;
  /** The user wrote all of the hunk, so the model is told of a comment on it, but not of a rejection. */
  readonly isUsers?: true;
  readonly comment?: string;
  /** Where several agents were running: the conversation that wrote the hunk. */
  readonly conversation?: ConversationId;
}

export interface Completion {
  readonly kind: OperationKind;
  readonly target: CheckpointId;
  readonly safety: CheckpointId;
  /** Present when the conversation went back too: the turns that it left behind. */
  readonly abandons?: readonly CheckpointId[];
  /**
   * All the files went to the target's state. So when a merge looks for a common ancestor, history continues from the
   * target.
   */
  readonly leaps?: true;
  /** It moved another conversation than its owner, which was here before. An undo puts that one back. */
  readonly replaces?: TipMove;
  /** How many files it left with conflicts. */
  readonly conflicts?: number;
  readonly remarks?: readonly Remark[];
}

/** What the user can change while an agent runs, each in the agent's own words. */
export interface AgentSettings {
  /** The permission mode. */
  readonly mode?: string;
  readonly model?: string;
  readonly effort?: string;
}

export type TurnEnding = 'done' | 'interrupted' | 'failed';

export interface GitHead {
  readonly commit: string | null;
  readonly branch: string | null;
}

export interface GitChange {
  readonly conversation: ConversationId;
  readonly turn?: CheckpointId;
  readonly step?: CheckpointId;
  /**
   * Git's state before the step. Clean-up may remove the parent, and then the step explains only the changes since this
   * state.
   */
  readonly from: ObjectId;
  /** What changed meanwhile that its command cannot have changed, by the names of `git-values.ts`. */
  readonly except?: readonly string[];
  readonly pushes?: true;
}

export interface MadeCommit {
  readonly id: string;
  readonly subject: string;
  /** It was made from another, by one of these. */
  readonly copy?: 'rebase' | 'cherry-pick';
  /** Both are absent if no step is known to have made it. */
  readonly turn?: CheckpointId;
  readonly step?: CheckpointId;
}

interface Recorded extends Snapshot {
  readonly type: 'checkpoint';
  readonly id: CheckpointId;
  readonly parent: CheckpointId | null;
  readonly time: string;
  readonly major: boolean;
  readonly description: string;
  readonly git?: GitHead;
  /** Absent on `main`. */
  readonly branch?: string;
  readonly anchor?: Anchor;
  /** The conversation that the anchor's session belongs to. */
  readonly conversation?: ConversationId;
  /** The checkpoint that opened the turn: its own id on that one. */
  readonly turn?: CheckpointId;
}

/** What any checkpoint that was taken here may have. */
export interface LocalFacts extends Recorded {
  readonly authors?: readonly Authorship[];
  /** An earlier checkpoint that has turned out to be major. */
  readonly promotes?: CheckpointId;
  /** How full the session's context was, in percent. */
  readonly usage?: number;
  /** Git's HEAD differs from the parent's, and a step of this conversation moved it. */
  readonly headMovedBy?: ConversationId;
  /** Git's recorded state differs from the parent's, and a step changed it. */
  readonly gitChangedBy?: GitChange;
  /** The commits that were made here since the parent, oldest first. */
  readonly commits?: readonly MadeCommit[];
  /** The agent's settings. They are given at a turn's start, at an operation, and wherever they have changed. */
  readonly settings?: AgentSettings;
  /** The folder that the agent worked in, given at the same checkpoints. */
  readonly folder?: string;
  /** Counts the checkpoints of a session's turns, in whichever place they were taken. */
  readonly order?: number;
  /** Where its conversation was, unless `turn` and `order` say that. Null is before the first turn. */
  readonly tip?: Tip | null;
  /** At a session's start: the session that it goes on from, as with `/clear`. Both are one conversation. */
  readonly continues?: SessionId;
  /** Sessions that are no longer at work here, although no hook has said so. Their open steps claim no later changes. */
  readonly lapsed?: readonly SessionId[];
  /** The ignored files that are captured from this checkpoint on. */
  readonly edited?: readonly string[];
  /**
   * Identifies the hook call that this was taken for. If the recorder dies, the hook looks for it to avoid recording
   * twice.
   */
  readonly delivery?: string;
}

interface SessionStart {
  readonly trigger: 'session-start';
}

interface MayOpenTurn {
  /** The tier does not capture every step, so the turn as a whole owns what changes during it. */
  readonly coarse?: true;
  /** Recording began in the middle of the turn, so the files are no longer as they were at its start. */
  readonly partial?: true;
}

interface Prompt extends MayOpenTurn {
  readonly trigger: 'prompt';
  /** Absent when the agent sent it to itself. */
  readonly prompt?: string;
  readonly risky?: true;
  /** The prompt had no hook, or was queued at its hook. So this was taken at the first hook of its turn. */
  readonly late?: true;
  /** The turn began in another place, and goes on in this one from here. Its prompt is read from there. */
  readonly joins?: TurnElsewhere;
  /** It has ended there, and only a subagent is still at work. */
  readonly isOver?: true;
  /** The conversation comes here from another place, for the first time. */
  readonly isFirstVisit?: true;
  /** The newest checkpoint of each of the conversation's other places. Its notes carried all that happened up to those. */
  readonly heard?: readonly CheckpointId[];
}

interface StepStart extends MayOpenTurn {
  readonly trigger: 'pre-tool';
  readonly tool: ToolCall;
}

interface StepEnd {
  readonly trigger: 'post-tool';
  readonly tool: ToolCall;
  /** Absent when the step's start was not recorded. */
  readonly step?: CheckpointId;
  /** A command's exit status, and for how many milliseconds it ran, where the agent's hook gives them. */
  readonly exit?: number;
  readonly duration?: number;
}

interface TurnEnd {
  readonly trigger: 'stop';
  readonly ending: TurnEnding;
  readonly reply?: string;
  /** How many commands and subagents go on running. */
  readonly jobs?: number;
  /** A digest of each prompt that the agent is going to send itself. */
  readonly scheduled?: readonly string[];
}

interface Save {
  readonly trigger: 'manual';
  readonly tags?: readonly string[];
  /** What the caller said of the state of the work: in a line, and in a paragraph. */
  readonly summary?: string;
  readonly context?: string;
}

/** Why a local checkpoint was taken, with the fields that only that kind has. */
export type Occasion =
  | Prompt
  | StepStart
  | StepEnd
  | TurnEnd
  | Save
  | { readonly trigger: 'safety'; readonly begins: Intent }
  | { readonly trigger: 'restore'; readonly completes: Completion }
  | SessionStart
  | { readonly trigger: 'session-end' }
  | { readonly trigger: 'compact' }
  | { readonly trigger: 'context' }
  | { readonly trigger: 'watch' };

/** A checkpoint from another machine, a worktree or another tool. It is not part of the local chain of checkpoints. */
export interface ForeignCheckpoint extends Recorded {
  readonly trigger: Trigger;
  readonly origin: string;
  /** The project's folder where it was taken. The paths in its conversation start with this. */
  readonly root?: string;
  /** The checkpoint that was merged into it. */
  readonly merged?: CheckpointId;
  readonly prompt?: string;
  readonly reply?: string;
  readonly tags?: readonly string[];
  /** For a worktree: its newest checkpoint then, and what was asked and concluded there. */
  readonly after?: CheckpointId;
  readonly context?: string;
}

export type LocalCheckpoint = LocalFacts & Occasion;

/** The local checkpoints of one or more triggers. */
export type Taken<Kind extends Trigger> = Extract<LocalCheckpoint, { readonly trigger: Kind }>;

export type OperationEnd = Taken<'restore'>;

export type Checkpoint = LocalCheckpoint | ForeignCheckpoint;

/** Names a checkpoint, or with null takes the name away. */
export interface Pin {
  readonly type: 'pin';
  readonly name: string;
  readonly checkpoint: CheckpointId | null;
  readonly time: string;
}

interface BranchDeletion {
  readonly type: 'branch-deleted';
  readonly name: string;
}

/** Registers a second working folder, or with a null path forgets it. */
export interface Worktree {
  readonly type: 'worktree';
  readonly name: string;
  readonly path: string | null;
  readonly from: CheckpointId;
}

/** A session's transcript as it was soon after a checkpoint. */
export interface Archive extends SessionRef {
  readonly type: 'archive';
  readonly checkpoint: CheckpointId;
  /** A tree of the transcript's pieces, each named by its offset. */
  readonly tree: ObjectId;
  /** The turn that the checkpoint ends, as Markdown. */
  readonly turn?: ObjectId;
}

/** A checkpoint has become a commit in the user's repository. */
export interface Publication {
  readonly type: 'published';
  readonly checkpoint: CheckpointId;
  /** The turn that the commit is. */
  readonly turn?: CheckpointId;
  readonly branch: string;
  readonly commit: string;
}

/** A step is waiting for the user's permission. No hook reports their answer, so it counts as waiting until it ends. */
export interface Waiting {
  readonly type: 'waiting';
  readonly step: CheckpointId;
}

/**
 * A conversation has a new tip, and goes on in this session. These lines belong to no one place, and each store that the
 * conversation has worked in has them all.
 */
export interface TipEntry extends SessionRef {
  readonly type: 'tip';
  readonly conversation: ConversationId;
  readonly tip: Tip | null;
  /** The agent has itself taken the later turns out of this session, and is at rest. */
  readonly isAgentsOwn?: true;
  /** Given if the tip is a new turn. A later line for the same turn corrects this one. */
  readonly opens?: {
    readonly previous: Tip | null;
    readonly project: string;
    /** The linked worktrees that its repository had. */
    readonly worktrees?: readonly string[];
  };
}

export type TipMove = Omit<TipEntry, 'type' | 'opens' | 'isAgentsOwn'>;

export type Entry = Checkpoint | TipEntry | Waiting | Pin | BranchDeletion | Worktree | Archive | Publication;

/** A session from another machine is known here by its origin and its id, so that it cannot pass for one of ours. */
export const withOrigin = <Id extends SessionId | ConversationId>(origin: string, id: Id): Id =>
  `${origin}:${id}` as Id;
export const withoutOrigin = (session: SessionId): SessionId => sessionId(session.slice(session.indexOf(':') + 1));

export const MAIN = 'main';
export const branchOf = ({ branch }: { readonly branch?: string }): string => branch ?? MAIN;
/** A hook may report only some settings. The others stay as they were. */
export function mergeSettings(
  earlier: AgentSettings | undefined,
  later: AgentSettings | undefined,
): AgentSettings | undefined {
  const { mode = earlier?.mode, model = earlier?.model, effort = earlier?.effort } = later ?? {};
  return (mode ?? model ?? effort) === undefined ? undefined : { mode, model, effort };
}
