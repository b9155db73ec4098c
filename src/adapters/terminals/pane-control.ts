// Starts a command in a pane, with the environment that the agent had. That holds API keys, so it goes through a FIFO:
// never onto the disk, a command line or the screen. The pane is told only to run `sh FIFO`.

import fs from 'node:fs';
import { join } from 'node:path';
import { errorCode, Refusal } from '../../base/errors.ts';
import { makePrivateFolder } from '../../base/files.ts';
import { type Host, runtimeFolder } from '../../base/host.ts';
import { processInfo } from '../../base/processes.ts';
import { runOrRefuse } from '../../base/programs.ts';
import { shellLine, shellWord } from '../../base/text.ts';
import { waitFor } from '../../base/waiting.ts';
import type { AgentProcess, Pane } from '../../store/live-agents.ts';
import type { Copied } from './clipboard.ts';
import type { Multiplexer } from './multiplexer.ts';
import { Screen } from './screen.ts';
import type { Launch, PaneTerminal, TerminalControl } from './terminal.ts';
import { Tmux } from './tmux.ts';

const TIMEOUT = 5000;
const CLEAR_LINE = '\x15';
/**
 * Variables that are not passed on. A shell sets most of them itself, and may refuse to change them. The last two
 * patterns would tie the new process to a launcher that has ended.
 */
const SHELL_VARIABLES =
  /^(_|PWD|OLDPWD|SHLVL|PPID|UID|EUID|OPTIND|IFS|SHELLOPTS|BASHOPTS|BASH_\w+|NODE_CHANNEL_\w+|\w+_NO_RELAUNCH)$/;

function script({ argv, cwd, env }: Launch): string {
  const variables = Object.entries(env ?? {}).filter(
    ([name]) => /^[A-Za-z_]\w*$/.test(name) && !SHELL_VARIABLES.test(name),
  );
  const exports = variables.map(([name, value]) => `export ${name}=${shellWord(value ?? '')}`);
  // The braces make the shell read all of it before it runs any.
  return ['{', ...exports, `cd ${shellWord(cwd)} && exec ${shellLine(argv)}`, '}', ''].join('\n');
}

function unlessBusy<T>(action: () => T): T | null {
  try {
    return action();
  } catch (error) {
    if (errorCode(error) === 'ENXIO' || errorCode(error) === 'EAGAIN') return null;
    throw error;
  }
}

async function writeToFifo(fifo: string, text: string): Promise<void> {
  const flags = fs.constants.O_WRONLY | fs.constants.O_NONBLOCK;
  const fd = await waitFor(() => unlessBusy(() => fs.openSync(fifo, flags)), TIMEOUT);
  if (!fd) throw new Refusal('agent-failed', 'the pane did not run the command');
  try {
    let rest = Buffer.from(text);
    const writeSome = () => {
      rest = rest.subarray(unlessBusy(() => fs.writeSync(fd, rest)) ?? 0);
      return rest.length === 0;
    };
    if (!(await waitFor(writeSome, TIMEOUT))) throw new Refusal('agent-failed', 'the pane did not read the command');
  } finally {
    fs.closeSync(fd);
  }
}

export const multiplexerOf = (host: Host, { socket, isScreen }: Pane): Multiplexer =>
  new (isScreen ? Screen : Tmux)(host, socket);

export class PaneControl implements TerminalControl {
  readonly #host: Host;
  readonly #id: string;
  readonly #socket: string;
  readonly #shell: number | null;
  readonly #multiplexer: Multiplexer;

  constructor(host: Host, { pane, shell }: PaneTerminal) {
    this.#host = host;
    this.#id = pane.id;
    this.#socket = pane.socket;
    this.#shell = shell;
    this.#multiplexer = multiplexerOf(host, pane);
  }

  /** A pane whose own command is the agent would close when that exits. */
  hold(): () => void {
    return this.#shell === null ? this.#multiplexer.holdOpen(this.#id) : () => {};
  }

  async start(launch: Launch): Promise<void> {
    if (!(await waitFor(() => this.isVacant(), TIMEOUT)))
      throw new Refusal('in-use', 'something else is running in its pane');
    const folder = runtimeFolder(this.#host);
    makePrivateFolder(folder);
    const fifo = join(folder, `resume-${process.pid}`);
    if (/[\p{Cc}'\\]/u.test(fifo)) throw new Refusal('unsupported', `${fifo} cannot be typed at every shell`);
    fs.rmSync(fifo, { force: true });
    runOrRefuse('mkfifo', ['-m', '600', fifo], { env: this.#host.env });
    try {
      if (this.#shell === null) this.#multiplexer.respawn(this.#id, ['/bin/sh', fifo]);
      // The leading space keeps the line out of most shells' history.
      else await this.#multiplexer.write(this.#id, `${CLEAR_LINE} /bin/sh ${shellWord(fifo)}\r`, this.#shell);
      await writeToFifo(fifo, script(launch));
    } finally {
      fs.rmSync(fifo, { force: true });
    }
  }

  /** True only when nothing but the shell, or nothing at all, is there to read what we write. */
  isVacant(): boolean {
    if (this.#shell === null) return this.#multiplexer.isDead(this.#id);
    const info = processInfo(this.#shell);
    return info !== null && info.foreground === info.group;
  }

  hosts({ pane }: AgentProcess): boolean {
    return pane?.id === this.#id && pane.socket === this.#socket;
  }

  occupant(): number | undefined {
    return this.#shell === null ? this.#multiplexer.commandOf(this.#id) : processInfo(this.#shell)?.foreground;
  }

  copy(text: string): Copied {
    return this.#multiplexer.copy(text);
  }
}
