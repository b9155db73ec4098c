// The pane of tmux or screen that an agent runs in, and whether it is certain that we can start it there again.

import type { Host } from '../../base/host.ts';
import { commandLine, isInteractiveShell, isShell, processInfo, terminalDevice } from '../../base/processes.ts';
import type { AgentProcess, Pane } from '../../store/live-agents.ts';
import type { Multiplexer } from './multiplexer.ts';
import { Screen } from './screen.ts';
import { Tmux } from './tmux.ts';

export interface AgentTerminal {
  readonly pane: Pane;
  /** The pane's number, as tmux shows it: after its window's, where there are several. */
  readonly label: string;
  /** The shell that gets the terminal back when the agent ends. Null when the agent is the pane's own command. */
  readonly shell: number | null;
}

/** Why an agent could not be started again where it is. */
export type TerminalObstacle =
  | { readonly kind: 'no-multiplexer' }
  | { readonly kind: 'pane-missing' }
  /** Another program, such as an editor, has a terminal of its own between the pane and the agent. */
  | { readonly kind: 'nested-terminal'; readonly pane: string }
  | { readonly kind: 'not-in-foreground' }
  | { readonly kind: 'started-by-script' }
  | { readonly kind: 'not-from-prompt' };

export type TerminalSearch = { readonly kind: 'found'; readonly terminal: AgentTerminal } | TerminalObstacle;

/** A program that only starts the agent and waits: `sh -c` with one plain command, or an npm launcher. */
function isLauncher(words: readonly string[]): boolean {
  if (isShell(words))
    return words.length === 3 && words[1] === '-c' && !/[;|&\n]/.test((words[2] ?? '').replaceAll('&&', ''));
  return /(^|\/)(node|npm|npx)\b/.test(words[0] ?? '');
}

export const multiplexerOf = (host: Host, { socket, isScreen }: Pane): Multiplexer =>
  new (isScreen ? Screen : Tmux)(host, socket);

export function findTerminal(host: Host, agent: AgentProcess): TerminalSearch {
  const { pane } = agent;
  if (!pane) return { kind: 'no-multiplexer' };
  const facts = multiplexerOf(host, pane).locate(pane.id, agent.pid);
  if (!facts) return { kind: 'pane-missing' };
  const info = processInfo(agent.pid);
  if (!info || facts.device === null || terminalDevice(agent.pid) !== facts.device)
    return { kind: 'nested-terminal', pane: facts.index };
  if (info.foreground !== info.group) return { kind: 'not-in-foreground' };

  const found = (shell: number | null): TerminalSearch => ({
    kind: 'found',
    terminal: { pane, label: facts.index, shell },
  });
  if (info.pid === facts.pid) return found(null);
  if (info.group === facts.pid) {
    const isPlain = info.parent === facts.pid && isLauncher(commandLine(facts.pid));
    return isPlain ? found(null) : { kind: 'started-by-script' };
  }
  const leader = processInfo(info.group);
  if (!leader || !isInteractiveShell(commandLine(leader.parent))) return { kind: 'not-from-prompt' };
  return found(leader.parent);
}
