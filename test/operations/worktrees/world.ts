// Conversations that wander over worktrees and a second repository, with an account of their own of what should be where.
// The account uses nothing of the product. Every write makes a new file, so whose a file is follows from its name.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { ScriptedSession } from '../../../src/apps/demo/scripted-session.ts';
import { type JsonObject, Project } from '../../../src/operations/index.ts';
import { Sandbox } from '../../support/sandbox.ts';

const USER = 'you';

export interface Folder {
  path: string;
  readonly isWorktree: boolean;
  /** Who wrote each file: a prompt, or the user. */
  files: Map<string, string>;
  /** The prompt whose turn removed it. */
  removedBy?: string;
}

interface Turn {
  readonly prompt: string;
  readonly folder: Folder;
}

export interface Agent {
  session: ScriptedSession;
  readonly name: string;
  folder: Folder;
  /** Those that it has now, oldest first. */
  turns: Turn[];
  readonly visited: Set<Folder>;
}

export type Step = readonly [kind: 'here' | 'move' | 'subagent' | 'reach' | 'remove', folder: number];

export class Wanderings {
  readonly sandbox = new Sandbox();
  readonly folders: Folder[] = [];
  readonly agents: Agent[] = [];
  readonly #rewound = new Set<string>();
  #serial = 0;
  /** What the next hook carries. */
  #from: JsonObject = {};

  async start(): Promise<void> {
    const { sandbox } = this;
    sandbox.write('base', 'base');
    sandbox.commit();
    const library = join(sandbox.home, 'library');
    sandbox.git('clone', '--quiet', '--template=', '.', library);
    for (const path of [sandbox.project, library]) this.folders.push({ path, isWorktree: false, files: new Map() });
    this.addWorktree();
    const folder = this.folders[0] as Folder;
    for (let index = 0; index < 2; index++) {
      const session = await this.#open(folder);
      this.agents.push({ session, name: session.id, folder, turns: [], visited: new Set([folder]) });
    }
  }

  present(which: number): Folder {
    const present = this.folders.filter(({ removedBy }) => !removedBy);
    return present[which % present.length] as Folder;
  }

  addWorktree(): void {
    const path = join(this.sandbox.home, `tree-${++this.#serial}`);
    this.sandbox.git('worktree', 'add', '--quiet', path);
    this.folders.push({ path, isWorktree: true, files: new Map() });
  }

  rename(which: number): void {
    const folder = this.present(which);
    if (folder.path === this.sandbox.project) return;
    const path = join(this.sandbox.home, `renamed-${++this.#serial}`);
    if (folder.isWorktree) this.sandbox.git('worktree', 'move', folder.path, path);
    else fs.renameSync(folder.path, path);
    folder.path = path;
  }

  writeByHand(which: number): void {
    this.#write(this.present(which), USER, `hand-${++this.#serial}`);
  }

  async turn(agent: Agent, steps: readonly Step[], isInterrupted: boolean): Promise<void> {
    const prompt = `Prompt ${++this.#serial}.`;
    this.#from = { cwd: agent.folder.path };
    await agent.session.prompt(prompt);
    agent.turns.push({ prompt, folder: agent.folder });
    for (const [kind, which] of steps) await this.#step(agent, prompt, kind, this.present(which));
    this.#from = { cwd: agent.folder.path };
    if (!isInterrupted) await agent.session.reply('Done.');
  }

