// What a rewind does to git by default.
import { expect, test } from 'vitest';
import { Tools } from '../../../../src/apps/mcp/tools.ts';
import { Project } from '../../../../src/operations/index.ts';
import { Repository } from '../../../support/repository.ts';
import { openScreen } from '../../../support/screen.tsx';

const commit = (name: string) => `echo ${name} >${name}; git add ${name}; git commit -qm ${name}`;
const subjects = (repo: Repository, ref = 'HEAD') => repo.sh(`git log --format=%s ${ref}`).split('\n');

async function withCommit(...more: string[]) {
  const repo = new Repository();
  repo.addRemote();
  const session = await repo.agentAt();
  await repo.runs(session, 'Work', [commit('one'), ...more]);
  return { repo, session };
}

test('--no-git leaves the commits, and says so in one line', async () => {
  const { repo } = await withCommit(commit('two'));
  const said = repo.ok('back', '--no-git', '--yes');
  expect(said.split('\n').filter((line) => line.includes('git'))).toEqual([
    expect.stringContaining('by 2 commits, and stays there.'),
  ]);
  expect([subjects(repo), repo.read('one')]).toEqual([['two', 'one', 'first'], null]);
});

test.each([
  ['a commit of your own on top', commit('mine'), 'nothing shows that these steps alone moved the branch main'],
  ['your push', 'git push -q', 'the branch main has been pushed'],
  ['your checkout', 'git switch -qc mine', 'nothing shows that these steps alone moved HEAD'],
  ['what you have staged', 'echo mine >>a.txt; git add a.txt', 'you have staged changes since'],
])('git stays as it is after %s', async (_, command, why) => {
  const { repo } = await withCommit('git tag v1');
  repo.sh(command);
  const refs = repo.sh('git for-each-ref; git symbolic-ref HEAD; git ls-files --stage');
  expect(repo.ok('back', '--yes')).toContain(why);
  expect([repo.sh('git for-each-ref; git symbolic-ref HEAD; git ls-files --stage'), repo.read('one')]).toEqual([
    refs,
    null,
  ]);
});

test("after you have left the agent's branch, the plan names that, and --git takes its commit back", async () => {
  const { repo } = await withCommit();
  repo.sh('git switch -qc mine HEAD~');
  expect(repo.ok('back', '--dry-run')).toContain('what the agent did to the branch main stays too');
  repo.ok('back', '--git', '--yes');
  expect(subjects(repo, 'main')).toEqual(['first']);
});

test('a plan counts your commits that would be left on no branch', async () => {
  const { repo } = await withCommit();
  repo.sh(`${commit('mine')}; ${commit('more')}`);
  expect(repo.ok('back', '--git', '--everything', '--dry-run')).toContain(
    'git: take back 1 commit.\ngit: leave 2 other commits, which may be yours, on no branch.',
  );
});

test.each(['a.txt', 'untracked'])("the agent's stash of your work stays while %s does not go back", async (path) => {
  const repo = new Repository();
  repo.sh(`echo precious >>${path}`);
  await repo.runs(await repo.agentAt(), 'Work', ['git stash -qu', commit('one')]);
  repo.sh(`echo later >>${path}`);
  expect(repo.ok('back', '--yes', '--except', path)).toContain('it has changes to a file that does not go back');
  expect([subjects(repo), repo.sh('git stash show -up')]).toEqual([['first'], expect.stringContaining('+precious')]);
});

test("the conflict of your stash's pop stays one when the agent's commit goes back", async () => {
  const repo = new Repository();
  repo.sh('echo stashed >a.txt; git stash -q; echo other >a.txt; git commit -qam other');
  await repo.runs(await repo.agentAt(), 'Work', [commit('one')]);
  repo.sh('git stash pop || true');
  for (const command of ['back', 'undo']) {
    repo.ok(command, '--yes');
    expect([subjects(repo)[0], repo.sh('git status --short')]).toEqual([
      command === 'back' ? 'other' : 'one',
      'UU a.txt',
    ]);
  }
});

test.each(['cd ~/site && git push -q', 'git -C ../site push -q'])(
  '`%s` is no push of this repository',
  async (push) => {
    const repo = new Repository();
    repo.sh('git clone -q --bare . ~/site.git; git clone -q ~/site.git ~/site');
    await repo.runs(await repo.agentAt(), 'Work', [commit('one'), push]);
    expect(repo.ok('back', '--yes')).not.toContain('has been pushed');
    expect(subjects(repo)).toEqual(['first']);
  },
);

