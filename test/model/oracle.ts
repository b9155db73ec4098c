// Plays a random history, and keeps its own account of who wrote what. The account uses nothing of the product.
//
// Every write puts in a token that is never used again. The shared files have one line for each party, and each party
// also has files of its own. So whose a change is follows from where it is, and no two parties ever conflict.
import { expect } from 'vitest';
import type { ScriptedSession } from '../../src/apps/demo/scripted-session.ts';
import { DAY } from '../../src/base/durations.ts';
import { type OperationRequest, Project } from '../../src/operations/index.ts';
import { Sandbox } from '../support/sandbox.ts';

export type Files = Record<string, string>;

export const USER = 'you';
export const SHARED = ['shared/one.txt', 'shared/two.txt'];
const PARTIES = ['ann', 'bob', USER] as const;
type Party = (typeof PARTIES)[number];
/** More than the journal lists by name. */
const MANY_FILES = 205;

const sharedText = (path: string): string =>
  PARTIES.map((party) => `${party}: -\n${[1, 2, 3, 4].map((line) => `${path} ${party} ${line}\n`).join('')}`).join('');
const lineOf = (party: Party) => new RegExp(`^${party}: .*$`, 'm');
export const tokensIn = (text: string): string[] => text.match(/token-\d+/g) ?? [];

interface Agent {
  readonly party: Party;
  readonly conversation: string;
  session: ScriptedSession;
  /** The prompt that it is working on. */
  turn: string | null;
}

export class World {
  readonly sandbox = new Sandbox();
  readonly agents: Agent[] = [];
  /** The paths that each prompt changed, and that the user changed. */
  readonly changed = new Map<string, Set<string>>([[USER, new Set()]]);
  /** The prompt that wrote each token, or the user. */
  readonly authors = new Map<string, string>();
  /** Each prompt's checkpoint, agent, and the files just before it. */
  readonly prompts = new Map<string, { id: string; party: Party; files: Files }>();
  /** Tokens that a rewind of one agent's share of a file has put back, in content that no checkpoint ever had. */
  readonly mergedBack = new Set<string>();
  /** Tokens that their own turn wrote over. A turn's commit has only its outcome, so only a rewind's can add these. */
  readonly interim = new Set<string>();
  /** An operation may have taken edits of the user's away. */
  hasTakenUsers = false;
  #serial = 0;

  get project(): Project {
    return Project.open(this.sandbox.host);
  }

  async start(): Promise<void> {
    const { sandbox } = this;
    sandbox.configure({ retention: { checkpoints: 8, alwaysDays: 0, days: 1, safetyDays: 1 } });
    sandbox.write(`${sandbox.home}/.gitconfig`, '[user]\nname = Test\nemail = test@example.com\n');
    for (const path of SHARED) sandbox.write(path, sharedText(path));
    sandbox.commit('Base');
    await Project.openOrCreate(sandbox.host).save({ pin: 'start' });
    for (const party of ['ann', 'bob'] as const) {
      const session = await sandbox.session();
      this.agents.push({ party, conversation: session.id, session, turn: null });
    }
  }

  /** A turn that is still open ends without a Stop hook. */
  async prompt(agent: Agent): Promise<void> {
    const prompt = `Prompt ${++this.#serial} to ${agent.party}`;
    await agent.session.prompt(prompt);
    agent.turn = prompt;
    this.changed.set(prompt, new Set());
    this.prompts.set(prompt, {
      id: this.sandbox.checkpoints().at(-1)?.id as string,
      party: agent.party,
      files: this.sandbox.files(),
    });
  }

  async stop(agent: Agent): Promise<void> {
    if (agent.turn) await agent.session.reply('Done.');
    agent.turn = null;
  }

  /** With `meanwhile`, others act between the write and the hook after it. */
  async edit(
    agent: Agent,
    which: number,
    meanwhile?: (taken: string) => Promise<void>,
    subagent?: string,
  ): Promise<void> {
    if (!agent.turn) await this.prompt(agent);
    const path = this.#pathFor(agent.party, which);
    const fields = {
      tool_name: 'Write',
      tool_input: { file_path: this.sandbox.path(path), content: 'new' },
      tool_use_id: `call-${++this.#serial}`,
      // Each turn starts its own. One that kept its id would still be working for the turn that started it.
      agent_id: subagent && `${subagent}-${this.prompts.get(agent.turn as string)?.id}`,
    };
    await agent.session.hook('PreToolUse', fields);
    this.#write(agent.party, agent.turn as string, path);
    await meanwhile?.(path);
    await agent.session.hook('PostToolUse', fields);
  }

  async shell(agent: Agent, what: 'generate' | 'delete'): Promise<void> {
    if (!agent.turn) await this.prompt(agent);
    const turn = agent.turn as string;
    await agent.session.shell(what, () => {
      const folder = `${agent.party}/made-${++this.#serial}`;
      for (let index = 0; what === 'generate' && index < MANY_FILES; index++)
        this.#write(agent.party, turn, `${folder}/${String(index).padStart(3, '0')}.txt`);
      const isOld = (path: string) => path.startsWith(`${agent.party}/`) && !this.changed.get(turn)?.has(path);
      const doomed = what === 'delete' && Object.keys(this.sandbox.files()).find(isOld);
      if (!doomed) return;
      this.sandbox.remove(doomed);
      this.changed.get(turn)?.add(doomed);
    });
  }

