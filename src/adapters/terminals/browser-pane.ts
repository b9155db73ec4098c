import { type Host, programPath } from '../../base/host.ts';
import type { Pane } from '../../store/live-agents.ts';
import { digest } from '../../store/object-id.ts';
import { ADAPTERS } from '../agents/registry.ts';
import { BROWSER_OPTION, Tmux } from './tmux.ts';

/** A new pane gets the tmux server's environment, which may not have the user's settings for these. */
const PASSED_ON = /^(HOME|PATH|XDG_\w+|CHECKPOINT_TIER|NO_COLOR|PAGER|EDITOR|LANG|LC_\w+)$/;

const isPassedOn = (name: string): boolean =>
  PASSED_ON.test(name) || ADAPTERS.some(({ installer }) => installer.homeVariable === name);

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
  const split =
    width < 100
      ? ['-v']
      : ['-h', '-l', String(Math.min(100, Math.max(Math.min(60, width >> 1), Math.round(width * 0.4))))];
  const variables = Object.entries(host.env).filter(([name]) => isPassedOn(name));
  const command = [
    'env',
    ...variables.map(([name, value]) => `${name}=${value}`),
    host.node,
    programPath(host, 'cli.js'),
  ];
  const printed = tmux.run([
    'split-window',
    ...split,
    '-t',
    beside.id,
    '-P',
    '-F',
    '#{pane_id} #{pane_pid}',
    ...command,
    '-C',
    project,
  ]);
  const [id = '', pid = ''] = printed.split(' ');
  tmux.tryRun(['set-option', '-p', '-t', id, BROWSER_OPTION, markOf(pid)]);
}
