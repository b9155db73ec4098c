// The real Claude Code as a person sees and drives it. Every wait is on its screen or on the status file that it keeps
// for each process, so that nothing here depends on what rewind-tui has recorded.
import fs from 'node:fs';
import { join } from 'node:path';
import { shellLine } from '../../src/base/text.ts';
import { until } from '../support/sandbox.ts';
import type { Pane } from '../support/tmux.ts';

/** From the strictest to the one that allows most. */
export const MODES = ['plan', 'default', 'acceptEdits'] as const;
export type Mode = (typeof MODES)[number];
export type Model = 'opus' | 'sonnet';

const FOOTERS = { plan: 'plan mode on', default: 'manual mode on', acceptEdits: 'accept edits on' };
/** The text between two rules, and the footer below them. */
const INPUT_BOX = /─\n❯([^─]*)\n─+\n([^─]*)$/;

interface AgentProcess {
  readonly pid: number;
  readonly sessionId: string;
  readonly cwd: string;
  readonly entrypoint: string;
  readonly tmux?: string;
  readonly status?: 'idle' | 'busy' | 'waiting' | 'shell';
  readonly statusUpdatedAt?: number;
}

export class ClaudeTerminal {
  readonly pane: Pane;
  readonly #command: readonly string[];

  /** The pane is at a shell prompt. */
  constructor(pane: Pane, command: readonly string[]) {
    this.pane = pane;
    this.#command = command;
  }

  /** The interactive agent in this pane. */
  get process(): AgentProcess | undefined {
    const folder = join(this.pane.server.sandbox.home, '.claude/sessions');
    return fs
      .readdirSync(folder)
      .filter((name) => /^\d+\.json$/.test(name))
      .map((name): AgentProcess => JSON.parse(fs.readFileSync(join(folder, name), 'utf8')))
      .find(({ entrypoint, tmux }) => entrypoint === 'cli' && tmux?.endsWith(`.${this.pane.id}`));
  }

  /** The same, but it waits if the status file is being rewritten. */
  running(): Promise<AgentProcess> {
    return this.waitFor('a running agent', () => this.process);
  }

  /** What is in the input box, if that is on the screen. */
  get draft(): string | undefined {
    return INPUT_BOX.exec(this.pane.screen())?.[1]?.trim();
  }

  mode(): Promise<Mode> {
    return this.waitFor('the mode to be shown', () => this.#shownMode());
  }

  #shownMode(): Mode | undefined {
    const footer = INPUT_BOX.exec(this.pane.screen())?.[2];
    return MODES.find((mode) => footer?.includes(FOOTERS[mode]));
  }

  waitFor<T>(what: string, check: () => T): Promise<NonNullable<T>> {
    return until(check, () => `${what}:\n${this.pane.screen().replace(/\n{3,}/g, '\n\n')}`);
  }

  async launch(folder: string, ...flags: string[]): Promise<void> {
    this.pane.enter(`clear; ${shellLine(['cd', folder])}; ${shellLine([...this.#command, ...flags])}`);
    await this.started();
  }

  /** Waits for an agent, other than the one given, to take input. */
  async started(replacing?: number): Promise<void> {
    await this.waitFor('a new agent', () => (this.process?.pid ?? replacing) !== replacing);
    await this.mode();
  }

  async quit(): Promise<void> {
    await this.send('/exit');
    await this.waitFor('the agent to quit', () => this.pane.format('#{pane_current_command}') === 'bash');
  }

  /** Waits for the agent to come to rest after a time. Its hooks have run by then. */
  async rests(after: number): Promise<void> {
    await this.waitFor('the agent to be idle', () => {
      const { status, statusUpdatedAt = 0 } = this.process ?? {};
      return (status === 'idle' || status === 'shell') && statusUpdatedAt >= after;
    });
  }

  /** Replaces whatever is in the input box, and sends it. */
  async send(text: string): Promise<void> {
    await this.mode();
    for (let draft = this.draft; draft !== ''; draft = this.draft) {
      this.pane.press('C-e', 'C-u', 'BSpace', 'DC', 'DC', 'C-k');
      await this.waitFor('a line of the draft to go', () => this.draft !== draft);
    }
    this.pane.type(text);
    await this.waitFor(`"${text}" to be typed`, () => this.draft === text);
    this.pane.press('Enter');
    await this.waitFor(`"${text}" to be sent`, () => this.draft !== text);
  }

  /** Takes the numbered choice of a dialog whose label begins with a text. */
  async choose(label: string): Promise<void> {
    const row = new RegExp(`^[ ❯]*(\\d)\\. ${label}`, 'm');
    const [, number] = await this.waitFor(`the choice "${label}"`, () => row.exec(this.pane.screen()));
    // A dialog ignores keys for its first moments. A key too many only lands in the input box, which `send` empties.
    let pressedAt = 0;
    await this.waitFor(`"${label}" to be taken`, () => {
      if (!row.test(this.pane.screen())) return true;
      if (Date.now() - pressedAt < 300) return false;
      pressedAt = Date.now();
      this.pane.press(number as string);
      return false;
    });
  }

  async switchMode(wanted: Mode): Promise<void> {
    for (let mode = await this.mode(); mode !== wanted; mode = await this.mode()) {
      this.pane.press('BTab');
      await this.waitFor('the next mode', () => (this.#shownMode() ?? mode) !== mode);
    }
  }

  /** It asks first only while the conversation is cached. */
  async switchModel(model: Model): Promise<void> {
    const done = new RegExp(`❯ /model ${model}\\s+⎿\\s+Set model[^❯]*─\\n❯`);
    const question = /Switch model\?/;
    await this.send(`/model ${model}`);
    await this.pane.sees(new RegExp(`${done.source}|${question.source}`));
    if (question.test(this.pane.screen())) await this.choose('Yes, switch');
    await this.pane.sees(done);
  }

  /** For `/clear`, `/branch` and `/resume ID`. */
  async switchSession(command: string): Promise<void> {
    const { sessionId } = await this.running();
    const sent = Date.now();
    await this.send(command);
    await this.waitFor('another session', () => (this.process?.sessionId ?? sessionId) !== sessionId);
    await this.rests(sent);
  }

  async changeFolder(folder: string): Promise<void> {
    const sent = Date.now();
    await this.send(`/cd ${folder}`);
    await this.waitFor(`the move to ${folder}`, () => this.process?.cwd === folder);
    await this.rests(sent);
  }

  /** Claude Code's own `/rewind`, of the conversation only, to before the last prompt. */
  async rewindItself(lastPrompt: string): Promise<void> {
    await this.send('/rewind');
    await this.pane.sees('❯ (current)');
    await this.pane.press('Up').seesNo('❯ (current)');
    this.pane.press('Enter');
    await this.choose('Restore conversation');
    await this.waitFor('the prompt to come back', () => this.draft?.includes(lastPrompt));
  }
}