test.each([[[]], [['--git']]])('back %j goes over commits that the remote had before the turn', async (flags) => {
  const repo = new Repository();
  repo.sh(commit('theirs'));
  repo.addRemote();
  repo.sh('git reset -q --hard HEAD~');
  await repo.runs(await repo.agentAt(), 'Catch up', ['git merge -q origin/main']);
  repo.ok('back', '--yes', ...flags);
  expect(subjects(repo)).toEqual(['first']);
});

test('a branch that the agent pushed stays, and you are back on yours with nothing changed', async () => {
  const repo = new Repository();
  repo.addRemote();
  await repo.runs(await repo.agentAt(), 'Work', [
    'git switch -qc feature',
    `${commit('one')}; git push -q origin feature`,
  ]);
  repo.ok('back', '--yes');
  expect([repo.sh('git status -sb'), subjects(repo, 'feature')]).toEqual(['## main...origin/main', ['one', 'first']]);
});

test("a pull goes back with its files, and is no commit of the agent's", async () => {
  const repo = new Repository();
  repo.addRemote();
  repo.upstream('echo theirs >>a.txt');
  await repo.runs(await repo.agentAt(), 'Update', ['git pull -q']);
  expect([repo.json('log')[0].commits, repo.authorsOf('a.txt').at(-1)]).toEqual([[], 'git']);
  repo.ok('back', '--yes');
  expect(repo.sh('git status -sb')).toBe('## main...origin/main [behind 1]');
});

test('your commits stay on the branch that the agent merged them into, once yours has gone', async () => {
  const repo = new Repository();
  repo.sh(`git switch -qc mine; ${commit('mine')}; git switch -q main`);
  await repo.runs(await repo.agentAt(), 'Merge', ['git merge -q mine']);
  repo.sh('git branch -qd mine');
  repo.ok('back', '--yes');
  expect(subjects(repo)).toEqual(['mine', 'first']);
});

test.each(['git status; ./build', 'git add -A && ./build'])(
  'a commit that you make during `%s` is yours',
  async (command) => {
    const repo = new Repository();
    const session = await repo.agentAt();
    await session.turn('Build', () => session.shell(command, () => repo.sh(commit('mine'))));
    expect(repo.json('log')[0].commits).toEqual([]);
    repo.ok('back', '--yes');
    expect(subjects(repo)).toEqual(['mine', 'first']);
  },
);

test("what another worktree commits and stashes during a step is not that step's, also once it has been removed", async () => {
  const repo = new Repository();
  repo.sh('git worktree add -q ../side');
  const session = await repo.agentAt();
  const own = `git switch -qc feature; ${commit('one')}`;
  const beside = `cd ../side; ${commit('theirs')}; echo x >>a.txt; git stash -q`;
  await session.turn('Work', () => session.shell(own, () => repo.sh(`${own}; ${beside}`)));
  repo.sh('git worktree remove ../side');
  expect(repo.ok('back', '--yes')).toContain('take back 1 commit');
  expect([subjects(repo), subjects(repo, 'side')]).toEqual([['first'], ['theirs', 'first']]);
  expect(repo.sh('git stash list')).toContain('WIP on side');
});

test.each([
  ['.', '../side'],
  ['../side', '.'],
])('stashes of two worktrees return in their order, when the undo in %s comes first', async (...order) => {
  const repo = new Repository();
  repo.sh('git worktree add -q ../side');
  for (const [index, place] of ['.', '../side'].entries()) {
    const park = `echo x >>a.txt; GIT_COMMITTER_DATE='@${1_800_000_000 + index} +0000' git stash push -qm ${index}`;
    const session = await repo.agentAt(repo.path(place));
    await session.turn('Park', () => session.shell(park, () => repo.sh(`cd ${place}; ${park}`)));
  }
  const before = repo.sh('git stash list');
  for (const place of ['.', '../side']) repo.ok('-C', place, 'back', '--yes');
  expect(repo.sh('git stash list')).toBe('');
  for (const place of order) repo.ok('-C', place, 'undo', '--yes');
  expect(repo.sh('git stash list')).toBe(before);
});

test('where git goes back in only one of two worktrees, the outcome says so', async () => {
  const repo = new Repository();
  repo.sh('git worktree add -q ../side');
  await repo.runs(await repo.agentAt(), 'Both', [commit('one'), `cd ${repo.home}/side && ${commit('two')}`]);
  repo.sh('echo mine >mine; git add mine');
  expect(repo.ok('back', '--yes')).toContain('took git back in part');
  expect([subjects(repo), subjects(repo, 'side')]).toEqual([['one', 'first'], ['first']]);
});

