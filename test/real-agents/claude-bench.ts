// The real Claude Code, with the installed hooks, in a sandbox.

import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { shellLine } from '../../src/base/text.ts';
import { Timeline } from '../../src/model/timeline.ts';
import { liveAgents } from '../../src/store/live-agents.ts';
import { Sandbox, until } from '../support/sandbox.ts';
import { type Pane, TmuxServer } from '../support/tmux.ts';
import { type Call, MockModel } from './mock-model.ts';

const KEY = 'not-a-real-key-only-for-the-mock';
const INPUT_BOX = /─\n❯/;

export class ClaudeBench {
  readonly sandbox: Sandbox;
  readonly tmux: TmuxServer;
  model!: MockModel;
  pane!: Pane;

  constructor(name?: string) {
    this.sandbox = new Sandbox({ name });
    this.tmux = new TmuxServer(this.sandbox);
  }

  static async create(allow = ['Read', 'Write', 'Edit', 'Bash', 'Agent'], name?: string): Promise<ClaudeBench> {
    const bench = new ClaudeBench(name);
    const { sandbox } = bench;
    bench.model = await MockModel.start(sandbox);
    sandbox.link('claude', process.env.REWIND_TEST_CLAUDE as string);
    Object.assign(sandbox.env, { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', DISABLE_AUTOUPDATER: '1' });
    const seen = {
      hasCompletedOnboarding: true,
      hasSeenAutoDefaultNudge: true,
      customApiKeyResponses: { approved: [KEY.slice(-20)], rejected: [] },
    };
    sandbox.write(
      join(sandbox.home, '.claude.json'),
      JSON.stringify({ ...seen, projects: { [sandbox.project]: { hasTrustDialogAccepted: true } } }),
    );
    sandbox.write(
      join(sandbox.home, '.claude/settings.json'),
      JSON.stringify({ permissions: { defaultMode: 'default', allow } }),
    );
    sandbox.writeAll({ 'keep.txt': 'keep\n', 'old.txt': 'old\n' });
    sandbox.commit();
    sandbox.ok('init');
    return bench;
  }

  /** The same with the mod turned off, as `/plugin` does it, so that every rewind is a restart. */
  static async withoutMod(allow?: string[]): Promise<ClaudeBench> {
    const bench = await ClaudeBench.create(allow);
    bench.configure({ enabledPlugins: { 'rewind-tui@skills-dir': false } });
    return bench;
  }

  /** Changes Claude Code's own settings. */
  configure(settings: object): void {
    const file = join(this.sandbox.home, '.claude/settings.json');
    this.sandbox.write(file, JSON.stringify({ ...JSON.parse(this.sandbox.read(file) as string), ...settings }));
  }

  /** Given on the agent's command line only, so a restart that lost its environment could not reach the model. */
  get secrets(): Record<string, string> {
    return { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: this.model.url };
  }

  command(flags: readonly string[]): string[] {
    return ['env', ...Object.entries(this.secrets).map((pair) => pair.join('=')), 'claude', ...flags];
  }

  async launchFromShell(...flags: string[]): Promise<void> {
    this.pane = await this.tmux.shell(200, 50);
    this.pane.enter(`clear; ${shellLine(this.command(flags))}`);
    await this.ready();
  }

  async launchAsPane(...flags: string[]): Promise<void> {
    this.pane = this.tmux.window(this.command(flags), 200, 50);
    await this.ready();
  }

  /** Waits for an agent, other than the one given, to take input. */
  async ready(replacing?: number): Promise<void> {
    await until(
      () => this.pid !== undefined && this.pid !== replacing,
      () => `the agent's first hook:\n${this.pane.screen()}`,
    );
    await this.pane.sees(INPUT_BOX);
  }

  get pid(): number | undefined {
    return liveAgents(this.sandbox.open().store).at(-1)?.pid;
  }

  get commandLine(): string[] {
    return fs.readFileSync(`/proc/${this.pid}/cmdline`, 'utf8').split('\0').slice(0, -1);
  }

  /** What is in the input box. */
  get draft(): string {
    return [...this.pane.screen().matchAll(/─\n❯(.*)/g)].at(-1)?.[1]?.trim() ?? '';
  }

  write(path: string, content: string): Call {
    return ['Write', { file_path: this.sandbox.path(path), content }];
  }

  bash(command: string): Call {
    return ['Bash', { command, description: 'Run it' }];
  }

  checkpoints(trigger: string) {
    return [...Timeline.of(this.sandbox.open().store).withForeign()]
      .filter((checkpoint) => checkpoint.trigger === trigger)
      .reverse();
  }

  async send(text: string): Promise<void> {
    this.pane.press('C-e', 'C-u').type(text);
    await until(
      () => this.draft === text,
      () => `"${text}" to be typed:\n${this.pane.screen()}`,
    );
    // Enter that follows text at once is taken for part of a paste.
    await sleep(150);
    this.pane.press('Enter');
  }

  /** Plays a whole turn. */
  async turn(name: string, ...steps: (readonly Call[])[]): Promise<void> {
    const ended = this.checkpoints('stop').length;
    this.model.script(name, ...steps);
    await this.send(`[${name}]`);
    await until(
      () => this.checkpoints('stop').length > ended,
      () => `turn ${name} to end:\n${this.pane.screen()}`,
    );
    await until(
      () => this.sandbox.json('status').sessions.every(({ working }: { working: boolean }) => !working),
      'the agent to be idle',
    );
  }

  /** Runs a command that moves or restarts the agent. The model is in this process, so the command must not block it. */
  async rewind(...args: string[]) {
    const { pid } = this;
    const { status, stdout, stderr } = await this.sandbox.start('rewind-tui', [...args, '--yes', '--json']).done;
    if (status !== 0) throw new Error(stderr);
    await this.ready(stderr.includes('as it runs') ? undefined : pid);
    return JSON.parse(stdout);
  }

  /** What the model is shown with a new prompt, less that prompt. */
  async remembered(): Promise<string[]> {
    await this.turn(`probe-${this.model.requests.length}`);
    return this.model.history().slice(0, -1);
  }

  async openBrowser(): Promise<Pane> {
    const env = { TMUX: `${join(this.sandbox.folder, 'tmux')},1,0`, TMUX_PANE: this.pane.id };
    const { status, stderr } = this.sandbox.exec('rewind-tui', ['split'], { env });
    if (status !== 0) throw new Error(stderr);
    return this.tmux.panes().find(({ id }) => id !== this.pane.id) as Pane;
  }
}
