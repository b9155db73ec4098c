import fs from 'node:fs';
import { expect, test } from 'vitest';
import { packsIn } from '../../../../src/adapters/git/scratch-repository.ts';
import { keptFolder } from '../../../../src/operations/capture/kept-commits.ts';
import { execute } from '../../../../src/operations/rewind/execute.ts';
import { planOperation } from '../../../../src/operations/rewind/planner.ts';
import { onBothPaths } from '../../../support/both-paths.ts';
import { gitState, richProject, setTraps } from '../../../support/rich-project.ts';
import { type Sandbox, until } from '../../../support/sandbox.ts';
import { openScreen } from '../../../support/screen.tsx';
import { agentRuns, projectWith, sh } from '../../../support/shell.ts';

const tip = (sandbox: Sandbox, ref = 'HEAD') => sandbox.git('rev-parse', ref).trim();
const firstTurn = (sandbox: Sandbox) => sandbox.checkpoints('prompt')[0]?.id as string;

async function afterAgent(command: string, sandbox = richProject()) {
  const before = gitState(sandbox);
  const session = await sandbox.session();
  await agentRuns(sandbox, session, command);
  return { sandbox, session, before };
}

test('with --no-git nothing in .git is written, and git can go back afterwards', async () => {
  const { sandbox, before } = await afterAgent('git commit -qam mine; git branch -qD feature/x');
  const repository = sandbox.state(sandbox.path('.git'));
  expect(sandbox.ok('back', '--no-git', '--yes')).toContain('by 1 commit, and stays there');
  expect(sandbox.state(sandbox.path('.git'))).toEqual(repository);
  sandbox.ok('restore', firstTurn(sandbox), '--code', '--git', '--yes');
  expect(gitState(sandbox)).toBe(before);
  expect(sandbox.git('reflog', '-1', 'main')).toContain('rewind-tui: Rewound code to before "Tidy up"');
});

test("the user's own commits and branches stay, as do a script's, unless everything is asked for", async () => {
  const { sandbox, session, before } = await afterAgent('git commit -qam agent; git tag agent');
  sh(sandbox, 'git commit -q --allow-empty -m user; git branch mine');
  await session.turn('Release', () => session.shell('./release', () => sh(sandbox, 'git tag v2')));
  const main = tip(sandbox);
  const said = sandbox.ok('restore', firstTurn(sandbox), '--code', '--git', '--yes');
  expect(said).toContain(
    'left as it is (not changed by the rewound steps alone): the branch main, the branch mine, the tag v2.',
  );
  expect([tip(sandbox), sandbox.git('tag')]).toEqual([main, 'light\nv1\nv2\n']);
  sandbox.ok('restore', firstTurn(sandbox), '--code', '--git', '--everything', '--yes');
  expect(gitState(sandbox)).toBe(before);
});

test('a branch goes back over pushed commits only with --force, and the remote is never touched', async () => {
  const sandbox = richProject();
  const old = tip(sandbox);
  await afterAgent('git commit -qam agent; git push -q', sandbox);
  const pushed = tip(sandbox);
  expect(sandbox.ok('back', '--git', '--yes')).toContain('(it would go back over pushed commits): the branch main.');
  expect(tip(sandbox)).toBe(pushed);
  sandbox.ok('restore', firstTurn(sandbox), '--code', '--git', '--force', '--yes');
  expect([tip(sandbox), sandbox.git('ls-remote', 'origin', 'main').slice(0, 40)]).toEqual([old, pushed]);
});

test('a branch that another worktree is on stays', async () => {
  const { sandbox } = await afterAgent('git branch agent');
  sh(sandbox, 'git worktree add -q ../side agent');
  expect(sandbox.ok('back', '--git', '--yes')).toContain('(another worktree is on that branch): the branch agent.');
  expect(sandbox.git('branch', '--list', 'agent')).toContain('agent');
});