test('commits in two worktrees go back in one plan', async () => {
  const repo = new Repository();
  const side = `${repo.home}/side`;
  repo.sh('git worktree add -q ../side');
  const pictures = () => [repo.picture(), repo.picture(side)];
  const before = pictures();
  await repo.runs(await repo.agentAt(), 'Both', [
    commit('one'),
    `cd ${side} && ${commit('two')}; echo x >>a.txt; git stash -q; git branch extra`,
  ]);
  const after = pictures();
  expect(repo.ok('back', '--yes')).not.toContain('left as it is');
  expect(pictures()).toEqual(before);
  repo.ok('undo', '--yes');
  expect(pictures()).toEqual(after);
});

function withConflict(): Repository {
  const repo = new Repository();
  repo.sh(
    'git switch -qc side; echo side >a.txt; echo s >s; git add -A; git commit -qm side; git switch -q main; echo main >a.txt; git commit -qam main',
  );
  return repo;
}

test('a merge that the agent finished is in progress again, and undo finishes it', async () => {
  const repo = withConflict();
  repo.sh('git merge side || true');
  const before = repo.picture();
  await repo.runs(await repo.agentAt(), 'Settle it', ['echo wrong >a.txt', 'git commit -qam done']);
  const after = repo.picture();
  expect(repo.ok('back', '--yes')).toContain('bring back the merge in progress');
  expect(repo.picture()).toEqual(before);
  repo.ok('undo', '--yes');
  expect([repo.picture(), repo.read('.git/MERGE_HEAD')]).toEqual([after, null]);
  repo.ok('redo', '--yes');
  repo.sh('echo right >a.txt; git commit -qa --no-edit');
  expect(repo.sh('git log -1 --format=%s%n%p')).toMatch(/^Merge branch 'side'[\s\S]*\n\w+ \w+$/);
});

test('a merge that the agent left in conflict ends', async () => {
  const repo = withConflict();
  const before = repo.picture();
  await repo.runs(await repo.agentAt(), 'Merge', ['git merge side || true']);
  repo.ok('back', '--yes');
  expect([repo.picture(), repo.read('.git/MERGE_HEAD')]).toEqual([before, null]);
});

const BAD_COMMIT = 'echo bad >>bad.txt; echo new >new.txt; echo on >>a.txt; git add -A; git commit -qm bad';

test.each([
  ['you abort it', [BAD_COMMIT, 'git rebase side || true'], 'git rebase --abort', []],
  ['it was all one command', [`${BAD_COMMIT}; git rebase side || true`], 'git rebase --abort', []],
  ['you force the rewind', [BAD_COMMIT, 'git rebase side || true'], 'true', ['--force']],
])('a turn whose rebase stopped on a conflict goes back whole when %s', async (_, commands, yours, flags) => {
  const repo = withConflict();
  repo.sh('seq 9 >bad.txt; git add bad.txt; git commit -qm more');
  const before = repo.picture();
  await repo.runs(await repo.agentAt(), 'Work', commands);
  repo.sh(yours);
  repo.ok('back', '--yes', ...flags);
  expect([repo.picture(), repo.read('new.txt')]).toEqual([before, null]);
  expect(repo.sh('git status')).toMatch(/^On branch main\nnothing to commit/);
});

test('the plan says that a rebase in progress does not come back', async () => {
  const repo = withConflict();
  repo.sh('git rebase side || true');
  await repo.runs(await repo.agentAt(), 'Go on', [
    'echo both >a.txt; git add -A; GIT_EDITOR=true git rebase --continue',
  ]);
  expect(repo.ok('back', '--dry-run')).toContain('in the middle of a rebase then, and will not be again');
});

test('the end of a long command counts too', async () => {
  const repo = new Repository();
  await repo.runs(await repo.agentAt(), 'Release', [`echo ${'x'.repeat(5000)} >a.txt && git tag v1`]);
  repo.ok('back', '--yes');
  expect(repo.sh('git tag')).toBe('');
});

