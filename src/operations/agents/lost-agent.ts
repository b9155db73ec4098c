// An agent that we stopped or paused, and could not bring back. That is said before anything else.

import fs from 'node:fs';
import { commandIn } from '../../base/commands.ts';
import { toFailure } from '../../base/errors.ts';
import { withOpen } from '../../base/files.ts';
import { printable } from '../../base/text.ts';
import type { SessionRef } from '../../store/entries.ts';

export interface LostAgent {
  readonly kind: 'restart-failed' | 'move-failed';
  readonly agent: string;
  readonly cause: string;
  /** The command that resumes it, from any folder. */
  readonly command: string;
}

export function lostAgent(kind: LostAgent['kind'], root: string, { agent }: SessionRef, error: unknown): LostAgent {
  return { kind, agent, cause: toFailure(error).message, command: commandIn(root, 'resume') };
}

export function describeLostAgent({ kind, agent, cause, command }: LostAgent): string {
  if (kind === 'move-failed')
    return `${agent} could not be moved to that session: ${cause}. Quit it, and run \`${command}\`.`;
  return `${agent} was stopped, and could not be restarted: ${cause}. To start it, run \`${command}\`.`;
}

/** A command that was typed into the agent has ended with it, so the agent's terminal is the one place left to say it. */
export function tellInTerminal(device: string, lost: LostAgent): void {
  const text = `\r\nrewind-tui: ${printable(describeLostAgent(lost))}\r\n`;
  try {
    withOpen(device, fs.constants.O_WRONLY | fs.constants.O_NOCTTY, (fd) => fs.writeSync(fd, text));
  } catch {
    // The terminal has closed too. `status` still says how to resume.
  }
}
