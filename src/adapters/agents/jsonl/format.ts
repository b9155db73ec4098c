// `TranscriptFormat` describes the session files of an agent that keeps each session as JSON lines. The rest of this
// folder reads, cuts and forks any file that is described in this way.

import { dirname } from 'node:path';
import type { Host } from '../../../base/host.ts';
import { isJsonObject } from '../../../base/json-document.ts';
import type { Anchor, SessionRef } from '../../../store/entries.ts';
import type { SessionId } from '../../../store/ids.ts';
import type {
  DroppedPrompt,
  LatestSettings,
  PlaceInTurn,
  PromptsReceived,
  SettingsReading,
  UnannouncedPrompt,
} from '../conversation-store.ts';
import type { HookEvent } from '../events.ts';
import type { OwnFileChange } from '../own-files.ts';
import type { JsonObject } from '../payload.ts';
import type { Cut } from './cut.ts';

export type Block =
  | { readonly type: 'text'; readonly text: string }
  | { readonly type: 'call'; readonly id: string; readonly name: string; readonly input: JsonObject }
  | { readonly type: 'result'; readonly id: string; readonly text: string; readonly failed: boolean };

export interface RecordFacts {
  /**
   * `prompt`: a person typed it, and it opens a turn. `queued`: typed during a turn. `reply`: from the model.
   * `results`: of tool calls. `boundary` and `summary`: the two halves of a compaction. `header`: a first line.
   * `other`: part of the conversation, but none of those. `side`: bookkeeping that the model never sees.
   */
  readonly kind: 'prompt' | 'queued' | 'reply' | 'results' | 'boundary' | 'summary' | 'header' | 'other' | 'side';
  readonly id?: string;
  readonly parent?: string;
  /** The turn that the record says it belongs to. */
  readonly promptId?: string;
  /** Lines that share this are one message from the model. */
  readonly group?: string;
  /** The id of a call or a message that this record depends on. A cut that drops that drops this record too. */
  readonly needs?: string;
  readonly blocks?: readonly Block[];
  /** A prompt as it was typed, where the model was sent something else. */
  readonly typed?: string;
  /** How many pictures or documents came with a prompt. */
  readonly attachments?: number;
  /** The record belongs to the turn that follows it, and not to the one before. */
  readonly opensTurn?: boolean;
  /**
   * The agent takes its settings from the last such record. So a cut just before a turn keeps the one that precedes it.
   */
  readonly holdsSettings?: boolean;
  /** The record tells the agent to resume from this message, and not from the last in the file. */
  readonly resumesAt?: string;
  /** Whatever its kind, the record holds things that were said or refers to them, so a session with it is not empty. */
  readonly holdsHistory?: boolean;
  /** The record may hold things that were said, but its layout is not one that we know. */
  readonly isUnread?: boolean;
  /** The tokens in the model's context by now, and how many it holds if the record says. */
  readonly context?: { readonly used: number; readonly window?: number };
}

/** A text to replace in every line, as it is written in JSON. */
export type Replacement = readonly [from: RegExp, to: string];

/** The changes that make a copy a session of its own. */
export interface ForkEdits {
  /** `record` has had the replacements made in it, and `original` has not. */
  readonly header?: (record: JsonObject, original: JsonObject) => JsonObject;
  readonly trailer?: readonly JsonObject[];
  readonly replacements?: readonly Replacement[];
  /** The new session does not begin as the original did. See `withoutThinking`. */
  readonly dropsThinking?: boolean;
  /** Other files that the new session needs. */
  readonly sidecars?: readonly Sidecar[];
}

export interface Sidecar {
  readonly file: string;
  readonly text: string;
}

/** The fields that the agent's tools have in their inputs and results. In each list, the first that is there counts. */
export interface ToolFields {
  /** These name the file that a call works on. */
  readonly file: readonly string[];
  /** These say best what a call does. */
  readonly detail: readonly string[];
  /** These hold the text that an edit takes out, and the text that it puts in. */
  readonly removed: readonly string[];
  readonly added: readonly string[];
}

export interface ListedFile {
  readonly file: string;
  readonly session: string;
  /** The folder that the agent worked in. */
  readonly folder: string;
}

export interface Listing {
  readonly timeField: string;
  /** The sessions that were started in a folder or below it. */
  filesIn(host: Host, project: string): ListedFile[];
  /** A quick test of a line's bytes, which spares parsing most of them. It must be true for every prompt. */
  mayBePrompt(line: Buffer): boolean;
}

/** A call that succeeded, with the record that holds its result. */
export interface FinishedCall {
  readonly name: string;
  readonly input: JsonObject;
  readonly result: JsonObject;
}

/** What the agent keeps of a session in a folder apart from the transcript, and changes only through its tools. */
export interface StateFolder {
  readonly tools: readonly string[];
  /** Null when the session is not in the agent's own place. */
  folderOf(session: SessionRef): string | null;
  /** The text of each file after `calls`. `present` is what the folder holds now, after `undone` too. */
  filesAfter(calls: readonly FinishedCall[], undone: readonly FinishedCall[], present: StateFiles): StateFiles;
}

