import { basename } from 'node:path';
import { type Host, programPath } from '../../base/host.ts';
import { ancestorProcesses, commandLine } from '../../base/processes.ts';
import { runOrRefuse } from '../../base/programs.ts';
import type { Pane } from '../../store/live-agents.ts';
import { digest } from '../../store/object-id.ts';
import { ADAPTERS } from '../agents/registry.ts';
import { BROWSER_OPTION, paneOf, Tmux } from './tmux.ts';

/** A new pane gets the tmux server's environment, which may not have the user's settings for these. */
const PASSED_ON = /^(HOME|PATH|XDG_\w+|CHECKPOINT_TIER|NO_COLOR|PAGER|EDITOR|LANG|LC_\w+)$/;

const isPassedOn = (name: string): boolean =>
  PASSED_ON.test(name) || ADAPTERS.some(({ installer }) => installer.homeVariable === name);

export function withOwnSettings(host: Host, command: readonly string[]): string[] {
  const variables = Object.entries(host.env).filter(([name]) => isPassedOn(name));
  return ['env', ...variables.map(([name, value]) => `${name}=${value}`), ...command];
}

/**
 * The browser goes below a narrow pane. Beside a wide one it gets 40% of the width, and 60 to 100 columns if that is at
 * most half.
 */
function splitFlags(width: number): string[] {
  if (width < 100) return ['-v'];
  const narrowest = Math.min(60, Math.floor(width / 2));
  return ['-h', '-l', String(Math.min(100, Math.max(narrowest, Math.round(width * 0.4))))];
}

const browserCommand = (host: Host, project: string): string[] =>
  withOwnSettings(host, [host.node, programPath(host, 'cli.js'), '-C', project]);

/** Opens the project's browser beside a pane, or selects the one that is open in that window. */
function showInTmux(host: Host, beside: Pane, project: string): void {
  const tmux = new Tmux(host, beside.socket);
  const panes = tmux.panes();
  const window = panes.find(({ id }) => id === beside.id)?.window;
  const markOf = (pid: number | string) => `${pid}:${digest(project)}`;
  const open = panes.find((pane) => pane.window === window && !pane.isDead && pane.browser === markOf(pane.pid));
  if (open) {
    tmux.run(['select-pane', '-t', open.id]);
    return;
  }
  const width = Number(tmux.run(['display-message', '-p', '-t', beside.id, '#{pane_width}']));
  const command = browserCommand(host, project);
  const format = ['-P', '-F', '#{pane_id} #{pane_pid}'];
  const printed = tmux.run(['split-window', ...splitFlags(width), '-t', beside.id, ...format, ...command]);
  const [id = '', pid = ''] = printed.split(' ');
  tmux.tryRun(['set-option', '-p', '-t', id, BROWSER_OPTION, markOf(pid)]);
}

/** Each with the variable that it sets, and what runs a command in a new pane. One that can run inside another is first. */
const OTHER_TERMINALS = [
  {
    program: 'zellij',
    variable: 'ZELLIJ_PANE_ID',
    split: 'run --direction right --close-on-exit --name rewind-tui --',
  },
  { program: 'kitty', variable: 'KITTY_WINDOW_ID', split: '@ launch --location=vsplit --' },
  { program: 'wezterm', variable: 'WEZTERM_PANE', split: 'cli split-pane --right --percent 40 --' },
];

/** One terminal inside another has the variables of both. Only the inner one has started this process. */
function hasStartedUs(program: string): boolean {
  return [...ancestorProcesses()].some(({ pid }) => basename(commandLine(pid)[0] ?? '').startsWith(program));
}

/** Opens a project's browser beside this pane. False in a terminal that cannot be split. */
export function showBrowserPane(host: Host, project: () => string): boolean {
  const pane = paneOf(host.env);
  const other = OTHER_TERMINALS.find(({ program, variable }) => host.env[variable] && (!pane || hasStartedUs(program)));
  if (other) {
    const args = [...other.split.split(' '), ...browserCommand(host, project())];
    runOrRefuse(other.program, args, { env: host.env, timeout: 15_000 });
  } else if (pane) showInTmux(host, pane, project());
  return Boolean(other ?? pane);
}
