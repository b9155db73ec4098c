// A committed project of each kind, with an agent that really runs its commands.
import fs from 'node:fs';
import { join } from 'node:path';
import { ScriptedSession } from '../../src/apps/demo/scripted-session.ts';
import { ROOT } from './sandbox.ts';
import { sh } from './shell.ts';
import { Stage } from './stage.ts';

export const RECENT_GIT = join(ROOT, '.recent-git/bin/git');

export const numberedLines = (changes: Record<number, string> = {}) =>
  Array.from({ length: 20 }, (_, index) => changes[index + 1] ?? `line ${index + 1}\n`).join('');

const FIRST_COMMIT = 'git add -A; git commit -qm first';
const SPARSE = `git init -q -b main; ${FIRST_COMMIT}; git sparse-checkout set`;

/** Each makes a repository on `main` of the files that are there. */
export const KINDS = {
  plain: `git init -q -b main; ${FIRST_COMMIT}`,
  reftable: `git init -q -b main --ref-format=reftable; ${FIRST_COMMIT}`,
  'bare with worktrees': `git init -q -b main; ${FIRST_COMMIT}; git clone -q --bare . ../bare.git; git -C ../bare.git remote remove origin
    rm -rf .git ./*; git -C ../bare.git worktree add -q "$PWD" main`,
  sparse: `${SPARSE} src`,
  'sparse index': `${SPARSE} --sparse-index src`,
  'with a nested clone': `git init -q -b main; ${FIRST_COMMIT}; git clone -q . vendor/lib; echo vendor >>.git/info/exclude`,
};

export class Repository extends Stage {
  constructor(kind: keyof typeof KINDS = 'plain', git?: string) {
    super({ git: false });
    if (git) this.link('git', git);
    this.writeAll({ 'a.txt': numberedLines(), 'src/b.txt': 'b\n', 'far/c.txt': 'c\n' });
    this.sh(KINDS[kind]);
  }

  sh(command: string, cwd?: string): string {
    return sh(this, command, cwd).trim();
  }

  agentAt(folder = this.project): Promise<ScriptedSession> {
    return new ScriptedSession(this.home, folder, (payload) => this.send(payload)).start();
  }

  /** One turn, with a step for each command. */
  runs(session: ScriptedSession, prompt: string, commands: string[], cwd?: string): Promise<void> {
    return session.turn(prompt, async () => {
      for (const command of commands) await session.shell(command, () => this.sh(command, cwd));
    });
  }

  /** All that git and the files say. */
  picture(folder = this.project): unknown {
    const questions = 'git for-each-ref; git stash list; git status --porcelain=2 --branch; git ls-files -t --stage';
    return { git: this.sh(questions, folder), files: this.files(folder) };
  }

  /** For each line: the prompt that wrote it, or else who did. */
  authorsOf(path: string, folder = this.project): string[] {
    const lines = this.json('blame', '-C', folder, join(folder, path));
    return lines.map(({ prompt, by }: Record<string, string>) => prompt ?? by);
  }

  addRemote(): void {
    this.sh(
      'git init -q --bare -b main ../remote.git; git remote add origin ../remote.git; git push -q -u origin main',
    );
  }

  /** Somebody else pushes a commit. */
  upstream(command: string): void {
    fs.rmSync(join(this.home, 'theirs'), { recursive: true, force: true });
    this.sh(
      `git clone -q ../remote.git ../theirs; cd ../theirs; ${command}; git add -A; git commit -qm theirs; git push -q`,
    );
  }
}