export type StateFiles = Readonly<Record<string, string>>;

export interface TranscriptFormat {
  describe(record: JsonObject): RecordFacts;
  readonly toolFields: ToolFields;
  /** Records name their parents, and the file may hold dead branches. Otherwise the order in the file is all. */
  readonly isTree: boolean;
  /** Where else the session's file may be, when it is not where the hook said. */
  locate?(session: SessionRef): string | null;
  /** Where the agent looks for a session of a project. */
  fileFor(host: Host, project: string, session: SessionId): string;
  /** Each session's file is in a folder of its own, which is named after the session. */
  readonly hasFolderPerSession?: boolean;
  /** `mode` is the permission mode that the agent is to have there, if that is known and the session is this machine's. */
  fork(from: SessionRef, to: SessionRef, title: string, lastMessage: string | undefined, mode?: string): ForkEdits;
  /** What the agent keeps beside a session of this machine, as a fork needs it. */
  sidecars?(cut: Cut, from: SessionRef, to: SessionRef): Sidecar[];
  /** Takes some calls and their results out of a record. A format that lacks this can only be cut between turns. */
  withoutCalls?(record: JsonObject, dropped: ReadonlySet<string>): JsonObject;
  /**
   * A model's thinking is bound to all that came before it, and the API may refuse a session in which any of that has
   * changed. So it is taken out of every record from the first changed one on.
   */
  withoutThinking?(record: JsonObject): JsonObject;
  /** In the place of `withoutCalls`: it can be cut in mid-turn, but the calls of one message stay or go together. */
  readonly cutsWholeMessages?: boolean;
  /** Whether a session with no messages has a file. */
  readonly keepsEmptySessions: boolean;
  /** When the prompt's hook runs, the file ends just where it would be cut. */
  readonly isCompleteAtPrompt?: boolean;
  /** A record is written again whenever it changes, and the last one counts. */
  readonly rewritesRecords?: boolean;
  readonly listing: Listing;
  readonly state?: StateFolder;
  /** These answer the questions of the same names in `ConversationStore`. */
  folderToStartIn?(session: SessionRef, shellFolder: string, project: string): string;
  latestSettings?(file: string, how?: SettingsReading): LatestSettings;
  droppedPrompts?(file: string, turnEnd: Anchor): DroppedPrompt[];
  unannouncedPrompt?(file: string, call: Anchor): UnannouncedPrompt | null;
  promptsReceived?(file: string, event: HookEvent, since: PlaceInTurn): PromptsReceived;
  wasBlocked?(file: string): boolean;
  isOwnFile?(session: SessionRef, path: string): boolean;
  ownFileChanges?(file: string): Promise<OwnFileChange[]>;
  /** The `from` of a `CallRun`, if this record tells it. */
  startOfCall?(record: JsonObject, call: string): number | undefined;
  /**
   * In the place of `droppedPrompts`: a quick test of whether the agent's own rewind came just before the last turn. The
   * recorded prompts are then looked for in the file.
   */
  wasRewound?(file: string): boolean;
  /** Why the agent could not resume a copy of a session that has this header. */
  whyNotResumable?(header: JsonObject, session: SessionRef): string | null;
  /** For a transcript from elsewhere: the replacements that keep it from granting the agent anything. */
  readonly withoutGrants?: readonly Replacement[];
  /**
   * For an agent that takes its mode from the session and not from its flags: the modes in which a fork keeps the
   * session's permissions. In any other, `withoutGrants` is applied.
   */
  readonly modesWithGrants?: readonly string[];
  /** Fields whose text must stay as it is when secrets are hidden, beside ids and the like. */
  readonly protectedFields?: readonly string[];
  /** Why its transcripts must never be cut in place. */
  readonly whyNotInPlace?: string;
  /** Names the service that keeps its own copy of the user's sessions, if one does. */
  remoteCopy?(host: Host): string | null;
}

/** Replaces a text wherever it stands in a JSON string, unless it is only the start of a longer name. */
export function replacing(from: string, to: string): Replacement {
  const inJson = (text: string) => JSON.stringify(text).slice(1, -1);
  return [new RegExp(`${inJson(from).replace(/[^\w]/g, '\\$&')}(?![\\w-]|\\.\\w)`, 'g'), inJson(to)];
}

/** The folder that holds a session along with its neighbours. */
export const folderOfSessions = (format: TranscriptFormat, file: string): string =>
  dirname(format.hasFolderPerSession ? dirname(file) : file);

export const cutsInMidTurn = (format: TranscriptFormat): boolean =>
  format.withoutCalls !== undefined || format.cutsWholeMessages === true;

export function blocksText(blocks: readonly Block[] | undefined): string {
  return (blocks ?? []).flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
}

export function parseRecord(bytes: Buffer): JsonObject | null {
  try {
    const record: unknown = JSON.parse(bytes.toString().replace(/^\ufeff/, ''));
    return isJsonObject(record) ? record : null;
  } catch {
    return null;
  }
}
