// The terminal that an agent runs in, and whether it is certain that we can start it there again.

import { basename } from 'node:path';
import type { Host } from '../../base/host.ts';
import {
  commandLine,
  isInteractiveShell,
  isShell,
  type ProcessInfo,
  processInfo,
  terminalDevice,
} from '../../base/processes.ts';
import type { AgentProcess } from '../../store/live-agents.ts';
import { adapterFor } from '../agents/registry.ts';
import { type Copied, copyToClipboard } from './clipboard.ts';
import { multiplexerOf, PaneControl } from './pane-control.ts';
import { wrapperOf } from './run/channel.ts';
import { RunControl } from './run/control.ts';
import type { RestartTerminal, TerminalControl } from './terminal.ts';

/** Why an agent could not be started again where it is. */
export type TerminalObstacle =
  | { readonly kind: 'no-multiplexer' }
  | { readonly kind: 'pane-missing' }
  /** Another program, such as an editor, has a terminal of its own between the pane and the agent. */
  | { readonly kind: 'nested-terminal'; readonly pane: string }
  | { readonly kind: 'not-in-foreground' }
  | { readonly kind: 'started-by-script' }
  /** It may give the agent something that does not outlast it, such as a gateway or a sandbox. */
  | { readonly kind: 'started-by-launcher'; readonly launcher: string }
  | { readonly kind: 'not-from-prompt' };

type TerminalSearch = { readonly kind: 'found'; readonly terminal: RestartTerminal } | TerminalObstacle;

/** A program that only starts the agent and waits: `sh -c` with one plain command, a package manager, or its own shim. */
function onlyWaits(agent: string, words: readonly string[]): boolean {
  if (isShell(words)) return words[1] === '-c' && !/[;|&\n]/.test(words.slice(2).join(' ').replaceAll('&&', ''));
  const { identify, program } = adapterFor(agent).controller;
  if (identify(words) || programOf(words) === program) return true;
  return /^(npm|npx|pnpm|pnpx|yarn|bunx|volta|time|caffeinate)\b/.test(programOf(words));
}

function programOf(words: readonly string[]): string {
  const [first = '', script = first] = words.filter((word) => !word.startsWith('-'));
  const isInterpreter = isShell(words) || /^(node|bun|deno|python[\d.]*|ruby|perl)$/.test(basename(first));
  return basename((isInterpreter ? script : first).split(' ')[0] ?? '');
}

/** The command line of the nearest process in the agent's job that a restart could not do without. */
function launcherOf({ agent }: AgentProcess, info: ProcessInfo): string[] | undefined {
  for (let above = processInfo(info.parent); above?.group === info.group; above = processInfo(above.parent)) {
    const words = commandLine(above.pid);
    if (!onlyWaits(agent, words)) return words;
  }
  return undefined;
}

function findPane(host: Host, agent: AgentProcess): TerminalSearch {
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
    terminal: { kind: 'pane', pane, label: facts.index, shell },
  });
  if (info.pid === facts.pid) return found(null);
  const launcher = launcherOf(agent, info);
  if (launcher && isShell(launcher)) return { kind: 'started-by-script' };
  if (launcher) return { kind: 'started-by-launcher', launcher: programOf(launcher) };
  if (info.group === facts.pid) return found(null);
  const leader = processInfo(info.group);
  if (!leader || !isInteractiveShell(commandLine(leader.parent))) return { kind: 'not-from-prompt' };
  return found(leader.parent);
}

/** `run` comes first even inside a pane, since it knows the agent's command and environment on every system. */
export function findTerminal(host: Host, agent: AgentProcess): TerminalSearch {
  const wrapper = wrapperOf(host, agent.agent, agent.pid);
  if (!wrapper) return findPane(host, agent);
  const info = processInfo(agent.pid);
  if (!info || info.isStopped || info.foreground !== info.group) return { kind: 'not-in-foreground' };
  return {
    kind: 'found',
    terminal: { kind: 'run', wrapper: { pid: wrapper.pid, started: wrapper.started }, label: null },
  };
}

export function controlOf(host: Host, terminal: RestartTerminal): TerminalControl {
  return terminal.kind === 'run' ? new RunControl(host, terminal.wrapper) : new PaneControl(host, terminal);
}

/** Puts text where it can be pasted into an agent that keeps running. Null when there is no way. */
export function copyForAgent(host: Host, { pane, pid }: AgentProcess, text: string): Copied | null {
  const copied = copyToClipboard(host, pid, text);
  const multiplexer = pane && multiplexerOf(host, pane);
  // A multiplexer usually does not pass OSC 52 on to the terminal, so its own paste buffer is used instead.
  return copied !== 'clipboard' && pane && multiplexer?.locate(pane.id, pid) ? multiplexer.copy(text) : copied;
}
