// Starts a command in a pane, with the environment that the agent had. That holds API keys, so it goes through a FIFO:
// never onto the disk, a command line or the screen. The pane is told only to run `sh FIFO`.

import fs from 'node:fs';
import { join } from 'node:path';
import { errorCode, Refusal } from '../../base/errors.ts';
import { makePrivateFolder } from '../../base/files.ts';
import { type Environment, type Host, runtimeFolder } from '../../base/host.ts';
import { processInfo } from '../../base/processes.ts';
import { runOrRefuse } from '../../base/programs.ts';
import { shellLine, shellWord } from '../../base/text.ts';
import { waitFor } from '../../base/waiting.ts';
import type { AgentTerminal } from './agent-terminal.ts';
import { multiplexerOf } from './agent-terminal.ts';

export interface Launch {
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: Environment | null;
}

const PATIENCE = 5000;
const CLEAR_LINE = '\x15';
/** A shell keeps these for itself, and some refuse to set them. The last ones tie a process to a launcher that has gone. */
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

async function feed(fifo: string, text: string): Promise<void> {
  const flags = fs.constants.O_WRONLY | fs.constants.O_NONBLOCK;
  const fd = await waitFor(() => unlessBusy(() => fs.openSync(fifo, flags)), PATIENCE);
  if (!fd) throw new Refusal('agent-failed', 'the pane did not run the command');
  try {
    let rest = Buffer.from(text);
    const writeSome = () => {
      rest = rest.subarray(unlessBusy(() => fs.writeSync(fd, rest)) ?? 0);
      return rest.length === 0;
    };
    if (!(await waitFor(writeSome, PATIENCE))) throw new Refusal('agent-failed', 'the pane did not read the command');
  } finally {
    fs.closeSync(fd);
  }
}

/** True only when nothing but the shell, or nothing at all, is there to read what we write. */
export function isVacant(host: Host, { pane, shell }: AgentTerminal): boolean {
  if (shell === null) return multiplexerOf(host, pane).isDead(pane.id);
  const info = processInfo(shell);
  return info !== null && info.foreground === info.group;
}

/** Call this once the agent has ended. It throws, having typed nothing, if something else has taken the pane. */
export async function relaunch(host: Host, terminal: AgentTerminal, launch: Launch): Promise<void> {
  const multiplexer = multiplexerOf(host, terminal.pane);
  if (!(await waitFor(() => isVacant(host, terminal), PATIENCE)))
    throw new Refusal('in-use', 'something else is running in its pane');
  makePrivateFolder(runtimeFolder(host));
  const fifo = join(runtimeFolder(host), `resume-${process.pid}`);
  if (/[\p{Cc}'\\]/u.test(fifo)) throw new Refusal('unsupported', `${fifo} cannot be typed at every shell`);
  fs.rmSync(fifo, { force: true });
  runOrRefuse('mkfifo', ['-m', '600', fifo], { env: host.env });
  try {
    if (terminal.shell === null) multiplexer.respawn(terminal.pane.id, ['/bin/sh', fifo]);
    // The leading space keeps the line out of most shells' history.
    else await multiplexer.write(terminal.pane.id, `${CLEAR_LINE} /bin/sh ${shellWord(fifo)}\r`, terminal.shell);
    await feed(fifo, script(launch));
  } finally {
    fs.rmSync(fifo, { force: true });
  }
}
