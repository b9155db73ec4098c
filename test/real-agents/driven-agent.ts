// A real agent in a pane, with the scripted model behind it, driven as its user would drive it.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { liveAgents } from '../../src/store/live-agents.ts';
import { Sandbox, until } from '../support/sandbox.ts';
import { type Pane, TmuxServer } from '../support/tmux.ts';
import { type Call, MockModel, type Step } from './mock-model.ts';

export interface AgentProfile {
  readonly name: string;
  /** The flags with which it asks for no permission. */
  readonly flags: string;
  /** On the screen once it takes input. */
  readonly ready: RegExp;
  /** How many tokens are a tenth of its context. */
  readonly tenthOfContext: number;
  /** Links its program, and points it at the model. */
  configure(sandbox: Sandbox, url: string): void;
  write(file: string): Call;
  shell(command: string): Call;
  /** Takes back the last turn's conversation with the agent's own command. */
  ownUndo(agent: DrivenAgent): Promise<void>;
}

const PATIENCE = 60_000;

export class DrivenAgent {
  readonly profile: AgentProfile;
  readonly sandbox: Sandbox;
  readonly model: MockModel;
  readonly pane: Pane;
  #isJustRewound = false;

  private constructor(profile: AgentProfile, sandbox: Sandbox, model: MockModel, pane: Pane) {
    this.profile = profile;
    this.sandbox = sandbox;
    this.model = model;
    this.pane = pane;
  }

  /** Installs the hooks, and leaves a shell in the pane. */
  static async prepare(profile: AgentProfile): Promise<DrivenAgent> {
    const sandbox = new Sandbox();
    const model = await MockModel.start(sandbox);
    model.inputTokens = profile.tenthOfContext;
    profile.configure(sandbox, model.url);
    sandbox.ok('init', '--agent', profile.name);
    return new DrivenAgent(profile, sandbox, model, await new TmuxServer(sandbox).shell(140, 60));
  }

  static async start(profile: AgentProfile, before = '', flags = profile.flags): Promise<DrivenAgent> {
    const agent = await DrivenAgent.prepare(profile);
    agent.pane.enter(`${before}${profile.name} ${flags}`);
    return agent;
  }

  files(): string {
    return Object.keys(this.sandbox.files()).sort().join(' ');
  }

  get process() {
    return liveAgents(this.sandbox.store).at(-1);
  }

  until<T>(check: () => T, what: string): Promise<NonNullable<T>> {
    return until(check, () => `${what}:\n${this.pane.screen()}`, PATIENCE);
  }

  /** An agent drops keys while it starts or changes session, so they are sent again until they have had their effect. */
  async repeat(act: () => unknown, hasEffect: () => unknown, what: string): Promise<void> {
    for (const started = Date.now(); Date.now() - started < PATIENCE; ) {
      act();
      if (await until(hasEffect, what, 3000).catch(() => false)) return;
    }
    throw new Error(`Timed out waiting for ${what}:\n${this.pane.screen()}`);
  }

  #type(text: string): Promise<void> {
    const isTyped = () => this.pane.screen().includes(text);
    return this.repeat(() => this.pane.press('C-u').type(text), isTyped, `${text} to be typed`);
  }

  /**
   * A busy window may draw keys before it fills in the undone prompt, which then replaces them. A screen that stays the
   * same proves nothing, as the window may be stalled. One that has answered twice has dealt with what came before.
   */
  async #letWindowCatchUp(): Promise<void> {
    for (const probe of ['first probe', 'second probe']) {
      await this.#type(probe);
      await sleep(100);
    }
    this.#isJustRewound = false;
  }

  /** Replaces what is in the input box, and sends it. */
  async submit(text: string, hasEffect: () => unknown): Promise<void> {
    await this.until(() => this.profile.ready.test(this.pane.screen()), 'the input box');
    if (this.#isJustRewound) await this.#letWindowCatchUp();
    do {
      await this.#type(text);
      // An Enter that comes with the text is taken for part of a paste, and would cost a retry.
      await sleep(300);
    } while (!this.pane.screen().includes(text));
    await this.repeat(() => this.pane.press('Enter'), hasEffect, `${text} to be taken`);
  }

  /** Sends `[NAME]`. Without steps, the model writes NAME.txt. */
  async send(name: string, ...steps: Step[]): Promise<void> {
    this.model.script(name, ...(steps.length > 0 ? steps : [[this.write(name)]]));
    const sent = this.sandbox.checkpoints('prompt').length;
    await this.submit(`[${name}]`, () => this.sandbox.checkpoints('prompt').length > sent);
  }

  /** Plays a turn, and returns what the model was shown before its prompt, with calls and results unnamed. */
  async turn(name: string, ...steps: Step[]): Promise<string[]> {
    const ended = this.sandbox.checkpoints('stop').length;
    await this.send(name, ...steps);
    await this.until(() => this.sandbox.checkpoints('stop').length > ended, `turn ${name} to end`);
    const isIdle = () => this.sandbox.json('status').sessions.every(({ working }: { working: boolean }) => !working);
    await this.until(isIdle, 'the agent to be idle');
    const [request] = this.model.requestsFor(name);
    expect(request, `a request for [${name}]:\n${this.pane.screen()}`).toBeDefined();
    const history = this.model.history(request);
    return history.slice(0, -1).map((said) => said.replace(/^(call|result) .*/, '$1'));
  }

  write(name: string): Call {
    return this.profile.write(this.sandbox.path(`${name}.txt`));
  }

  /** Runs a command after which the agent must be on the conversation's new session. It returns what was said. */
  async rewind(...args: string[]): Promise<string> {
    await this.until(() => this.process, 'the agent to be known');
    const { stdout, stderr } = await this.sandbox.start('rewind-tui', [...args, '--yes', '--json']).done;
    expect(JSON.parse(stdout || '{}').conversation?.resumed, stdout + stderr + this.pane.screen()).toBe(true);
    this.#isJustRewound = true;
    return stderr;
  }

  /** All the text of the first request for a prompt. */
  sentWith(name: string): string {
    return JSON.stringify(this.model.requestsFor(name)[0]?.messages);
  }
}

/** What the model is shown of whole turns that each made one call. */
export const turns = (...names: string[]): string[] =>
  names.flatMap((name) => [`[${name}]`, 'call', 'result', `finished ${name}`]);
