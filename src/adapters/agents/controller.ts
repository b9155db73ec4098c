// How an agent's process is recognised, stopped, and brought onto another session.

import type { Environment, Host } from '../../base/host.ts';
import type { AgentSettings, SessionRef } from '../../store/entries.ts';
import type { SessionId } from '../../store/ids.ts';
import type { AgentProcess } from '../../store/live-agents.ts';

export type ProcessRole =
  /** A person works with it in a terminal. */
  | { readonly kind: 'interactive' }
  /** It has no terminal interface, so a rewind does not restart it. */
  | { readonly kind: 'headless' }
  /**
   * It hosts the sessions of several windows, so a rewind must not stop it. The explanation tells the user how to avoid
   * that.
   */
  | { readonly kind: 'shared'; readonly explanation: string };

export type App = 'editor' | 'desktop';

/** The session that an agent is to go on with. */
export interface Destination {
  readonly session: SessionId;
  /** There is nothing to resume, so the agent must start a session. */
  readonly isNew: boolean;
  /** Text for the input box, which must not be sent. */
  readonly prompt: string | null;
  /** What the last rewind filled in, which this one replaces. */
  readonly earlierPrompt?: string;
  /** The session has been overwritten, so an agent that has it open must read it again. */
  readonly isRewritten?: boolean;
  /** These replace whatever the agent's flags or the session say. */
  readonly settings?: AgentSettings;
  /** For a switcher that `waitsForTypedCommand`, to call once the agent will not ask its model to answer that. */
  readonly endTypedCommand?: () => void;
}

export interface StartCommand {
  readonly argv: string[];
  /** The command fills the prompt in. */
  readonly prefilled: boolean;
}

/** Runs a command where the stopped agent was, with its folder and environment. */
type StartInTerminal = (argv: readonly string[]) => Promise<void>;

/** Moves an agent to another session as it runs. Its orders throw a `Refusal` that says why, if they fail. */
export interface Switcher {
  /** The agent can be restarted instead. */
  readonly isOptional?: boolean;
  /** Whether that process takes orders. One without a terminal interface does not. */
  isListening(host: Host, process: AgentProcess): boolean;
  /** Its permission mode at this moment. */
  modeOf?(host: Host, process: AgentProcess): string | undefined;
  /** For an agent that keeps its settings through a move, and cannot leave its project by one. `shell` is where that is now. */
  folderAfterMove?(move: { from: SessionRef; to: SessionRef; shell: string | undefined }, project: string): string;
  /** It cannot be moved until a shell command that the user has typed into it has ended. */
  readonly waitsForTypedCommand?: boolean;
  /** What the user has typed, and not sent. */
  draftOf?(host: Host, process: AgentProcess): Promise<string>;
  /** Resolves once the agent's turn, if it had one, has ended, and so have the background jobs with these ids. */
  interrupt(host: Host, process: AgentProcess, jobs: readonly string[]): Promise<void>;
  /** Resolves once the agent shows the session, has sent its start, and has the prompt filled in. */
  open(host: Host, process: AgentProcess, to: Destination, transcript: string): Promise<void>;
}

export interface Controller {
  /** The usual name of the program. */
  readonly program: string;
  /** It sends no event until its first prompt. */
  readonly startsSilently?: boolean;
  /** On a busy machine, its first event can take over ten seconds. */
  readonly startsSlowly?: boolean;
  /** It overwrites its command line as it starts, so its flags cannot be read from the process. */
  readonly hidesItsFlags?: boolean;
  /** With this, a rewind need not stop the agent, and so needs neither tmux nor `run`. */
  readonly switcher?: Switcher;
  /** Null when the command line is some other program's. */
  identify(argv: readonly string[]): ProcessRole | null;
  /**
   * For a command line that `ps` joined with spaces and that was split again: the program and the flags that a restart
   * needs. Null if the words could have been grouped in more than one way.
   */
  certainCommand(words: readonly string[]): string[] | null;
  /** The flags that keep an agent's session in its own process, which a rewind may stop, and out of a shared daemon. */
  flagsToStayStoppable?(argv: readonly string[], env: Environment): string[];
  /** For a session that the agent's own service runs in the background: the command that stops it. */
  backgroundStopCommand?(session: SessionRef, pid: number): string[] | null;
  /** The flags that such a service keeps for a session, since its processes show none. */
  backgroundFlags?(session: SessionRef, pid: number): string[] | null;
  /** For a teammate that runs as a session of its own: how the id of its lead's session begins. */
  leadOf?(session: SessionRef, argv: readonly string[]): string | undefined;
  /** The app in which a person works with a process that looks headless. */
  appOf?(session: SessionRef, pid: number): App | null;
  /** The link or the command that opens a session there. */
  wayIntoApp?(app: App, to: Destination): string;
  /** The session that the user has sent to the background, where it goes on as this one. */
  movedFrom?(session: SessionRef, pid: number): SessionId | undefined;
  /**
   * The agent's process id, if it puts that in its children's environment. This also finds an agent that runs under
   * another name.
   */
  callingProcess?(env: Environment): number | undefined;
  /** The session that is running this command, if the agent puts that in its children's environment. */
  callingSession?(env: Environment): string | undefined;
  /**
   * What the agent reports that it is doing, if it does. `waiting` means that it needs the user's answer in mid-turn.
   */
  activity?(session: SessionRef, pid: number): 'idle' | 'working' | 'waiting' | null;
  /** What a user types inside the running agent to go to another session. */
  switchCommand?(session: SessionId): string;
  /** What a user types inside the running agent to begin an empty session. */
  readonly clearCommand?: string;
  /** Whether a session is running a shell command that the user has typed, where the agent lets that be known. */
  runsTypedCommand?(session: SessionRef): boolean;
  /** Of two permission modes, the one that allows less. */
  stricterMode?(a: string, b: string): string;
  /** Resolves to true once the agent will write nothing more, and to false if it would not stop. */
  stop(process: AgentProcess): Promise<boolean>;
  /** The command that opens a session, with the lasting flags of `argv`. The user may run it by hand. */
  startCommand(argv: readonly string[], to: Destination): StartCommand;
  /** Brings an agent that `stop` has stopped onto a session, by starting it again with `start`. */
  resume(process: AgentProcess, to: Destination, start: StartInTerminal): Promise<{ readonly prefilled: boolean }>;
}
