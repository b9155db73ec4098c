import { type Host, programPath } from '../../base/host.ts';
import type { Pane } from '../../store/live-agents.ts';
import { digest } from '../../store/object-id.ts';
import { ADAPTERS } from '../agents/registry.ts';
import { BROWSER_OPTION, Tmux } from './tmux.ts';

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

/** Opens the project's browser beside a pane, or selects the one that is open in that window. */
export function showBrowserPane(host: Host, beside: Pane, project: string): void {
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
  const command = withOwnSettings(host, [host.node, programPath(host, 'cli.js'), '-C', project]);
  const format = ['-P', '-F', '#{pane_id} #{pane_pid}'];
  const printed = tmux.run(['split-window', ...splitFlags(width), '-t', beside.id, ...format, ...command]);
  const [id = '', pid = ''] = printed.split(' ');
  tmux.tryRun(['set-option', '-p', '-t', id, BROWSER_OPTION, markOf(pid)]);
}