test('a stash that only one checkpoint had is copied, and comes back after git has pruned it', async () => {
  const repo = new Repository();
  const session = await repo.agentAt();
  await session.prompt('Tidy');
  repo.sh('echo mine >>a.txt; git stash -q');
  await session.shell('git stash clear', () => repo.sh('git stash clear'));
  const [step] = repo.checkpoints('pre-tool');
  await Project.open(repo.host).save();
  repo.sh('git gc -q --prune=now');
  repo.ok('restore', step?.id as string, '--code', '--yes');
  expect(repo.sh('git stash show -p')).toContain('+mine');
});

test('a clone that is taken back leaves its .git, and the plan names it', async () => {
  const repo = new Repository();
  await repo.runs(await repo.agentAt(), 'Fetch it', ['git clone -q . third']);
  expect(repo.ok('back', '--yes')).toContain('this stays: third/.git');
});

test('a sparse checkout that was widened stays so, with only the work taken back, and no deletion is published', async () => {
  const repo = new Repository('sparse');
  await repo.runs(await repo.agentAt(), 'Look further', ['git sparse-checkout add far', 'echo x >>src/b.txt']);
  repo.sh('git config user.name Test; git config user.email test@example.com');
  repo.ok('publish', '--yes');
  expect(repo.sh('git diff --name-status main rewind/main')).toBe('M\tsrc/b.txt');
  await repo.runs(await repo.agentAt(), 'Edit there', ['echo x >>far/c.txt; echo new >far/new']);
  repo.ok('restore', repo.idOf('Look further'), '--code', '--everything', '--yes');
  expect([repo.sh('git status --short'), repo.read('far/c.txt')]).toEqual(['', 'c\n']);
});

test('in the browser the commits go by default, and another line of the menu leaves them', async () => {
  const { repo } = await withCommit(commit('two'));
  const screen = await openScreen(repo);
  expect(await screen.press('r')).toMatch(/› Code, conversation and 2 commits/);
  expect(await screen.press('jjjjj')).toMatch(/› Code and conversation, leaving git as it is/);
  await screen.press('\r');
  expect([subjects(repo), repo.read('one')]).toEqual([['two', 'one', 'first'], null]);
});

test('what you staged stays when an earlier rewind has put it back in the index', async () => {
  const { repo, session } = await withCommit();
  repo.sh('echo staged >mine; git add mine; echo later >mine');
  await repo.runs(session, 'Commit it', ['git commit -qm two']);
  for (const _ of [1, 2]) {
    repo.ok('back', '--yes');
    expect([repo.sh('git show :mine'), repo.read('mine')]).toEqual(['staged', 'later\n']);
  }
});

test('what you staged stays when the agent has staged more since', async () => {
  const { repo, session } = await withCommit();
  repo.sh('echo staged >mine; git add mine; echo later >mine');
  await repo.runs(session, 'Add', ['echo x >other; git add other']);
  repo.ok('back', '2', '--yes');
  expect([repo.sh('git show :mine'), repo.read('other')]).toEqual(['staged', null]);
});

test.each(['git commit -qm two', 'git commit -qam two'])(
  'what you staged of your own is staged again when the commit of it goes: %s',
  async (command) => {
    const { repo, session } = await withCommit();
    repo.sh('echo staged >mine; git add mine; echo later >mine');
    await repo.runs(session, 'Commit it', [command]);
    repo.ok('back', '2', '--yes');
    expect([subjects(repo), repo.sh('git show :mine'), repo.read('mine')]).toEqual([['first'], 'staged', 'later\n']);
    repo.ok('undo', '--yes');
    expect([subjects(repo)[0], repo.sh('git diff --cached')]).toEqual(['two', '']);
  },
);

test("what you staged of the agent's work goes with that work", async () => {
  const { repo, session } = await withCommit('echo more >>a.txt');
  repo.sh('git add a.txt');
  await repo.runs(session, 'Commit it', ['git commit -qm two']);
  repo.ok('back', '2', '--yes');
  expect([subjects(repo), repo.sh('git status --short')]).toEqual([['first'], '']);
});

test.each([
  ['git stash -qu', 'git stash pop -q', ''],
  ['git stash -qu', 'git stash apply -q', ''],
  ["sed -i '1i mine' a.txt; git stash -qu", 'git stash pop -q', '+mine'],
  ['git stash -qu', "sed -i '1i mine' a.txt", '+mine'],
])("the agent's lines go although you ran `%s` and, a turn later, `%s`", async (away, later, left) => {
  const repo = new Repository();
  const session = await repo.agentAt();
  await repo.runs(session, 'Add', ['echo agent >>a.txt; echo agent >new.txt']);
  repo.sh(away);
  await repo.runs(session, 'Other', ['echo other >other.txt']);
  repo.sh(later);
  repo.ok('back', '2', '--yes');
  const added = repo.sh('git diff').match(/^[-+]\w.*/gm) ?? [];
  expect([added.join(), repo.read('new.txt'), repo.read('other.txt')]).toEqual([left, null, null]);
});

