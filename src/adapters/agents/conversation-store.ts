// Where an agent keeps its sessions. Callers name a moment by its anchor, and never see how a session is stored: it may
// be a file, or rows of a database that only the agent's own program may write.

import type { Host } from '../../base/host.ts';
import type { AgentSettings, Anchor, Intent, SessionRef } from '../../store/entries.ts';
import type { ObjectId } from '../../store/object-id.ts';
import type { ObjectStore, Store } from '../../store/store.ts';
import type { HookEvent } from './events.ts';
import type { OwnFileChange } from './own-files.ts';
import type { Utterance } from './turn.ts';

/** What a session would be if it went back to an anchor. */
export interface Moment {
  /** How many pictures or other attachments `nextPrompt` had that cannot be filled in again. */
  readonly lostAttachments?: number;
  /** The prompt that came next, in full. Undefined when the anchor is not just before a prompt that the session has. */
  readonly nextPrompt: string | undefined;
  /** Nothing that anyone said would be left. */
  readonly isEmpty: boolean;
  /** Nothing that anyone said would be dropped. */
  readonly isLatest: boolean;
}

export interface SessionPrompt {
  /** Tells this prompt from the session's others, and is the same every time that it is read. */
  readonly key: string;
  readonly text: string;
  readonly time: number | undefined;
  readonly anchor: Anchor;
}

export interface ListedSession {
  readonly session: SessionRef;
  /** The folder that the agent worked in. */
  readonly folder: string;
  readonly modified: number;
}

export interface ForkOptions {
  /** The project that the new session belongs to. */
  readonly project: string;
  /**
   * For a session from another machine or worktree: the project's folder there. The fork then speaks of `project`
   * instead, and grants the agent none of the permissions that the original did.
   */
  readonly foreignRoot?: string;
  /** The permission mode that the agent is to have in the new session. */
  readonly mode?: string;
}

/** What stands in the place of a secret. */
export const HIDDEN = '[hidden]';

/** What must not be in a session that leaves this machine. */
export interface Secrets {
  /** Replaces every secret in a text with `HIDDEN`. */
  hide(text: string): string;
  /** Whether nothing but the name of a file may be quoted. The name is absolute, or from the project's root. */
  isPrivateFile(name: string): boolean;
  /** Whether a text holds a line of such a file. */
  quotesPrivateFile(text: string): boolean;
}

/** One session, opened for reading. It may be the agent's own, or one of our copies. */
export interface SessionReader {
  readonly session: SessionRef;
  /** Where it is read from, for messages. */
  readonly location: string;
  /** Takes in what has been added since it was opened. It is false when the session is no longer there. */
  refresh(): boolean;
  /** The whole turn that an anchor lies in, or opens. Null when that is not in this session. */
  turnAt(anchor: Anchor): Utterance[] | null;
  /** Null when the anchor is not in this session. It throws a `Refusal` when the session cannot be understood. */
  momentAt(anchor: Anchor): Moment | null;
  /** The id of its last message, as an anchor's `message` gives it. */
  lastMessage(): string | undefined;
  /** Whether it has a message, or with undefined its start, and no prompt after that. */
  hasNoPromptAfter(message: string | undefined): boolean;
  /** Makes a new session that ends at an anchor, and leaves this one as it is. */
  fork(host: Host, anchor: Anchor, options: ForkOptions): Promise<SessionRef>;
  /** Copies it into a tree of objects, which `openArchive` can read. */
  export(into: ObjectStore, secrets?: Secrets): ObjectId;
}

/** A copy of a session in a project's store. */
export interface ArchivedSession {
  readonly tree: ObjectId;
  readonly location: string;
  /** Finds only the turns that are new since the earlier copy. */
  recentTurnAt(anchor: Anchor): Utterance[] | null;
}

/** A session as it was before it was overwritten. */
export type SessionBackup = NonNullable<Intent['backup']>;

/** Taking a session back under its own id. That destroys its end, so it is backed up first. */
export interface InPlaceEditing {
  readonly isSupported: true;
  /** Names the service that keeps its own copy of the user's sessions, if one does. */
  remoteCopy(host: Host): string | null;
  /** Whether writing that session would replace anything. */
  isOccupied(session: SessionRef): boolean;
  /** Returns the backup's tree. The store's next flush covers it. */
  backUp(store: Store, session: SessionRef): ObjectId;
  /** Null when the backup is gone. */
  openBackup(store: Store, backup: SessionBackup): SessionReader | null;
  /** Overwrites the reader's session with what the reader holds up to an anchor. */
  truncate(reader: SessionReader, anchor: Anchor): Promise<void>;
  /** Overwrites a session with its backup. */
  putBack(store: Store, backup: SessionBackup): Promise<void>;
}

/** Identifies a prompt by its id, or by its hash if the agent gives it none. */
export type DroppedPrompt = Pick<Anchor, 'promptId' | 'hash'>;

export type UnannouncedPrompt = Pick<SessionPrompt, 'text' | 'anchor'> & { readonly time?: number };

/** A turn, by its id and its prompt's hash, and the last message that was known in it. */
export type PlaceInTurn = Pick<Anchor, 'promptId' | 'hash' | 'message'>;