  /** It is asked for in any of the places that the conversation has been in. */
  async back(agent: Agent, turns: number, which: number, undoes: boolean): Promise<void> {
    const dropped = agent.turns.slice(-turns);
    const [first] = dropped;
    const places = [...agent.visited].filter(({ removedBy }) => !removedBy);
    const project = this.projectAt(places[which % places.length] as Folder);
    if (!first) return;
    const { target, project: where } = project.nthLastPrompt(project.conversation(agent.name), dropped.length);
    expect(target.description).toBe(first.prompt);
    const outcome = await project.execute(project.plan({ kind: 'restore', target: target.id, project: where }));
    if (undoes) {
      const conversation = project.conversation(agent.name);
      const undone = await project.execute(project.plan({ kind: 'undo', conversation }));
      agent.session = await this.#open(agent.folder, undone.conversation?.session);
      return;
    }
    const prompts = dropped.map(({ prompt }) => prompt);
    for (const prompt of prompts) this.#rewound.add(prompt);
    for (const folder of this.folders) {
      folder.files = new Map([...folder.files].filter(([, author]) => !prompts.includes(author)));
      if (prompts.includes(folder.removedBy as string)) folder.removedBy = undefined;
    }
    agent.turns = agent.turns.slice(0, -dropped.length);
    agent.folder = first.folder;
    agent.session = await this.#open(agent.folder, outcome.conversation?.session);
  }

  projectAt({ path }: Folder): Project {
    return Project.open({ ...this.sandbox.host, cwd: path });
  }

  checkFiles(): void {
    const listed = this.sandbox.git('worktree', 'list');
    for (const { path, files, removedBy, isWorktree } of this.folders) {
      const found = fs.existsSync(path) ? Object.keys(this.sandbox.files(path)).sort() : null;
      expect(found, path).toEqual(removedBy ? null : ['base', ...files.keys()].sort());
      if (isWorktree) expect(listed.includes(`${path} `), `git's list: ${path}`).toBe(!removedBy);
    }
  }

  /** In every place: what is marked as rewound, how many turns each conversation has, and who wrote each file. */
  async checkReadings(): Promise<void> {
    for (const agent of this.agents) {
      for (const folder of [...agent.visited].filter(({ removedBy }) => !removedBy)) {
        const project = this.projectAt(folder);
        for (const { checkpoint, rewound } of project.log({}).filter((row) => row.checkpoint.trigger === 'prompt'))
          expect(rewound, `${checkpoint.description} in ${folder.path}`).toBe(
            this.#rewound.has(checkpoint.description),
          );
        const own = project.conversations().find(({ id }) => id === agent.name);
        expect(own?.turns.map(({ prompt }) => prompt)).toEqual(agent.turns.map(({ prompt }) => prompt));
        expect(own?.current.session).toBe(agent.session.id);
        for (const [path, author] of [...folder.files].filter(([, by]) => by !== USER))
          expect((await project.inspector()).blame({ path }).lines[0]?.prompt, path).toBe(author);
      }
    }
  }

  #open(folder: Folder, id?: string): Promise<ScriptedSession> {
    const { sandbox } = this;
    this.#from = { cwd: folder.path };
    return new ScriptedSession(
      sandbox.home,
      sandbox.project,
      (payload) => sandbox.fire({ ...payload, ...this.#from }),
      id,
    ).start();
  }

  #write(folder: Folder, author: string, name: string): void {
    this.sandbox.write(join(folder.path, name), `${name}\n`);
    folder.files.set(name, author);
  }

  async #step(agent: Agent, prompt: string, kind: Step[0], chosen: Folder): Promise<void> {
    const { sandbox } = this;
    const name = `file-${++this.#serial}`;
    const folder = kind === 'here' ? agent.folder : chosen;
    if (kind === 'move') agent.folder = folder;
    this.#from = kind === 'subagent' ? { cwd: folder.path, agent_id: name } : { cwd: agent.folder.path };
    if (kind === 'remove') {
      const isOthers = this.agents.some((other) => other !== agent && other.visited.has(folder));
      if (!folder.isWorktree || isOthers || folder === agent.folder || agent.folder === this.folders[1]) return;
      const remove = () => sandbox.git('worktree', 'remove', '--force', folder.path);
      await agent.session.shell(
        `git worktree remove --force ${folder.path.slice(0, -1)}[${folder.path.at(-1)}]`,
        remove,
      );
      folder.removedBy = prompt;
    } else if (kind === 'reach') {
      await agent.session.call('Write', { file_path: join(folder.path, name), content: '' }, () =>
        this.#write(folder, prompt, name),
      );
    } else await agent.session.shell('write', () => this.#write(folder, prompt, name));
    agent.visited.add(folder);
  }
}