test('the model is told when its commits have gone and its conversation has not', async () => {
  const { repo, session } = await withCommit();
  repo.ok('back', '--code', '--yes');
  await session.turn('Go on');
  expect(repo.told.model).toContain('Commits or branches were moved');
});

test.each([[['--conversation']], [['--no-git']], [[]]])(
  'after back %j, the model is told of commits that it has forgotten only if they stay',
  async (flags) => {
    const { repo } = await withCommit();
    const { session } = repo.json('back', '--yes', ...flags).conversation;
    const resumed = await repo.begin(session);
    await resumed.turn('Go on');
    expect(/commits that you do not remember/.test(repo.told.model ?? '')).toBe(flags.length > 0);
    await resumed.turn('And on');
    expect(repo.told).toEqual({});
  },
);

test('going back to the safety checkpoint brings the commits back, as MCP tells a model to', async () => {
  const { repo } = await withCommit();
  const after = repo.picture();
  const tools = new Tools(repo.host);
  expect(await tools.restore({ ref: repo.idOf('Work') })).toContain('git: take back 1 commit');
  const [, safety = ''] = /restore (\w+)\./.exec(await tools.restore({ ref: repo.idOf('Work'), confirm: true })) ?? [];
  expect(subjects(repo)).toEqual(['first']);
  await tools.restore({ ref: safety, confirm: true });
  expect(repo.picture()).toEqual(after);
});

test.each([
  ['before its own', `${commit('mine')}; ${commit('one')}`, ['one']],
  ['in place of its own', commit('mine'), []],
])('a commit that you make during a step that commits, %s, stays with its file', async (_, happens, listed) => {
  const repo = new Repository();
  const session = await repo.agentAt();
  await session.turn('Test and commit', () => session.shell(`npm test && ${commit('one')}`, () => repo.sh(happens)));
  expect(repo.json('log')[0].commits.map(({ subject }: { subject: string }) => subject)).toEqual(listed);
  repo.ok('back', '--yes');
  expect([subjects(repo).includes('mine'), repo.read('mine')]).toEqual([true, 'mine\n']);
});

test.each([
  [`git commit -qam "$(cat <<'EOF'\nFix the git integration\n\nIt's done; do it again\nEOF\n)"`, 1],
  ['m=Computed; git commit -qam "$m"', 1],
  ['git commit -qa --amend --no-edit', 1],
  ['for n in 1 2 3; do git commit -qa --allow-empty -m "Part $n"; done', 3],
  [
    'printf \'#!/bin/sh\\nsed -i "1s/^/ABC-12: /" "$1"\' >.git/hooks/commit-msg; chmod +x .git/hooks/commit-msg; git commit -qam \'Add the discount\'',
    1,
  ],
])("the commits of `%s` are the step's", async (command, amount) => {
  const repo = new Repository();
  await repo.runs(await repo.agentAt(), 'Work', ['echo x >>a.txt', command]);
  expect(repo.json('log')[0].commits).toHaveLength(amount);
});

test('two agents that commit at once each get their own', async () => {
  const repo = new Repository();
  const [slow, quick] = [await repo.agentAt(), await repo.agentAt()];
  await slow.prompt('Slow');
  await slow.shell(`npm test && ${commit('late')}`, async () => {
    await repo.runs(quick, 'Quick', [commit('early')]);
    repo.sh(commit('late'));
  });
  const listed = (prompt: string) =>
    repo.json('show', repo.idOf(prompt)).commits.map(({ subject }: { subject: string }) => subject);
  expect([listed('Slow'), listed('Quick')]).toEqual([['late'], ['early']]);
});

test('a branch and a tag stay that were pushed where no remote branch tracks them', async () => {
  const repo = new Repository();
  repo.addRemote();
  repo.sh('git remote set-branches origin main');
  await repo.runs(await repo.agentAt(), 'Release', [
    `git switch -qc feature; ${commit('one')}; git tag v1; git tag v2`,
    'git push -q origin feature v1',
  ]);
  expect(repo.ok('back', '--yes')).toContain('pushed');
  expect(repo.sh("git for-each-ref --format='%(refname:short)' refs/heads refs/tags")).toBe('feature\nmain\nv1');
});
