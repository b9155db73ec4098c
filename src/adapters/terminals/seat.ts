// Where an agent sits in tmux or screen, and whether it is certain that we can stop it and start it there again.

import type { Host } from '../../base/host.ts';
import { commandLine, isInteractiveShell, isShell, processInfo, terminalDevice } from '../../base/processes.ts';
import type { AgentProcess, Pane } from '../../store/live-agents.ts';
import type { Multiplexer } from './multiplexer.ts';
import { Screen } from './screen.ts';
import { Tmux } from './tmux.ts';

export interface Seat {
  readonly pane: Pane;
  /** The pane's number, as tmux shows it: after its window's, where there are several. */
  readonly label: string;
  /** The shell that gets the terminal back when the agent ends. Null when the agent is the pane's own command. */
  readonly shell: number | null;
}

/** A program that only starts the agent and waits: `sh -c` with one plain command, or an npm launcher. */
function isLauncher(words: readonly string[]): boolean {
  if (isShell(words))
    return words.length === 3 && words[1] === '-c' && !/[;|&\n]/.test((words[2] ?? '').replaceAll('&&', ''));
  return /(^|\/)(node|npm|npx)\b/.test(words[0] ?? '');
}

export const multiplexerOf = (host: Host, { socket, isScreen }: Pane): Multiplexer =>
  new (isScreen ? Screen : Tmux)(host, socket);

/** The agent's seat, or why it has none. */
export function findSeat(host: Host, agent: AgentProcess): Seat | string {
  if (!agent.pane) return 'it is not running in tmux';
  const pane = multiplexerOf(host, agent.pane).locate(agent.pane.id, agent.pid);
  if (!pane) return 'its pane cannot be found';
  const info = processInfo(agent.pid);
  if (!info || pane.device === null || terminalDevice(agent.pid) !== pane.device) {
    return `it is not running directly in pane ${pane.index}`;
  }
  if (info.foreground !== info.group) return 'it is suspended, or in the background';
  const seat = { pane: agent.pane, label: pane.index };
  if (info.pid === pane.pid) return { ...seat, shell: null };
  if (info.group === pane.pid) {
    const isPlain = info.parent === pane.pid && isLauncher(commandLine(pane.pid));
    return isPlain ? { ...seat, shell: null } : 'it was started by a script, which would go on without it';
  }
  const leader = processInfo(info.group);
  if (!leader || !isInteractiveShell(commandLine(leader.parent))) return 'it was not started from a shell prompt';
  return { ...seat, shell: leader.parent };
}
