// Where an agent runs, and what a rewind needs of that place to start it there again.

import type { Environment } from '../../base/host.ts';
import type { ProcessId } from '../../base/processes.ts';
import type { AgentProcess, Pane } from '../../store/live-agents.ts';
import type { Copied } from './clipboard.ts';

/** A pane of tmux, or a window of screen. */
export interface PaneTerminal {
  readonly kind: 'pane';
  readonly pane: Pane;
  /** The pane's number, as tmux shows it: after its window's, where there are several. */
  readonly label: string;
  /** The shell that gets the terminal back when the agent ends. Null when the agent is the pane's own command. */
  readonly shell: number | null;
}

/** Any terminal, in which `rewind-tui run` has started the agent. */
interface RunTerminal {
  readonly kind: 'run';
  readonly wrapper: ProcessId;
  readonly label: null;
}

/** Any terminal, in which the agent keeps running while our plugin moves it to another session. */
interface PluginTerminal {
  readonly kind: 'plugin';
  readonly label: null;
}

/** One in which the agent can be started again. */
export type RestartTerminal = PaneTerminal | RunTerminal;

/** Plain data, since it is part of a plan. */
export type AgentTerminal = RestartTerminal | PluginTerminal;

export interface Launch {
  readonly argv: readonly string[];
  readonly cwd: string;
  /** The stopped agent's environment. Null where the system does not reveal it. */
  readonly env: Environment | null;
}

export interface TerminalControl {
  /** Keeps the terminal from closing when the agent ends. Returns the function that releases it. */
  hold(): () => void;
  /** Call this once the agent has ended. It throws, having started nothing, if something else has taken its place. */
  start(launch: Launch): Promise<void>;
  /** Nothing that was started here is running. */
  isVacant(): boolean;
  /** That agent runs here. */
  hosts(agent: AgentProcess): boolean;
  /** The process that `start` began. The agent is that, or a descendant of it. */
  occupant(): number | undefined;
  /** Puts text where the user of this terminal can paste it. Null when there is no way. */
  copy(text: string): Copied | null;
}
