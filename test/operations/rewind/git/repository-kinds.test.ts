// The main git stories, over each kind of repository, with the system's git and with a recent one.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { describeIf } from '../../../support/needs.ts';
import { KINDS, numberedLines, RECENT_GIT, Repository } from '../../../support/repository.ts';

function stories(kind: keyof typeof KINDS, git?: string): void {
  test('commits, a checkout, a stash and a tag go back, and undo returns them', async () => {
    const repo = new Repository(kind, git);
    const before = repo.picture();
    const commit = (name: string) => `echo ${name} >src/${name}; git add -A; git commit -qm ${name}`;
    const commands = [
      commit('one'),
      'git switch -qc feature',
      commit('two'),
      'git tag v1',
      'echo x >>a.txt',
      'git stash -q',
    ];
    await repo.runs(await repo.agentAt(), 'Work', commands);
    const after = repo.picture();
    expect(repo.json('log')[0].commits.map(({ subject }: { subject: string }) => subject)).toEqual(['one', 'two']);
    expect(repo.ok('back', '--yes')).toContain('take back 2 commits');
    expect(repo.picture()).toEqual(before);
    repo.ok('undo', '--yes');
    expect(repo.picture()).toEqual(after);
    repo.sh('git fsck --strict');
  });

  test('a checkout that changes files far away goes back cleanly', async () => {
    const repo = new Repository(kind, git);
    repo.sh(`git worktree add -q ../side -b side; cd ../side; git sparse-checkout disable
      echo 2 >>far/c.txt; echo 2 >far/new; echo 2 >>src/b.txt; git add -A; git commit -qm side; git switch -q --detach`);
    const before = repo.picture();
    await repo.runs(await repo.agentAt(), 'Look', ['git switch -q side']);
    const after = repo.picture();
    repo.ok('back', '--yes');
    expect(repo.picture()).toEqual(before);
    repo.ok('undo', '--yes');
    expect(repo.picture()).toEqual(after);
  });

  test('a branch that another worktree is on stays, even with --git', async () => {
    const repo = new Repository(kind, git);
    await repo.runs(await repo.agentAt(), 'Start', ['git branch feature', 'echo x >>a.txt']);
    repo.sh('git worktree add -q ../other feature');
    expect(repo.ok('back', '--git', '--yes')).toContain('another worktree is on that branch');
    expect(repo.sh('git -C ../other log --format=%s')).toBe('first');
  });

  test('a cherry-pick in progress holds a rewind up', async () => {
    const repo = new Repository(kind, git);
    repo.sh('git switch -qc side; echo side >a.txt; git commit -qam side; git switch -q main');
    await repo.runs(await repo.agentAt(), 'Work', ['echo main >a.txt; git commit -qam main']);
    repo.sh('git cherry-pick side || true');
    expect(repo.refusal('back', '--yes', '--everything')).toContain('cherry-pick');
  });

  test('lines keep their prompt through a squash, and are staged alone', async () => {
    const repo = new Repository(kind, git);
    const session = await repo.agentAt();
    await repo.runs(session, 'Five', ['git switch -qc feature', "sed -i 's/line 5/five/' a.txt; git commit -qam five"]);
    repo.sh(
      "git switch -q main; sed -i 's/line 15/mine/' a.txt; git commit -qam mine; git merge -q --squash feature; git commit -qm squashed",
    );
    await repo.runs(session, 'Ten', ["sed -i 's/line 10/ten/' a.txt"]);
    repo.sh('echo mine >>a.txt');
    expect([4, 9].map((line) => repo.authorsOf('a.txt')[line])).toEqual(['Five', 'Ten']);
    repo.ok('stage');
    expect(repo.git('show', ':a.txt')).toBe(numberedLines({ 5: 'five\n', 10: 'ten\n', 15: 'mine\n' }));
    expect(repo.sh('git status --short')).toBe('MM a.txt');
  });
}

const kinds = Object.keys(KINDS) as (keyof typeof KINDS)[];

describe.each(kinds.filter((kind) => kind !== 'reftable'))("%s, with the system's git", (kind) => stories(kind));

describeIf(fs.existsSync(RECENT_GIT), 'the git that .ci/run fetches', 'with a recent git', () => {
  describe.each(kinds)('%s', (kind) => stories(kind, RECENT_GIT));
});