test('a ref that moves after the plan was shown brings the plan back, with nothing written', async () => {
  const { sandbox } = await afterAgent('git commit -qam agent');
  const project = sandbox.open();
  const plan = planOperation(project, { kind: 'restore', target: firstTurn(sandbox) }, { git: 'steps' });
  sh(sandbox, 'git commit -q --allow-empty -m user');
  const state = gitState(sandbox);
  await expect(execute(project, plan)).rejects.toMatchObject({ code: 'plan-changed' });
  expect(gitState(sandbox)).toBe(state);
});

test('a ref that git has locked is named, and the rest goes back', async () => {
  const { sandbox } = await afterAgent('git branch -qD feature/x; git tag -d light');
  sandbox.write('.git/refs/tags/light.lock', '');
  const { status, stdout } = sandbox.run('back', '--git', '--yes');
  expect([status, sandbox.git('branch', '--list', 'feature/x')]).toEqual([1, '  feature/x\n']);
  expect(stdout).toContain('git: the tag light could not go back');
});

test("a revert takes back that turn's moves alone", async () => {
  const { sandbox, session } = await afterAgent('git branch -qD feature/x; git commit -qam one');
  await agentRuns(sandbox, session, 'git tag later; git commit -q --allow-empty -m two');
  const main = tip(sandbox);
  sandbox.ok('revert', firstTurn(sandbox), '--git', '--yes');
  expect([tip(sandbox), sandbox.git('tag'), tip(sandbox, 'feature/x')]).toEqual([
    main,
    'later\nlight\nv1\n',
    tip(sandbox, 'light'),
  ]);
});

test("none of the repository's hooks or programs is run, or comes back", async () => {
  const { sandbox, session } = await afterAgent('git commit -qam agent');
  const sprung = setTraps(sandbox);
  sandbox.ok('back', '--code', '--git', '--yes');
  await agentRuns(sandbox, session, 'rm -rf .git');
  expect(sandbox.ok('back', '--git', '--yes')).toContain('set up the remote origin, and fetch its commits again');
  expect([sandbox.read(sprung), fs.existsSync(sandbox.path('.git/hooks'))]).toEqual([null, false]);
  expect(sandbox.read('.git/config')).not.toMatch(/fsmonitor|sshCommand|alias|uploadpack|ext::/i);
});

test("a rebuild keeps the user's later commits, and its undo leaves the repository", async () => {
  const { sandbox, session } = await afterAgent('git tag agent');
  sh(sandbox, 'git commit -qam user');
  const main = tip(sandbox);
  await agentRuns(sandbox, session, 'rm -rf .git');
  sandbox.ok('back', '2', '--git', '--yes');
  expect([tip(sandbox), sandbox.git('tag')]).toEqual([main, 'light\nv1\n']);
  expect(sandbox.ok('undo', '--yes')).toContain('There was no repository then. This one stays');
  expect(tip(sandbox)).toBe(main);
});

test('when the remote cannot be reached, nothing is changed until it can', async () => {
  const { sandbox, before } = await afterAgent('rm -rf .git a.txt');
  sh(sandbox, 'mv ../origin.git ../away.git');
  expect(sandbox.refusal('back', '--git', '--yes')).toContain('Some commits have to be fetched again, and that failed');
  expect([sandbox.read('a.txt'), fs.existsSync(sandbox.path('.git'))]).toEqual([null, false]);
  sh(sandbox, 'mv ../away.git ../origin.git');
  sandbox.ok('back', '--git', '--yes');
  expect(gitState(sandbox)).toBe(before);
});

