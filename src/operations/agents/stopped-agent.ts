// Stopping an agent, and starting it again where it was.

import { withDraft } from '../../adapters/agents/draft.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { controlOf } from '../../adapters/terminals/agent-terminal.ts';
import type { Copied } from '../../adapters/terminals/clipboard.ts';
import type { RestartTerminal, TerminalControl } from '../../adapters/terminals/terminal.ts';
import { Refusal } from '../../base/errors.ts';
import type { Environment, Host } from '../../base/host.ts';
import {
  childrenOf,
  commandLine,
  type ProcessId,
  processInfo,
  startEnvironment,
  terminalPath,
} from '../../base/processes.ts';
import { printableLines } from '../../base/text.ts';
import { sleep, waitFor } from '../../base/waiting.ts';
import { type SessionRef, sessionRefOf } from '../../store/entries.ts';
import { leaveGreeting } from '../../store/greeting.ts';
import type { SessionId } from '../../store/ids.ts';
import { type AgentProcess, liveAgents, saveAgentProcess } from '../../store/live-agents.ts';
import { findProject } from '../../store/locations.ts';
import { openStore } from '../../store/open-store.ts';
import type { Store } from '../../store/store.ts';
import { destinationOf, type Resumable, startFolderOf } from './resumable.ts';

const START_PATIENCE = { usual: 10_000, slow: 25_000 };
/** In milliseconds. An agent that rejects its arguments exits within this time. */
const EARLY_EXIT = 400;

export interface Restarted {
  readonly prefilled: boolean;
  /** The agent has been seen to run. Otherwise it may be showing a dialog, or be about to fail. */
  readonly isSeen: boolean;
}

/** The agent's process, which may be a descendant of `pid`, because a version manager can start it through a shim. */
function agentAtOrBelow(agent: string, pid: number): ProcessId | null {
  const info = processInfo(pid);
  if (!info || adapterFor(agent).controller.identify(commandLine(pid))) return info;
  return agentAtOrBelow(agent, childrenOf(pid)[0] ?? 0);
}

/** An agent that we have stopped. Its terminal is held for it until `restart` or `release` is called. */
export class StoppedAgent {
  readonly process: AgentProcess;
  readonly terminal: RestartTerminal;
  /** The path of its terminal. */
  readonly device: string;
  /** Given if the plan was to move it as it ran. */
  whyNotMoved: string | undefined;
  readonly #host: Host;
  readonly #env: Environment | null;
  readonly #control: TerminalControl;
  /** What the user had typed in it, and not sent. */
  #draft = '';
  /** Lets go of its terminal. `restart` does this itself. */
  readonly release: () => void;

  private constructor(host: Host, process: AgentProcess, terminal: RestartTerminal) {
    this.process = process;
    this.terminal = terminal;
    this.device = terminalPath(process.pid);
    this.#host = host;
    this.#env = startEnvironment(process.pid);
    this.#control = controlOf(host, terminal);
    this.release = this.#control.hold();
  }

  static async stop(host: Host, process: AgentProcess, terminal: RestartTerminal): Promise<StoppedAgent> {
    const stopped = new StoppedAgent(host, process, terminal);
    const { controller } = adapterFor(process.agent);
    if (controller.switcher?.isListening(host, process))
      stopped.#draft = (await controller.switcher.draftOf?.(host, process).catch(() => '')) ?? '';
    if (await controller.stop(process)) return stopped;
    stopped.release();
    throw new Refusal(
      'agent-failed',
      `${process.agent} (process ${process.pid}) did not exit when asked. Nothing was changed.`,
      'Quit it yourself, then try again.',
    );
  }

  /** Throws a `Refusal` that says why, if the agent is not running again. */
  async restart(store: Store, to: Resumable): Promise<Restarted> {
    const destination = destinationOf({
      ...to,
      prompt: withDraft(to.prompt ?? '', this.#draft, to.earlierPrompt) || null,
    });
    let isSeen = true;
    const start = async (argv: readonly string[]) => {
      isSeen = await this.#start(store, argv, to, destination.session);
    };
    try {
      const { prefilled } = await adapterFor(to.session.agent).controller.resume(this.process, destination, start);
      return { prefilled, isSeen };
    } finally {
      this.release();
    }
  }

  /** Puts text where the user of its terminal can paste it. Null when there is no way. */
  copy(text: string): Copied | null {
    return this.#control.copy(printableLines(text));
  }

  async #start(store: Store, argv: readonly string[], to: Resumable, opens: SessionId): Promise<boolean> {
    const { session, folder, greeting } = to;
    const control = this.#control;
    const cwd = startFolderOf(store, folder, this.process.cwd);
    // Its hooks go to the project that it starts in, which may be a worktree.
    const root = findProject(this.#host, cwd);
    const storeThere = () => (root === null || root === store.project ? null : openStore(this.#host, root));
    try {
      leaveGreeting(storeThere() ?? store, opens, greeting);
    } catch {
      // The store may be what made the rewind fail, and the agent must come back all the same.
    }
    await control.start({ argv, cwd, env: this.#env });
    const { startsSilently, startsSlowly } = adapterFor(session.agent).controller;
    if (startsSilently) await this.#noteSuccessor(store, session, argv, cwd);
    const check = () => {
      const there = storeThere();
      const agents = [...liveAgents(store), ...(there ? liveAgents(there) : [])];
      if (agents.some((agent) => control.hosts(agent))) return 'running';
      return control.isVacant() ? 'gone' : null;
    };
    // An agent whose hooks have not run yet may be showing a dialog, so only an empty terminal is a failure.
    const state = await waitFor(check, startsSlowly ? START_PATIENCE.slow : START_PATIENCE.usual, 25);
    const place = this.terminal.kind === 'pane' ? 'pane' : 'terminal';
    if (state === 'gone') throw new Refusal('agent-failed', `it exited at once, and its ${place} shows why`);
    return state === 'running';
  }

  /**
   * Records the new process of an agent that sends no hook until its first prompt. Otherwise a second rewind before
   * that prompt would not know that the agent is running, and would not stop it.
   */
  async #noteSuccessor(store: Store, session: SessionRef, argv: readonly string[], cwd: string): Promise<void> {
    await sleep(EARLY_EXIT);
    // On a busy machine, a launcher may not have started the agent yet.
    const find = () => agentAtOrBelow(session.agent, this.#control.occupant() ?? 0);
    await waitFor(() => find() ?? this.#control.isVacant(), START_PATIENCE.usual, 50);
    const info = find();
    if (!info) return;
    const { pid, started } = info;
    const launch = { pid, started, argv, cwd, background: [], seen: this.#host.now(), isPresumed: true };
    saveAgentProcess(store, { ...this.process, ...sessionRefOf(session), ...launch });
  }
}
