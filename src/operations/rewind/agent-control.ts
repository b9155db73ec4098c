// Stopping an agent, and starting it again where it was.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import type { Destination, StartCommand } from '../../adapters/agents/controller.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { type AgentTerminal, multiplexerOf } from '../../adapters/terminals/agent-terminal.ts';
import { isVacant, relaunch } from '../../adapters/terminals/relaunch.ts';
import { Refusal } from '../../base/errors.ts';
import type { Environment, Host } from '../../base/host.ts';
import { commandLine, processInfo, startEnvironment } from '../../base/processes.ts';
import { printableLines } from '../../base/text.ts';
import { sleep, waitFor } from '../../base/waiting.ts';
import type { AgentSetup } from '../../model/agent-setup.ts';
import type { SessionRef } from '../../store/entries.ts';
import { sessionId } from '../../store/ids.ts';
import { type AgentProcess, liveAgents, saveAgentProcess } from '../../store/live-agents.ts';
import { findProject } from '../../store/locations.ts';
import { openStore } from '../../store/open-store.ts';
import type { Store } from '../../store/store.ts';

const START_PATIENCE = 10_000;
/** An agent that refuses its arguments has exited by then. */
const EARLY_EXIT = 400;

/** A session, with all that an agent is to have when it opens that. */
export interface Resumable extends AgentSetup {
  readonly session: SessionRef;
  readonly prompt: string | null;
}

export interface Restarted {
  readonly prefilled: boolean;
  /** The agent has been seen to run. Otherwise it may be showing a dialog, or be about to fail. */
  readonly isSeen: boolean;
}

/** The first of these folders that still exists. */
export const startFolderOf = (store: Store, ...folders: (string | undefined)[]): string =>
  folders.find((folder) => folder && fs.existsSync(folder)) ?? store.project;

function destinationOf({ session, prompt, settings }: Resumable): Destination {
  const state = adapterFor(session.agent).conversations.stateOf(session);
  // An empty session can neither be resumed nor lend its id to a new one.
  return {
    session: state === 'empty' ? sessionId(randomUUID()) : session.session,
    isNew: state !== 'resumable',
    prompt,
    settings,
  };
}

/** The command that opens a session, with the flags of `argv`. */
export function commandFor(to: Resumable, argv: readonly string[]): StartCommand {
  return adapterFor(to.session.agent).controller.startCommand(argv, destinationOf(to));
}

/** An agent that we have stopped, and owe a restart. */
export class StoppedAgent {
  readonly process: AgentProcess;
  readonly terminal: AgentTerminal;
  readonly #host: Host;
  readonly #env: Environment | null;
  readonly #releasePane: () => void;

  private constructor(host: Host, process: AgentProcess, terminal: AgentTerminal) {
    const { pane, shell } = terminal;
    this.process = process;
    this.terminal = terminal;
    this.#host = host;
    this.#env = startEnvironment(process.pid);
    // A pane whose own command is the agent would close when that exits.
    this.#releasePane = shell === null ? multiplexerOf(host, pane).holdOpen(pane.id) : () => {};
  }

  static async stop(host: Host, process: AgentProcess, terminal: AgentTerminal): Promise<StoppedAgent> {
    const stopped = new StoppedAgent(host, process, terminal);
    if (await adapterFor(process.agent).controller.stop(process)) return stopped;
    stopped.#releasePane();
    throw new Refusal(
      'agent-failed',
      `${process.agent} (process ${process.pid}) did not exit when asked. Nothing was changed.`,
      'Quit it yourself, then try again.',
    );
  }

  /** Throws a `Refusal` that says why, if the agent is not running again. */
  async restart(store: Store, to: Resumable): Promise<Restarted> {
    let isSeen = true;
    const start = async (argv: readonly string[]) => {
      isSeen = await this.#start(store, argv, to);
    };
    try {
      const { prefilled } = await adapterFor(to.session.agent).controller.resume(
        this.process,
        destinationOf(to),
        start,
      );
      return { prefilled, isSeen };
    } finally {
      this.#releasePane();
    }
  }

  get pasteHint(): string {
    return multiplexerOf(this.#host, this.terminal.pane).pasteHint;
  }

  copyToBuffer(text: string): void {
    multiplexerOf(this.#host, this.terminal.pane).copy(printableLines(text));
  }

  async #start(store: Store, argv: readonly string[], { session, folder }: Resumable): Promise<boolean> {
    const { terminal } = this;
    const cwd = startFolderOf(store, folder, this.process.cwd);
    await relaunch(this.#host, terminal, { argv, cwd, env: this.#env });
    if (adapterFor(session.agent).controller.startsSilently) await this.#noteSuccessor(store, session);
    const isInPane = ({ pane }: AgentProcess) => pane?.id === terminal.pane.id && pane.socket === terminal.pane.socket;
    // Its hooks go to the project that it starts in, which may be a worktree.
    const root = findProject(this.#host, cwd);
    const check = () => {
      const there = root === null || root === store.project ? null : openStore(this.#host, root);
      if ([...liveAgents(store), ...(there ? liveAgents(there) : [])].some(isInPane)) return 'running';
      return isVacant(this.#host, terminal) ? 'gone' : null;
    };
    // An agent whose hooks have not run yet may be showing a dialog, so only an empty pane is a failure.
    const state = await waitFor(check, START_PATIENCE, 25);
    if (state === 'gone') throw new Refusal('agent-failed', 'it exited at once, and its pane shows why');
    return state === 'running';
  }

  /** Without this, a second rewind before the next prompt would not know of the agent. */
  async #noteSuccessor(store: Store, { agent, session, transcript }: SessionRef): Promise<void> {
    const { pane, shell } = this.terminal;
    await sleep(EARLY_EXIT);
    const pid =
      shell === null ? multiplexerOf(this.#host, pane).locate(pane.id, 0)?.pid : processInfo(shell)?.foreground;
    const info = processInfo(pid ?? 0);
    if (!info) return;
    const argv = commandLine(info.pid);
    if (!adapterFor(agent).controller.identify(argv)) return;
    saveAgentProcess(store, {
      ...this.process,
      pid: info.pid,
      started: info.started,
      argv,
      agent,
      session,
      transcript,
      jobs: [],
      seen: this.#host.now(),
    });
  }
}