  editByHand(which: number, taken?: string): void {
    const path = this.#pathFor(USER, which);
    if (path !== taken) this.#write(USER, USER, path);
  }

  /** The prompts whose checkpoints clean-up has left. */
  survivingPrompts(): string[] {
    const surviving = new Set(this.sandbox.checkpoints('prompt').map(({ id }) => id));
    return [...this.prompts].filter(([, { id }]) => surviving.has(id)).map(([prompt]) => prompt);
  }

  async run(request: OperationRequest): Promise<void> {
    const { project } = this;
    const plan = project.plan(request);
    const { conversation, conflicts } = await project.execute(plan);
    expect(conflicts).toEqual([]);
    this.hasTakenUsers ||= plan.goal?.kind === 'return' && plan.goal.scope === 'everything';
    const moved = this.agents.find((agent) => agent.conversation === plan.conversation?.conversation);
    if (moved && conversation) moved.session = await this.sandbox.session('process', conversation.session);
    for (const agent of this.agents) if (agent === moved || plan.branch) agent.turn = null;
  }

  /** The files as they should be once one agent's work alone has gone back to how it was before a prompt. */
  withOnlyAgentRewound(prompt: string): Files {
    const { party, files: then } = this.prompts.get(prompt) as { party: Party; files: Files };
    const isOwn = ([path]: [string, string]) => path.startsWith(`${party}/`);
    const now = Object.entries(this.sandbox.files());
    const expected = Object.fromEntries([...now.filter((file) => !isOwn(file)), ...Object.entries(then).filter(isOwn)]);
    for (const path of SHARED)
      expected[path] = (expected[path] as string).replace(
        lineOf(party),
        lineOf(party).exec(then[path] as string)?.[0] as string,
      );
    return expected;
  }

  async rewind(which: number, scope: 'agent' | 'everything', halves: 'code' | 'both'): Promise<void> {
    const prompts = this.survivingPrompts();
    const prompt = prompts[which % prompts.length];
    if (!prompt) return;
    const { id, files } = this.prompts.get(prompt) as { id: string; files: Files };
    const before = this.sandbox.files();
    const expected = scope === 'agent' ? this.withOnlyAgentRewound(prompt) : files;
    await this.run({ kind: 'restore', target: id as never, scope, halves });
    expect(this.sandbox.files()).toEqual(expected);
    for (const path of scope === 'agent' ? SHARED : []) {
      const fresh = tokensIn(expected[path] as string).filter(
        (token) => !tokensIn(before[path] as string).includes(token),
      );
      for (const token of fresh) this.mergedBack.add(token);
    }
  }

  /** The agent's share goes back. The other agent's stays, and so does all that the user has written since. */
  async rewindByDefault(which: number, halves: 'code' | 'both'): Promise<boolean> {
    const prompts = this.survivingPrompts();
    const prompt = prompts[which % prompts.length];
    if (!prompt) return false;
    const { id, files: then } = this.prompts.get(prompt) as { id: string; files: Files };
    const request = { kind: 'restore', target: id as never, halves } as const;
    const before = this.sandbox.files();
    const usersIn = (files: Files) =>
      tokensIn(Object.values(files).join()).filter((one) => this.authors.get(one) === USER);
    // The user's edits from before the prompt come back if an operation has taken them, and may meet later ones.
    const hasLost = this.hasTakenUsers && usersIn(then).some((token) => !usersIn(before).includes(token));
    if (this.project.plan(request).obstacle) {
      expect(hasLost).toBe(true);
      return false;
    }
    const expected = this.withOnlyAgentRewound(prompt);
    await this.run(request);
    const after = this.sandbox.files();
    const withoutUser = (files: Files) =>
      Object.entries(files).flatMap(([path, text]) =>
        path.startsWith(USER) ? [] : `${path} ${text.replace(lineOf(USER), '')}`,
      );
    if (hasLost) expect(withoutUser(after).sort()).toEqual(withoutUser(expected).sort());
    else expect(after).toEqual(expected);
    const asked = Number(/\d+/.exec(prompt));
    const writtenSince = usersIn(before).filter((token) => Number(/\d+/.exec(token)) > asked);
    expect(usersIn(after)).toEqual(expect.arrayContaining(writtenSince));
    for (const token of tokensIn(Object.values(after).join()))
      if (!tokensIn(Object.values(before).join()).includes(token)) this.mergedBack.add(token);
    return true;
  }

  async cleanUp(): Promise<void> {
    for (const agent of this.agents) await this.stop(agent);
    this.sandbox.skew += 2 * DAY;
    await this.project.collectGarbage();
  }

  #pathFor(party: Party, which: number): string {
    return SHARED[which] ?? `${party}/file-${++this.#serial}.txt`;
  }

  #write(party: Party, author: string, path: string): void {
    const token = `token-${++this.#serial}`;
    const old = SHARED.includes(path) ? this.sandbox.read(path) : null;
    const [replaced = ''] = tokensIn(lineOf(party).exec(old ?? '')?.[0] ?? '');
    if (author !== USER && this.authors.get(replaced) === author) this.interim.add(replaced);
    this.sandbox.write(path, old ? old.replace(lineOf(party), `${party}: ${token}`) : `${token}\n`);
    this.authors.set(token, author);
    this.changed.get(author)?.add(path);
  }
}
