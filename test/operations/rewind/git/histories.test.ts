// Random mixes of agents' and the user's commits, switches, stashes, rebases, squashes and cherry-picks, in three
// worktrees. Each line says who wrote it, and each commit who made it, so the oracle is the text itself.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ScriptedSession } from '../../../../src/apps/demo/scripted-session.ts';
import { Project } from '../../../../src/operations/index.ts';
import { effort, PATIENCE, SEED, seededRandom } from '../../../support/effort.ts';
import { Repository } from '../../../support/repository.ts';

const FILES = ['one.txt', 'two.txt', 'three.txt'];
const ACTIONS = 30;
/** A command that ends in conflict is given up, as people do. */
const orGiveUp = (command: string, abort: string) => `${command} || ${abort} || true`;

class History {
  readonly repo = new Repository();
  readonly folders = [this.repo.project, ...['left', 'right'].map((name) => join(this.repo.home, name))];
  readonly trace: string[] = [];
  readonly #sessions = new Map<string, ScriptedSession>();
  readonly #random: () => number;
  #serial = 0;
  rewinds = 0;
  rewindsOfGit = 0;
  blamed = 0;

  constructor(random: () => number) {
    this.#random = random;
    for (const name of FILES) this.repo.write(name, Array.from({ length: 90 }, (_, at) => `old ${at}\n`).join(''));
    this.repo.sh('git add -A; git commit -qm files; git worktree add -q ../left; git worktree add -q ../right');
  }

  pick<T>(items: readonly T[]): T {
    return items[Math.floor(this.#random() * items.length)] as T;
  }

  #write(author: string): string {
    return `sed -i '/^old ${3 * Math.floor(this.#random() * 30)}$/a ${author} wrote ${++this.#serial}' ${this.pick(FILES)}`;
  }

  #gitCommand(who: 'agent' | 'user'): string {
    const branch = this.pick(this.repo.sh("git branch --format='%(refname:short)'").split('\n'));
    const commit = `git commit -qam '${who} ${++this.#serial}' || true`;
    return this.pick([
      commit,
      commit,
      `git switch -qc branch-${this.#serial}`,
      `git switch -q ${branch} || true`,
      'git stash -q',
      `git diff --quiet HEAD && { ${orGiveUp('git stash pop -q', 'git reset -q --hard')}; } || true`,
      orGiveUp(`git rebase -q ${branch}`, 'git rebase --abort'),
      orGiveUp(`git cherry-pick ${branch}`, 'git cherry-pick --abort'),
      orGiveUp(`git merge -q --no-edit ${branch}`, 'git merge --abort'),
      `git diff --quiet HEAD && { ${orGiveUp(`git merge -q --squash ${branch}`, 'git reset -q --hard')}; ${commit}; } || true`,
    ]);
  }

  byUser(folder: string): void {
    const command = this.#random() < 0.3 ? this.#write('user') : this.#gitCommand('user');
    this.trace.push(`user in ${folder}: ${command}`);
    this.repo.sh(command, folder);
  }

  async turn(folder: string): Promise<void> {
    const session = this.#sessions.get(folder) ?? (await this.repo.agentAt(folder));
    this.#sessions.set(folder, session);
    const prompt = `prompt-${++this.#serial}`;
    await session.turn(prompt, async () => {
      for (let left = this.pick([1, 2, 3, 4]); left > 0; left--) {
        const command = this.#random() < 0.45 ? this.#write(prompt) : this.#gitCommand('agent');
        this.trace.push(`${prompt} in ${folder}: ${command}`);
        await session.shell(command, () => this.repo.sh(command, folder));
      }
    });
  }