export interface PromptsReceived<Prompt = UnannouncedPrompt> {
  readonly prompts: readonly Prompt[];
  /**
   * The last message that was looked at, for an agent that may write more while the hook runs. The hook's event belongs
   * after it: at a later one, a prompt in between would never be looked for.
   */
  readonly upTo?: string;
}

export interface LatestSettings extends AgentSettings {
  /** A mode that the user may have changed to since the last hook. The session does not show whether they did. */
  readonly possibleMode?: string;
  /** The folder that the user has moved it to since the last hook. */
  readonly folder?: string;
}

export interface SettingsReading {
  /** The agent has gone on to another session, so the records at the end of this one do not mean that it exited. */
  readonly isLeft?: boolean;
}

/** What a session tells of a call whose end no hook has reported. Times are in milliseconds. */
export interface CallRun {
  /** When it began to run, after any dialog. It is Infinity if it was refused. */
  readonly from?: number;
  /** When the agent stopped waiting for it. */
  readonly until?: number;
}

export interface ConversationStore {
  /** The folder in which to start the agent, for an agent that must not always start where the session's shell was. */
  folderToStartIn?(session: SessionRef, shellFolder: string, project: string): string;
  /**
   * The settings as they were last changed, where the session records that before any hook tells of it. Claude Code
   * records a change of mode only as it exits, so ask again once the agent has stopped.
   */
  latestSettings?(session: SessionRef, how?: SettingsReading): LatestSettings;
  /**
   * For the first call of a turn that had no prompt event: what a person asked for, such as an accepted plan, with the
   * anchor before it. A hook calls this, so it reads only the session's end.
   */
  unannouncedPrompt?(call: Anchor): UnannouncedPrompt | null;
  /**
   * For an agent whose hook tells of a prompt as soon as it is queued: the prompts that the model was given between a
   * place in a turn and an event, oldest first. A hook calls this while prompts are waiting.
   */
  promptsReceived?(event: HookEvent, since: PlaceInTurn): PromptsReceived;
  /**
   * For the anchor of a `stop` or `own-rewind` event: the prompts that the agent's own rewind took out of the conversation
   * just before that turn or message. A hook calls this, so it is cheap when there are none. `earlier` gives the anchors of the conversation's
   * prompts before that turn, newest first, for an agent that keeps no record of what it dropped.
   */
  droppedPrompts?(turnEnd: Anchor, earlier?: Iterable<Anchor>): DroppedPrompt[];
  /** Whether the last prompt was blocked, and so never reached the model. */
  wasBlocked?(session: SessionRef): boolean;
  /** Whether a file outside the project, such as a plan, is the agent's own and goes with its conversation. */
  isOwnFile?(session: SessionRef, path: string): boolean;
  /** What a session has done to those of its own files that it shares with other sessions, oldest first. */
  ownFileChanges?(session: SessionRef): Promise<OwnFileChange[]>;
  /**
   * For a call that was announced at `since`, with its id if the agent's hooks give one. A hook calls this, so it reads only
   * the session's end.
   */
  runOf?(session: SessionRef, call: string | undefined, since: number): CallRun;
  /**
   * For an agent whose sessions only its own program can read: keeps the `messages` that came with an event in the
   * project's store. Returns the location that the event's anchor is to have.
   */
  keepMessages?(store: Store, event: HookEvent): string;
  /**
   * For an agent that makes its forks itself: why it could not make one now. `isCopy` says that the source is from
   * another machine or worktree, or one of our archives.
   */
  whyNotForkable?(host: Host, isCopy: boolean): string | null;
  /** A session cannot be made to end in the middle of a turn. */
  readonly forksBetweenTurnsOnly: boolean;
  readonly inPlace: InPlaceEditing | { readonly isSupported: false; readonly reason: string };
  /** Where the agent has the session now, which need not be where its hook said. Null when it has no such session. */
  locate(session: SessionRef): string | null;
  /** The folder that holds a session's location along with those of its neighbours. */
  folderOf(location: string): string;
  /** An `empty` session exists, but the agent will neither resume it nor start another with its id. */
  stateOf(session: SessionRef): 'missing' | 'empty' | 'resumable';
  /** The id of the last message stored. Hooks call this, so it must be quick however long the session is. */
  lastMessage(session: SessionRef): string | undefined;
  /** How full the context is, in percent, where the agent makes that known. Hooks call this too. */
  contextUsage(session: SessionRef, window: number | undefined): number | undefined;
  /** The sessions that the agent has had in a project's folder or below it. */
  list(host: Host, project: string): ListedSession[];
  /** What people typed to open the turns of a session that `list` gave, oldest first. */
  prompts(session: SessionRef): SessionPrompt[];
  /** Opens a session whose `transcript` is what `locate` gave. */
  open(session: SessionRef): SessionReader;
  /** Opens a tree that `export` or `archive` wrote. */
  openArchive(store: Store, session: SessionRef, tree: ObjectId): SessionReader;
  /** Copies a session into the store, reading only what `earlier` lacks. Null when the agent has no such session. */
  archive(store: Store, session: SessionRef, earlier: ObjectId | undefined): ArchivedSession | null;
  /** Names a session that does not exist yet, to take the place of `previous`. */
  newSession(host: Host, project: string, previous: SessionRef): SessionRef;
  /** The folder whose permissions keep a session, or a fork of it, from being written. Null when there is none. */
  unwritableFolder(session: SessionRef): string | null;
}
