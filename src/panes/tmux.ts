// tmux, always through a named socket and with no shell between. Nothing here sends keys.
import fs from 'node:fs';
import type { Pane } from '../store/live-agents.ts';
import type { Environment, Host } from '../system/host.ts';
import { runOrRefuse, runProgram } from '../system/programs.ts';

export interface PaneInfo {
  readonly id: string;
  readonly pid: number;
  readonly window: string;
  readonly index: string;
  readonly isDead: boolean;
  /** The device number of its terminal. */
  readonly device: number | null;
  /** The process of the browser that has marked the pane as its own, with its project. */
  readonly browser: string;
}

export const BROWSER_OPTION = '@rewind-tui';

/** The pane that an environment says it is in. */
export function paneOf({ TMUX, TMUX_PANE }: Environment): Pane | null {
  const socket = /^(\/.*),\d+,-?\d+$/s.exec(TMUX ?? '')?.[1];
  return socket && TMUX_PANE && /^%\d+$/.test(TMUX_PANE) ? { socket, id: TMUX_PANE } : null;
}

/** tmux takes an argument that ends in a semicolon for the end of a command. */
const literal = (word: string): string => word.replace(/;$/, '\\;');

export class Tmux {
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
  tryRun(args: readonly string[]): string | null {
    const result = runProgram('tmux', this.#arguments(args), { env: this.#env, timeout: 5000 });
    return result.ok ? result.stdout.toString().trim() : null;
  }

  panes(): PaneInfo[] {
    const format = `#{pane_id} #{pane_pid} #{window_id} #{pane_index} #{pane_dead} #{pane_tty} #{${BROWSER_OPTION}}`;
    const lines = this.tryRun(['list-panes', '-a', '-F', format])?.split('\n') ?? [];
    return lines.map((line) => {
      const [id = '', pid, window = '', index = '', dead, terminal = '', browser = ''] = line.split(' ');
      const device = fs.statSync(terminal, { throwIfNoEntry: false })?.rdev ?? null;
      return { id, pid: Number(pid), window, index, isDead: dead === '1', device, browser };
    });
  }

  pane(id: string): PaneInfo | undefined {
    return this.panes().find((pane) => pane.id === id);
  }

  /** Puts text where the user's paste key will find it. */
  copy(text: string): void {
    this.run(['load-buffer', '-'], text);
  }

  /** Writes to one pane's terminal. Unlike keys, this is not mirrored to other panes, nor caught by copy mode. */
  write(id: string, text: string): void {
    const buffer = `rewind-tui-${process.pid}`;
    this.run(['load-buffer', '-b', buffer, '-'], text);
    this.run(['paste-buffer', '-d', '-r', '-b', buffer, '-t', id]);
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
