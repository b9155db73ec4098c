// tmux, always through a named socket and with no shell between. Nothing here sends keys.

import fs from 'node:fs';
import type { Environment, Host } from '../../base/host.ts';
import { runOrRefuse, runProgram } from '../../base/programs.ts';
import type { Pane } from '../../store/live-agents.ts';
import { digest } from '../../store/object-id.ts';
import type { Copied } from './clipboard.ts';
import type { Multiplexer, PaneFacts } from './multiplexer.ts';

interface PaneInfo extends PaneFacts {
  readonly id: string;
  readonly window: string;
  readonly isDead: boolean;
  /** The process of the browser that has marked the pane as its own, with its project. */
  readonly browser: string;
}

export const BROWSER_OPTION = '@rewind-tui';

const FOLDER_OPTION = '@rewind-tui-folder';

/** The pane that an environment says it is in. */
export function paneOf({ TMUX, TMUX_PANE }: Environment): Pane | null {
  const socket = /^(\/.*),\d+,-?\d+$/s.exec(TMUX ?? '')?.[1];
  return socket && TMUX_PANE && /^%\d+$/.test(TMUX_PANE) ? { socket, id: TMUX_PANE } : null;
}

/** tmux takes an argument that ends in a semicolon for the end of a command. */
const literal = (word: string): string => word.replace(/;$/, '\\;');

export class Tmux implements Multiplexer {
  readonly #socket: string;
  readonly #env: Environment;

  constructor(host: Host, socket: string) {
    this.#socket = socket;
    this.#env = host.env;
  }

  run(args: readonly string[], input?: string): string {
    return runOrRefuse('tmux', this.#arguments(args), { env: this.#env, input, timeout: 5000 }).toString().trim();
  }

  /** Null when the command fails, or the server has gone. */
  tryRun(args: readonly string[], input?: string): string | null {
    const result = runProgram('tmux', this.#arguments(args), { env: this.#env, input, timeout: 5000 });
    return result.ok ? result.stdout.toString().trim() : null;
  }

  panes(): PaneInfo[] {
    const index = '#{?#{==:#{session_windows},1},,#{window_index}.}#{pane_index}';
    const format = `#{pane_id} #{pane_pid} #{window_id} ${index} #{pane_dead} #{pane_tty} #{${BROWSER_OPTION}}`;
    const lines = this.tryRun(['list-panes', '-a', '-F', format])?.split('\n') ?? [];
    return lines.map((line) => {
      const [id = '', pid, window = '', index = '', dead, terminal = '', browser = ''] = line.split(' ');
      const device = fs.statSync(terminal, { throwIfNoEntry: false })?.rdev ?? null;
      return { id, pid: Number(pid), window, index, isDead: dead === '1', device, browser };
    });
  }

  locate(id: string): PaneInfo | undefined {
    return this.panes().find((pane) => pane.id === id);
  }

  commandOf(id: string): number | undefined {
    return this.locate(id)?.pid;
  }

  isDead(id: string): boolean {
    return this.locate(id)?.isDead ?? false;
  }

  respawn(id: string, command: readonly string[]): void {
    this.run(['respawn-pane', '-t', id, ...command]);
  }

  /** Selects the window that was opened for a folder in a pane's session, or opens one. */
  showWindow(beside: string, name: string, folder: string): void {
    const session = this.run(['display-message', '-p', '-t', beside, '#{session_id}']);
    const windows = this.run(['list-windows', '-t', session, '-F', `#{window_id} #{${FOLDER_OPTION}}`]).split('\n');
    const [open] = windows.find((line) => line.endsWith(` ${digest(folder)}`))?.split(' ') ?? [];
    // tmux expands formats in a start directory.
    const settings = ['-n', name, '-c', folder.replaceAll('#', '##')];
    const window = open ?? this.run(['new-window', '-P', '-F', '#{window_id}', '-t', `${session}:`, ...settings]);
    this.run(['set-option', '-w', '-t', window, FOLDER_OPTION, digest(folder)]);
    this.run(['select-window', '-t', window]);
  }

  /** Shows a pane, in whichever window and session it is. False if it has gone. */
  focus(id: string): boolean {
    const isShown = ['select-window', 'select-pane'].every((command) => this.tryRun([command, '-t', id]) !== null);
    // This fails where no client is attached, and then nobody is looking.
    if (isShown) this.tryRun(['switch-client', '-t', id]);
    return isShown;
  }

  /** Runs a command in a new window of a pane's session. */
  openWindow(beside: string, name: string, command: readonly string[]): void {
    const session = this.run(['display-message', '-p', '-t', beside, '#{session_id}']);
    // tmux expands formats in a name.
    this.run(['new-window', '-t', `${session}:`, '-n', name.replaceAll('#', '##'), ...command]);
  }

  /** Puts text where the user's paste key will find it. */
  copy(text: string): Copied {
    this.run(['load-buffer', '-'], text);
    return 'tmux-buffer';
  }

  /** Writes to one pane's terminal. Unlike keys, this is not mirrored to other panes, nor caught by copy mode. */
  write(id: string, text: string): void {
    const buffer = `rewind-tui-${process.pid}`;
    this.run(['load-buffer', '-b', buffer, '-'], text);
    const paste = ['paste-buffer', '-d', '-r', '-b', buffer, '-t', id];
    // From 3.7, tmux spells out control characters unless it gets -S. Earlier versions refuse that flag, and paste nothing.
    if (this.tryRun([...paste, '-S']) === null) this.run(paste);
  }

  /** Keeps a pane open when its command ends. Returns the function that puts the setting back. */
  holdOpen(id: string): () => void {
    const own = this.tryRun(['show-options', '-p', '-v', '-t', id, 'remain-on-exit']);
    this.run(['set-option', '-p', '-t', id, 'remain-on-exit', 'on']);
    return () =>
      void this.tryRun(['set-option', '-p', '-t', id, ...(own ? ['remain-on-exit', own] : ['-u', 'remain-on-exit'])]);
  }

  #arguments(args: readonly string[]): string[] {
    return ['-S', this.#socket, ...args.map(literal)];
  }
}
