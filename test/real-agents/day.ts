// One long day: the real Claude Code, the oracle's account of it, and the comparisons between the two.
import { expect } from 'vitest';
import { seededRandom } from '../support/effort.ts';
import { ClaudeUser, type Sight, turnOf } from './claude-user.ts';
import { type AgentState, FIRST_SLOTS, filesOf, Oracle, type Turn } from './day-oracle.ts';
import type { Call } from './mock-model.ts';

/** Claude Code's own files, such as its scheduled jobs. Its worktrees are not among them. */
const AGENT_FILE = /(^|\/)\.claude\/(?!worktrees\/)/;

export class Day {
  /** The agent's process when `/cd` was last typed. */
  changedFolderIn: number | undefined;
  readonly user: ClaudeUser;
  readonly oracle: Oracle;
  /** Each event and command so far. */
  readonly trace: string[] = [];
  /** Sessions that the user left in the main folder, and may resume. */
  readonly sessionsLeft: { id: string; history: readonly string[] }[] = [];
  readonly #random = seededRandom();

  private constructor(user: ClaudeUser) {
    this.user = user;
    this.oracle = new Oracle(user.sandbox.project);
  }

  static async start(hasMod: boolean): Promise<Day> {
    return new Day(await ClaudeUser.start(filesOf(FIRST_SLOTS), hasMod));
  }

  /** The root of the work tree that the agent is in. */
  get root(): string {
    return this.user.sandbox.path(this.oracle.agent.tree).replace(/\/$/, '');
  }

  pick<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.#random() * choices.length)] as T;
  }

  /** Names a turn, and tells the oracle that it begins. */
  begin(kind: string, typed?: (name: string) => string): Turn {
    const name = `${kind}-${this.oracle.tick()}`;
    this.trace.push(`    [${name}]`);
    return this.oracle.beginTurn(name, typed?.(name));
  }

  /** Plays a turn that has begun. */
  async play({ name }: Turn, ...calls: Call[]): Promise<void> {
    await this.user.turn(name, ...calls);
    this.oracle.hear(...turnOf(name, ...calls.map(([tool]) => tool)));
  }

  /** Asks the agent where it stands, and checks all but the parts that are `unknown`. Those are taken as seen. */
  async look(...unknown: ('mode' | 'model' | 'tasks' | 'folder')[]): Promise<Sight> {
    const { oracle } = this;
    const name = `look-${oracle.tick()}`;
    this.trace.push(`    [${name}]`);
    const sight = await this.user.look(name);
    oracle.update(Object.fromEntries(unknown.map((part) => [part, sight[part]])) as Partial<AgentState>);
    const { history, mode, model, tasks, folder } = oracle.agent;
    expect(sight).toEqual({ history, mode, model, tasks, folder, note: expect.any(String) });
    oracle.beginTurn(name);
    oracle.hear(...turnOf(name, 'Bash', 'TaskList'));
    return sight;
  }

  checkFiles(): void {
    const files = Object.entries(this.user.sandbox.files()).filter(([path]) => !AGENT_FILE.test(path));
    expect(Object.fromEntries(files)).toEqual(filesOf(this.oracle.slots));
  }
}
