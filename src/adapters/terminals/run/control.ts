// A rewind's end of the channel to `rewind-tui run`.

import { Refusal } from '../../../base/errors.ts';
import type { Host } from '../../../base/host.ts';
import { childrenOf, isRunning, type ProcessId, thisProcess } from '../../../base/processes.ts';
import { waitFor } from '../../../base/waiting.ts';
import type { AgentProcess } from '../../../store/live-agents.ts';
import { type Copied, copyToClipboard } from '../clipboard.ts';
import type { Launch, TerminalControl } from '../terminal.ts';
import { RunChannel, type RunRecord, wrapperOf } from './channel.ts';

const TIMEOUT = 5000;

export class RunControl implements TerminalControl {
  readonly #host: Host;
  readonly #wrapper: ProcessId;
  readonly #channel: RunChannel;

  constructor(host: Host, wrapper: ProcessId) {
    this.#host = host;
    this.#wrapper = wrapper;
    this.#channel = new RunChannel(host, wrapper);
  }

  hold(): () => void {
    const other = this.#channel.readOrder();
    if (other && isRunning(other.from))
      throw new Refusal(
        'in-use',
        'Another rewind is restarting that agent. Nothing was changed.',
        'Try again after it.',
      );
    this.#channel.writeOrder({ from: thisProcess(), next: null });
    return () => this.#channel.removeOrder();
  }

  /** The wrapper has the program and the environment, so it is only told the rest. */
  async start({ argv, cwd }: Launch): Promise<void> {
    await waitFor(() => this.isVacant(), TIMEOUT);
    const record = this.#record();
    if (!record) throw new Refusal('agent-failed', '`rewind-tui run` has ended in its terminal');
    if (!record.isWaiting) throw new Refusal('in-use', `${record.argv[0]} is still running in its terminal`);
    const number = record.launches + 1;
    this.#channel.writeOrder({ from: thisProcess(), next: { number, args: argv.slice(1), cwd } });
    if (!(await waitFor(() => this.#record()?.launches !== record.launches, TIMEOUT)))
      throw new Refusal('agent-failed', '`rewind-tui run` did not answer');
  }

  isVacant(): boolean {
    return this.#record()?.isWaiting ?? true;
  }

  hosts({ agent, pid }: AgentProcess): boolean {
    return wrapperOf(this.#host, agent, pid)?.pid === this.#wrapper.pid;
  }

  occupant(): number | undefined {
    return childrenOf(this.#wrapper.pid)[0];
  }

  copy(text: string): Copied | null {
    return copyToClipboard(this.#host, this.#wrapper.pid, text);
  }

  /** Null once the wrapper has ended. */
  #record(): RunRecord | null {
    return isRunning(this.#wrapper) ? this.#channel.readRecord() : null;
  }
}
