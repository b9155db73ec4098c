// A private tmux server, driven as a user would drive it.
import { join } from 'node:path';
import { type Sandbox, until } from './sandbox.ts';

export class TmuxServer {
  readonly sandbox: Sandbox;
  #isStarted = false;

  constructor(sandbox: Sandbox) {
    this.sandbox = sandbox;
    sandbox.onDispose(async () => {
      if (!this.#isStarted) return;
      const pids = sandbox
        .exec('tmux', [...this.#options, 'list-panes', '-a', '-F', '#{pane_pid}'], { cwd: '/' })
        .stdout.split('\n')
        .filter(Boolean);
      sandbox.exec('tmux', [...this.#options, 'kill-server'], { cwd: '/' });
      await until(() => !pids.some(isAlive), 'the panes to end', 3000).catch(() => {});
    });
  }

  get #options(): string[] {
    return ['-u', '-f', '/dev/null', '-S', join(this.sandbox.folder, 'tmux')];
  }

  run(...args: string[]): string {
    const { status, stdout, stderr } = this.sandbox.exec('tmux', [...this.#options, ...args], { cwd: '/' });
    if (status !== 0) throw new Error(`tmux ${args.join(' ')}: ${stderr}`);
    return stdout.replace(/\n$/, '');
  }

  /** A window of its own, running a command. */
  window(command: readonly string[], columns = 80, rows = 40): Pane {
    this.#isStarted = true;
    const size = ['-x', String(columns), '-y', String(rows)];
    const id = this.run(
      'start-server',
      ';',
      'set',
      '-g',
      'status',
      'off',
      ';',
      'new-session',
      '-d',
      ...size,
      '-c',
      this.sandbox.project,
      '-P',
      '-F',
      '#{pane_id}',
      ...command,
    );
    return new Pane(this, id);
  }

  async shell(
    columns?: number,
    rows?: number,
    command = ['env', 'PS1=$ ', 'bash', '--norc', '--noprofile'],
  ): Promise<Pane> {
    const pane = this.window(command, columns, rows);
    await pane.sees(/[$#%>]\s*$/);
    return pane;
  }

  panes(): Pane[] {
    return this.run('list-panes', '-a', '-F', '#{pane_id}')
      .split('\n')
      .map((id) => new Pane(this, id));
  }
}

function isAlive(pid: string): boolean {
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}

export class Pane {
  readonly server: TmuxServer;
  readonly id: string;

  constructor(server: TmuxServer, id: string) {
    this.server = server;
    this.id = id;
  }

  screen(...flags: string[]): string {
    return this.server.run('capture-pane', '-p', ...flags, '-t', this.id);
  }

  /** The screen as running text, for sentences that may have been wrapped. */
  prose(): string {
    return this.screen().replace(/\s+/g, ' ');
  }

  format(format: string): string {
    return this.server.run('display-message', '-p', '-t', this.id, format);
  }

  press(...keys: string[]): this {
    this.server.run('send-keys', '-t', this.id, ...keys);
    return this;
  }

  type(text: string): this {
    return this.press('-l', '--', text);
  }

  enter(line: string): this {
    return this.type(line).press('Enter');
  }

  paste(text: string): this {
    this.server.run('set-buffer', '--', text, ';', 'paste-buffer', '-p', '-d', '-t', this.id);
    return this;
  }

  resize(columns: number, rows: number): void {
    this.server.run('resize-window', '-t', this.id, '-x', String(columns), '-y', String(rows));
  }

  #shows(wanted: string | RegExp): boolean {
    return typeof wanted === 'string' ? this.prose().includes(wanted) : wanted.test(this.screen());
  }

  async sees(...wanted: (string | RegExp)[]): Promise<void> {
    await until(
      () => wanted.every((one) => this.#shows(one)),
      () => `${wanted.join(' and ')} on:\n${this.screen()}`,
    );
  }

  async seesNo(unwanted: string | RegExp): Promise<void> {
    await until(
      () => !this.#shows(unwanted),
      () => `${unwanted} to leave:\n${this.screen()}`,
    );
  }

  /** Waits until the browser's selected row holds a text. */
  async hasSelected(text: string): Promise<void> {
    const selected = () =>
      this.screen()
        .split('\n')
        .find((row) => /^ ?›/.test(row));
    await until(
      () => selected()?.includes(text),
      () => `"${text}" to be selected on:\n${this.screen()}`,
    );
  }
}
