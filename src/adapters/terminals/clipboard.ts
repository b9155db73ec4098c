// Puts text where the user can paste it into an agent.

import fs from 'node:fs';
import { withOpen } from '../../base/files.ts';
import type { Environment, Host } from '../../base/host.ts';
import { terminalDevice, terminalPath } from '../../base/processes.ts';
import { childProcess } from '../../base/programs.ts';

/**
 * Where the text went. A terminal may ignore text that it is offered, and there is no way to find out whether it did.
 */
export type Copied = 'clipboard' | 'offered-to-terminal' | 'tmux-buffer' | 'screen-buffer';

/** Terminals drop longer sequences, or print their ends. */
const LONGEST_OFFER = 50_000;

/** Over SSH, `pbcopy` would fill the clipboard of a machine that the user is not at. */
function clipboardCommands({ WAYLAND_DISPLAY, DISPLAY, SSH_CONNECTION }: Environment): string[][] {
  const commands: string[][] = [];
  if (!SSH_CONNECTION) commands.push(['pbcopy']);
  if (WAYLAND_DISPLAY) commands.push(['wl-copy']);
  if (DISPLAY) commands.push(['xclip', '-selection', 'clipboard'], ['xsel', '--clipboard', '--input']);
  return commands;
}

export function copyWithProgram({ env }: Host, text: string): boolean {
  return clipboardCommands(env).some(([program = '', ...args]) => {
    // Most of them leave a child behind to serve the text, which would keep a pipe of ours open.
    const stdio = ['pipe', 'ignore', 'ignore'] as const;
    return childProcess().spawnSync(program, args, { env, input: text, stdio: [...stdio], timeout: 2000 }).status === 0;
  });
}

/** OSC 52, which also works over SSH. It goes to the agent's terminal, since a command inside an agent has none. */
function offerToTerminal(pid: number, text: string): boolean {
  const bytes = Buffer.from(text);
  if (bytes.length > LONGEST_OFFER || terminalDevice(pid) === null) return false;
  try {
    withOpen(terminalPath(pid), fs.constants.O_WRONLY | fs.constants.O_NOCTTY, (fd) =>
      fs.writeFileSync(fd, `\x1b]52;c;${bytes.toString('base64')}\x07`),
    );
    return true;
  } catch {
    return false;
  }
}

/** `pid` is a process on the terminal where the text is to be pasted. Null when there is no way. */
export function copyToClipboard(host: Host, pid: number, text: string): Copied | null {
  if (copyWithProgram(host, text)) return 'clipboard';
  return offerToTerminal(pid, text) ? 'offered-to-terminal' : null;
}
