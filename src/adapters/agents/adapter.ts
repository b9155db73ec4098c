// All that differs between agents. To add one, implement this in a folder of its own and list it in `registry.ts`.

import type { Environment, Host } from '../../base/host.ts';
import type { JsonDocument } from '../../base/json-document.ts';
import type { Anchor, SessionRef, ToolCall, Trigger } from '../../store/entries.ts';
import type { FlagSyntax } from './flags.ts';
import type { RecordFacts } from './transcript.ts';

export type JsonObject = Readonly<Record<string, unknown>>;

export interface ToolEvent {
  readonly name: string;
  readonly kind: ToolCall['kind'];
  /** As the agent named them: absolute, or relative to the event's `cwd`. */
  readonly files: readonly string[];
  readonly command?: string;
  /** The text that an edit takes out and puts in. A write takes out what the file held, so it has no `before`. */
  readonly edits: readonly { readonly before?: string; readonly after: string }[];
}

/** One hook payload, in our words. */
export interface HookEvent {
  readonly trigger: Trigger;
  readonly anchor: Anchor;
  readonly cwd: string;
  readonly description: string;
  /** Only what a person typed. An agent also sends itself prompts. */
  readonly prompt?: string;
  readonly reply?: string;
  readonly tool?: ToolEvent;
  /** How many tokens the model's context holds. */
  readonly window?: number;
  /** What goes on running after the turn. */
  readonly jobs?: readonly string[];
}

/** Where one event's hooks are listed in the agent's settings. */
export interface HookSlot {
  readonly file: string;
  readonly path: readonly string[];
  readonly matcher?: string;
}

export interface HookSettings {
  /** The folder whose presence shows that the user has this agent. */
  homeFolder(host: Host): string;
  /** Every file that may hold hooks at a scope, with the path to its table of events. `project` is null for the user's. */
  tables(host: Host, project: string | null): { readonly file: string; readonly path: readonly string[] }[];
  /** Where our hooks belong, so that they run and switch off none of the user's. */
  slots(host: Host, project: string | null, read: (file: string) => JsonDocument): HookSlot[];
  /** In the agent's own unit. */
  readonly timeout: number;
  readonly nextStep: string;
}

export interface TranscriptFormat {
  describe(record: JsonObject): RecordFacts;
  /** Records name their parents, and the file may hold dead branches. Otherwise file order is all. */
  readonly isTree: boolean;
  /** Where else the session's file may be, when it is not where the hook said. */
  locate(session: SessionRef): string | null;
  /** Where the agent looks for a session of a project. */
  fileFor(host: Host, project: string, session: string): string;
  /** The changes that make a copy a session of its own. */
  fork(from: SessionRef, to: SessionRef, title: string, lastMessage: string | undefined): ForkEdits;
  /** Whether a session with no messages has a file. */
  readonly keepsEmptySessions: boolean;
  readonly cutsBetweenTurnsOnly?: boolean;
  /** When the prompt's hook runs, the file ends just where it would be cut. */
  readonly isCompleteAtPrompt?: boolean;
  /** A record is written again whenever it changes, and the last one counts. */
  readonly rewritesRecords?: boolean;
  /** A project's sessions lie together, so those from before any recording can be listed. */
  readonly listsSessions?: boolean;
  /** For a transcript from another machine: replacements that keep it from granting the agent anything. */
  readonly withoutGrants?: ForkEdits['replacements'];
  /** Why its transcripts must never be cut in place. */
  readonly whyNotInPlace?: string;
  /** A reason to prefer a new session to cutting in place. */
  inPlaceWarning?(host: Host): string | null;
}

export interface ForkEdits {
  readonly header?: (record: JsonObject) => JsonObject;
  readonly trailer?: JsonObject;
  /** Texts to replace in every line, each as it is written in JSON. */
  readonly replacements?: readonly (readonly [from: RegExp, to: string])[];
  readonly sidecars?: readonly { readonly file: string; readonly text: string }[];
}

export interface Launching {
  /** The usual name of the program. */
  readonly program: string;
  /** Matches the path of the program, or of the script that Node runs. */
  readonly programPattern: RegExp;
  readonly flags: FlagSyntax;
  /** It runs with no terminal interface, so there is nothing to bring back. */
  isHeadless(args: readonly string[]): boolean;
  /** Why a process that hosts the sessions of several windows is never ours to stop, if it is one. */
  whyShared?(args: readonly string[]): string | null;
  /** It runs no hook until its first prompt. */
  readonly startsSilently?: boolean;
  sessionArguments(session: string, isNew: boolean): string[];
  /** Puts text in the input box, unsent. */
  prefillArguments?(prompt: string): string[];
  /** What the agent itself says that it is doing, where it does. */
  activity?(session: SessionRef, pid: number): 'idle' | 'working' | null;
}

export interface Adapter {
  readonly name: string;
  readonly title: string;
  /** True when the payload is certainly this agent's, whichever hook line delivered it. */
  recognises?(payload: JsonObject): boolean;
  /** Null for an event that is of no interest. Throws a `Refusal` for a payload that is not sound. */
  parseEvent(payload: JsonObject): HookEvent | null;
  /** The folder that the agent was started in, from its hook's environment. */
  startFolder(env: Environment): string | undefined;
  readonly settings: HookSettings;
  readonly transcript: TranscriptFormat;
  readonly launch: Launching;
}
