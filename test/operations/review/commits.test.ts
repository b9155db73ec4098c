// Reviewing what an agent has committed, and a branch against its base.
import { expect, test } from 'vitest';
import { Project } from '../../../src/operations/index.ts';
import { numberedLines, Repository } from '../../support/repository.ts';
import { openScreen } from '../../support/screen.tsx';

const change = (line: number) => `sed -i 's/line ${line}$/new ${line}/' a.txt`;

async function unreviewed(repo: Repository, base?: string): Promise<string[]> {
  const { files } = await (await Project.open(repo.host).reviews()).read(base);
  return files.map(({ path, hunks }) => `${path} ${hunks.length}`);
}

async function onBranch() {
  const repo = new Repository();
  const session = await repo.agentAt();
  await repo.runs(session, 'Work', [
    'git switch -qc feature',
    `${change(3)}; git commit -qam three`,
    'echo n >new; git rm -q far/c.txt; git add -A; git commit -qm files',
    change(12),
  ]);
  return { repo, session };
}

test("only a verdict or a commit of your own makes the agent's commits reviewed", async () => {
  const { repo, session } = await onBranch();
  expect(await unreviewed(repo)).toEqual(['a.txt 2', 'far/c.txt 1', 'new 1']);
  repo.sh('git commit -qam mine');
  expect(await unreviewed(repo)).toEqual(['far/c.txt 1', 'new 1']);
  repo.sh('git switch -q main; echo m >m; git add m; git commit -qm moved; git switch -q feature; git rebase -q main');
  expect(await unreviewed(repo)).toEqual(['far/c.txt 1', 'new 1']);

  const screen = await openScreen(repo);
  expect(await screen.press('vaa\r\r')).toContain('Everything has been reviewed');
  await repo.runs(session, 'More', ['echo more >>new; git commit -qam more']);
  expect(await unreviewed(repo)).toEqual(['new 1']);
});

test('your merge accepts a branch', async () => {
  const { repo } = await onBranch();
  repo.sh('git checkout -q .; git switch -q main; git merge -q --no-ff --no-edit feature');
  expect(await unreviewed(repo)).toEqual([]);
});

test('a committed hunk that is rejected is taken out of the file, and does not come up again', async () => {
  const { repo } = await onBranch();
  const screen = await openScreen(repo);
  expect(await screen.press('v')).toContain(`since ${repo.sh('git rev-parse --short=7 main')}`);
  await screen.press('x\r');
  await screen.press('\r');
  expect(repo.read('a.txt')).toBe(numberedLines({ 12: 'new 12\n' }));
  expect(await unreviewed(repo)).toEqual(['a.txt 1', 'far/c.txt 1', 'new 1']);
});

test('against a base it shows all that differs from the fork, with the kept hunks marked', async () => {
  const { repo } = await onBranch();
  repo.sh('git worktree add -q ../main main; cd ../main; echo m >m; git add m; git commit -qm later');
  const screen = await openScreen(repo);
  await screen.press('va\r\r');
  expect(await screen.press('v')).toContain('3 hunks');
  expect(await screen.press('B')).toMatch(/Unreviewed work[\s\S]*main[\s\S]*The last commit[\s\S]*Before "Work"/);
  expect(await screen.press('main\r')).toMatch(/4 hunks in 3 files since main.*1 kept/);
  await screen.press('a\r\r');
  expect(await unreviewed(repo)).toEqual(['far/c.txt 1', 'new 1']);
  expect(await unreviewed(repo, 'git:HEAD')).toEqual(['a.txt 1']);
  expect(await unreviewed(repo, repo.idOf('Work'))).toHaveLength(3);
  await expect(unreviewed(repo, 'nothing')).rejects.toThrow('nothing');
});

test('what a rewind has taken from your commit stands under your name', async () => {
  const repo = new Repository();
  await repo.runs(await repo.agentAt(), 'Add', ['echo n >new']);
  repo.commit();
  repo.ok('back', '--yes');
  const text = await (await openScreen(repo)).press('v');
  expect(text).toContain('new');
  expect(text).not.toContain('(unrecorded)');
});

test('s stages the kept hunks, and nothing else', async () => {
  const repo = new Repository();
  await repo.runs(await repo.agentAt(), 'Work', [change(3), change(12), 'echo n >new']);
  const screen = await openScreen(repo);
  expect(await screen.press('vas\r')).toContain('Staged changes in 1 file');
  expect([repo.git('show', ':a.txt'), repo.sh('git status --short')]).toEqual([
    numberedLines({ 3: 'new 3\n' }),
    'MM a.txt\n?? new',
  ]);
});