test('over the limit, status says so, and a rebuild names exactly what it could not bring back', async () => {
  const sandbox = richProject();
  sh(sandbox, 'git branch as-pushed origin/main');
  sandbox.configure({ git: { megabytes: 0.0001 } });
  await afterAgent('rm -rf .git', sandbox);
  expect(sandbox.ok('status')).toContain('over git.megabytes');
  const { status, stdout } = sandbox.run('back', '--git', '--yes', '--json');
  const failed = JSON.parse(stdout).git.failed.map(({ name }: { name: string }) => name.replace(/ \w+$/, ''));
  expect([status, failed.sort()]).toEqual([
    1,
    ['index', 'refs/heads/feature/x', 'refs/heads/main', 'refs/tags/light', 'refs/tags/v1', 'stash', 'stash'],
  ]);
  expect(tip(sandbox, 'as-pushed')).toBe(tip(sandbox, 'origin/main'));
  sandbox.git('fsck');
});

onBothPaths(
  'commits are copied in the background, so a script that deletes .git loses none',
  async ({ sandbox, begin }) => {
    projectWith({}, sandbox);
    const session = await begin();
    await agentRuns(sandbox, session, 'echo b > b; git add b; git commit -qm second');
    const before = gitState(sandbox);
    await until(() => sandbox.read(`${keptFolder(sandbox.store)}/kept.json`)?.includes(tip(sandbox)), 'the copy');
    await session.turn('Go on', () => session.shell('./reset-all', () => sh(sandbox, 'rm -rf .git')));
    sandbox.ok('back', '--git', '--yes');
    expect(gitState(sandbox)).toBe(before);
  },
);

test('what a remote has is not copied until that branch has gone, and clean-up keeps what is needed', async () => {
  const sandbox = richProject();
  const kept = () => packsIn(keptFolder(sandbox.store)).filter((file) => file.endsWith('.idx'));
  const listed = () =>
    kept()
      .map((index) => sh(sandbox, `git show-index < ${index}`))
      .join();
  sandbox.save();
  expect([listed().includes(tip(sandbox)), listed().includes(tip(sandbox, 'origin/main'))]).toEqual([true, false]);
  sh(sandbox, 'git remote remove origin; rm -rf ../origin.git');
  sandbox.save();
  sh(sandbox, 'git commit -qam more');
  const [target, before] = [sandbox.save(), gitState(sandbox)];
  sandbox.ok('gc');
  expect(kept()).toHaveLength(1);
  sandbox.remove('.git');
  sandbox.ok('restore', target, '--git', '--yes');
  expect(gitState(sandbox)).toBe(before);
});

test('a shallow clone and a SHA-256 repository are rebuilt', async () => {
  for (const make of [
    'git clone -q --depth 1 "file://$HOME/origin.git" .',
    'git init -q --object-format=sha256; git commit -q --allow-empty -m first',
  ]) {
    const sandbox = richProject();
    sh(sandbox, `find . -mindepth 1 -delete; ${make}; echo mine > mine; git add mine; git commit -qm mine`);
    const { before } = await afterAgent('rm -rf .git', sandbox);
    sandbox.ok('back', '--git', '--yes');
    expect(gitState(sandbox)).toBe(before);
  }
});

test("in the browser's plan, it is a line of the menu", async () => {
  const { sandbox, before } = await afterAgent('git reset -q --hard HEAD~1');
  const screen = await openScreen(sandbox);
  expect(await screen.press('r')).toContain('git: move the branch main');
  expect(await screen.press('jjjjj')).toMatch(/› Code and conversation, leaving git as it is/);
  expect(screen.text).not.toContain('git: move');
  expect(await screen.press('kkkkk')).toContain('git: move the branch main');
  expect(await screen.press('\r')).toContain('took git back');
  expect(gitState(sandbox)).toBe(before);
});

test('a staged file that git has pruned before it was copied comes back from the checkpoints', async () => {
  const sandbox = projectWith({ 'new.txt': 'new\n' });
  sandbox.configure({ git: { megabytes: 0 } });
  sandbox.git('add', 'new.txt');
  const { before } = await afterAgent('git reset -q --hard; git gc -q --prune=now', sandbox);
  sandbox.ok('back', '--code', '--git', '--yes');
  expect([gitState(sandbox), sandbox.git('show', ':new.txt')]).toEqual([before, 'new\n']);
});
