// Stopping an agent, and starting it again where it was.

import { randomUUID } from 'node:crypto';
import type { Destination, StartCommand } from '../../adapters/agents/controller.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { type AgentTerminal, multiplexerOf } from '../../adapters/terminals/agent-terminal.ts';
import { isVacant, relaunch } from '../../adapters/terminals/relaunch.ts';
import { Refusal } from '../../base/errors.ts';
import type { Environment, Host } from '../../base/host.ts';
import { commandLine, processInfo, startEnvironment } from '../../base/processes.ts';
import { printableLines } from '../../base/text.ts';
import { sleep, waitFor } from '../../base/waiting.ts';
import type { SessionRef } from '../../store/entries.ts';
import { sessionId } from '../../store/ids.ts';
import { type AgentProcess, liveAgents, saveAgentProcess } from '../../store/live-agents.ts';
import type { Store } from '../../store/store.ts';

const START_PATIENCE = 4000;
/** An agent that refuses its arguments has exited by then. */
const EARLY_EXIT = 400;

function destinationOf(session: SessionRef, prompt: string | null): Destination {
  const state = adapterFor(session.agent).conversations.stateOf(session);
  // An empty session can neither be resumed nor lend its id to a new one.
  return {
    session: state === 'empty' ? sessionId(randomUUID()) : session.session,
    isNew: state !== 'resumable',
    prompt,
  };
}

/** The command that opens a session, with the flags of `argv`. */
export function commandFor(session: SessionRef, argv: readonly string[], prompt: string | null): StartCommand {
  return adapterFor(session.agent).controller.startCommand(argv, destinationOf(session, prompt));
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
  async restart(store: Store, session: SessionRef, prompt: string | null): Promise<{ readonly prefilled: boolean }> {
    try {
      const start = (argv: readonly string[]) => this.#start(store, argv, session);
      return await adapterFor(session.agent).controller.resume(this.process, destinationOf(session, prompt), start);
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

  async #start(store: Store, argv: readonly string[], session: SessionRef): Promise<void> {
    const { terminal } = this;
    await relaunch(this.#host, terminal, { argv, cwd: this.process.cwd, env: this.#env });
    if (adapterFor(session.agent).controller.startsSilently) await this.#noteSuccessor(store, session);
    const isInPane = ({ pane }: AgentProcess) => pane?.id === terminal.pane.id && pane.socket === terminal.pane.socket;
    const check = () => {
      if (liveAgents(store).some(isInPane)) return 'running';
      return isVacant(this.#host, terminal) ? 'gone' : null;
    };
    // An agent whose hooks have not run yet may be showing a dialog, so only an empty pane is a failure.
    if ((await waitFor(check, START_PATIENCE, 25)) === 'gone')
      throw new Refusal('agent-failed', 'it exited at once, and its pane shows why');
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