  /** By branch: the commits that the user has made by hand. */
  #usersCommits(): Map<string, string[]> {
    const branches = this.repo.sh("git branch --format='%(refname:short)'").split('\n');
    const subjectsOn = (branch: string) => this.repo.sh(`git log --format=%s --grep=^user ${branch}`).split('\n');
    return new Map(branches.map((branch) => [branch, subjectsOn(branch).filter(Boolean)]));
  }

  /** The user goes on for a while, and then takes the turn back. */
  async turnAndRewind(folder: string): Promise<void> {
    const atStart = this.#usersCommits();
    await this.turn(folder);
    const afterTurn = this.#usersCommits();
    for (let left = this.pick([0, 0, 1, 2]); left > 0; left--) this.byUser(this.pick(this.folders));
    const [commits, pictures] = [this.#usersCommits(), this.#pictures()];
    const project = this.#projectAt(folder);
    const conversation = project.conversation(this.#sessions.get(folder)?.id);
    const plan = project.plan({ kind: 'restore', target: project.nthLastPrompt(conversation, 1).target.id });
    if (plan.obstacle) return;
    this.trace.push(`back in ${folder}`);
    let outcome = await project.execute(plan);
    this.rewinds++;
    this.rewindsOfGit += Number(!!outcome.git?.done.length);
    expect(outcome.git?.failed ?? []).toEqual([]);
    this.repo.sh('git fsck --strict');
    const left = this.#usersCommits();
    expect([...left.values()].flat()).toEqual(expect.arrayContaining([...commits.values()].flat()));
    for (const [branch, subjects] of commits) {
      // What the turn itself brought to a branch is no commit of the user's on that branch.
      const isBrought = (subject: string) =>
        afterTurn.get(branch)?.includes(subject) && !atStart.get(branch)?.includes(subject);
      expect(left.get(branch) ?? [], branch).toEqual(
        expect.arrayContaining(subjects.filter((subject) => !isBrought(subject))),
      );
    }
    if (this.#random() < 0.6) {
      this.trace.push('undo');
      outcome = await project.execute(project.plan({ kind: 'undo' }));
      expect(this.#pictures()).toEqual(pictures);
    }
    const { repo } = this;
    const resumed = new ScriptedSession(
      repo.home,
      folder,
      (payload) => repo.send(payload),
      outcome.conversation?.session,
    );
    this.#sessions.set(folder, await resumed.start());
  }

  async checkBlame(): Promise<void> {
    for (const folder of this.folders.filter((each) => this.#sessions.has(each))) {
      const inspector = await this.#projectAt(folder).inspector();
      for (const path of FILES) {
        for (const { text, prompt } of inspector.blame({ path }).lines) {
          const writer = /^prompt-\d+/.exec(text)?.[0] ?? null;
          expect(prompt, `"${text}" in ${folder}/${path}`).toBe(writer);
          this.blamed += Number(writer !== null);
        }
      }
    }
  }

  #pictures(): unknown[] {
    return this.folders.map((folder) => this.repo.picture(folder));
  }

  #projectAt(folder: string): Project {
    return Project.open({ ...this.repo.host, cwd: folder });
  }
}

test("lines keep their prompt, and a rewind leaves the user's commits and can be undone exactly", {
  timeout: PATIENCE,
}, async () => {
  const totals = { rewinds: 0, rewindsOfGit: 0, blamed: 0 };
  for (let round = 0; round < effort(6, 60); round++) {
    const history = new History(seededRandom(SEED + round * 7919));
    try {
      for (let done = 1; done <= ACTIONS; done++) {
        const folder = history.pick(history.folders);
        const action = history.pick(['turn', 'turn', 'user', 'user', 'rewind']);
        if (action === 'turn') await history.turn(folder);
        else if (action === 'user') history.byUser(folder);
        else await history.turnAndRewind(folder);
        if (done % 10 === 0) await history.checkBlame();
      }
    } catch (error) {
      process.stdout.write(
        `Round ${round} from seed ${SEED}:\n${history.trace.join('\n').replaceAll(history.repo.home, '~')}\n`,
      );
      throw error;
    }
    for (const key of ['rewinds', 'rewindsOfGit', 'blamed'] as const) totals[key] += history[key];
    await history.repo.dispose();
  }
  process.stdout.write(`From seed ${SEED}: ${JSON.stringify(totals)}\n`);
  expect(Math.min(...Object.values(totals))).toBeGreaterThan(5);
});
