// Stopping an agent, and starting it again where it was.

import { randomUUID } from 'node:crypto';
import { resumeCommand, splitCommand } from '../../adapters/agents/flags.ts';
import { adapterFor } from '../../adapters/agents/registry.ts';
import { lastMessageId, transcriptFile } from '../../adapters/agents/transcript.ts';
import { isVacant, relaunch } from '../../adapters/terminals/relaunch.ts';
import type { Seat } from '../../adapters/terminals/seat.ts';
import { multiplexerOf } from '../../adapters/terminals/seat.ts';
import { Refusal } from '../../base/errors.ts';
import type { Environment, Host } from '../../base/host.ts';
import { commandLine, isRunning, processInfo, signalProcess, startEnvironment } from '../../base/processes.ts';
import { printableLines } from '../../base/text.ts';
import { sleep, waitFor } from '../../base/waiting.ts';
import type { SessionRef } from '../../store/entries.ts';
import { type AgentProcess, liveAgents, saveAgentProcess } from '../../store/live-agents.ts';
import type { Store } from '../../store/store.ts';

/** The agent runs its session-end hooks before it exits, and each may take ten seconds. */
const STOP_PATIENCE = 15_000;
const START_PATIENCE = 4000;
/** An agent that refuses its arguments has exited by then. */
const SETTLING = 400;
/** Linux allows 128 KB for one argument. */
const LONGEST_PREFILL = 30_000;

export interface Resumption {
  readonly argv: string[];
  /** The undone prompt is filled in. */
  readonly prefilled: boolean;
}

/** The command that opens a session, with the flags of `argv`. */
export function commandFor(session: SessionRef, argv: readonly string[], prompt: string | null): Resumption {
  const { transcript: format, launch } = adapterFor(session.agent);
  const hasFile = transcriptFile(format, session) !== null;
  const isNew = !hasFile || (!format.keepsEmptySessions && lastMessageId(format, session) === undefined);
  // A file with no messages can neither be resumed nor lend its id to a new session.
  const id = isNew && hasFile ? randomUUID() : session.session;
  const prefill =
    prompt && launch.prefillArguments && prompt.length <= LONGEST_PREFILL ? printableLines(prompt) : undefined;
  return { argv: resumeCommand(launch, argv, { session: id, isNew, prefill }), prefilled: prefill !== undefined };
}

/** An agent that we have stopped, and owe a restart. */
export class StoppedAgent {
  readonly process: AgentProcess;
  readonly seat: Seat;
  readonly #host: Host;
  readonly #env: Environment | null;
  readonly #release: () => void;

  private constructor(host: Host, process: AgentProcess, seat: Seat) {
    this.process = process;
    this.seat = seat;
    this.#host = host;
    this.#env = startEnvironment(process.pid);
    this.#release = seat.shell === null ? multiplexerOf(host, seat.pane).holdOpen(seat.pane.id) : () => {};
  }

  /** SIGTERM is the only way that is safe in every state. A key could answer a permission dialog. */
  static async stop(host: Host, process: AgentProcess, seat: Seat): Promise<StoppedAgent> {
    const stopped = new StoppedAgent(host, process, seat);
    signalProcess(process, 'SIGTERM');
    if (await waitFor(() => !isRunning(process), STOP_PATIENCE)) return stopped;
    stopped.#release();
    throw new Refusal(
      `${process.agent} (process ${process.pid}) did not exit when asked. Nothing was changed.`,
      'Quit it yourself, then try again.',
    );
  }

  /** Throws a `Refusal` that says why, if the agent is not running again. */
  async restart(store: Store, argv: readonly string[], session: SessionRef): Promise<void> {
    const { seat } = this;
    try {
      await relaunch(this.#host, seat, { argv, cwd: this.process.cwd, env: this.#env });
      if (adapterFor(session.agent).launch.startsSilently) await this.#noteSuccessor(store, session);
      const hasReported = () =>
        liveAgents(store).some(({ pane }) => pane?.id === seat.pane.id && pane.socket === seat.pane.socket);
      // With no word from its hooks it may still be showing a dialog, so only an empty pane is a failure.
      const news = await waitFor(
        () => (hasReported() ? 'running' : isVacant(this.#host, seat) && 'gone'),
        START_PATIENCE,
        25,
      );
      if (news === 'gone') throw new Refusal('it exited at once, and its pane shows why');
    } finally {
      this.#release();
    }
  }

  /** Without this, a second rewind before the next prompt would not know of the agent. */
  async #noteSuccessor(store: Store, { agent, session, transcript }: SessionRef): Promise<void> {
    const { pane, shell } = this.seat;
    await sleep(SETTLING);
    const pid =
      shell === null ? multiplexerOf(this.#host, pane).locate(pane.id, 0)?.pid : processInfo(shell)?.foreground;
    const [info, argv] = [processInfo(pid ?? 0), commandLine(pid ?? 0)];
    if (!info || !splitCommand(adapterFor(agent).launch, argv)) return;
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

  get pasteHint(): string {
    return multiplexerOf(this.#host, this.seat.pane).pasteHint;
  }

  copyToBuffer(text: string): void {
    multiplexerOf(this.#host, this.seat.pane).copy(printableLines(text));
  }
}
