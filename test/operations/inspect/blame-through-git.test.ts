// Lines keep their author through git.
import { expect, test } from 'vitest';
import { Repository } from '../../support/repository.ts';
import { openScreen } from '../../support/screen.tsx';

const FIVE = "sed -i 's/line 5/five/; /line 18/d' a.txt";

test.each([
  ['a visit to another branch', ['git commit -qam five', 'git switch -q --detach HEAD~', 'git switch -q main']],
  ['a stash', ['git stash -q', 'git stash pop -q']],
  [
    'a stash that is popped on other work',
    ['git stash -q', "sed -i 's/line 1$/one/' a.txt; git commit -qam one", 'git stash pop -q'],
  ],
  [
    'a cherry-pick',
    [
      'git commit -qam five',
      "git switch -qc other HEAD~; sed -i 's/line 1$/one/' a.txt; git commit -qam one",
      'git cherry-pick main',
    ],
  ],
])('through %s, by you or by an agent', async (_, commands) => {
  for (const isAgent of [false, true]) {
    const repo = new Repository();
    const session = await repo.agentAt();
    await repo.runs(session, 'Five', [FIVE]);
    for (const command of commands) {
      if (isAgent) await repo.runs(session, 'Use git', [command]);
      else {
        repo.sh(command);
        await session.turn('Look');
      }
    }
    expect(repo.authorsOf('a.txt').slice(3, 6)).toEqual(['unrecorded', 'Five', 'unrecorded']);
  }
});

test('a step that writes and commits owns its lines, although a rewound one wrote the same', async () => {
  const repo = new Repository();
  const session = await repo.agentAt();
  await repo.runs(session, 'First try', [`${FIVE} && git commit -qam five`]);
  repo.ok('back', '--code', '--yes');
  await repo.runs(session, 'Second try', [`${FIVE} && git commit -qam again`]);
  expect(repo.authorsOf('a.txt')[4]).toBe('Second try');
});

async function squashed() {
  const repo = new Repository();
  const side = `${repo.home}/side`;
  const start = repo.save();
  repo.sh('git worktree add -q ../side');
  await repo.runs(
    await repo.agentAt(side),
    'Five',
    [FIVE, 'git mv src/b.txt src/moved.txt', 'git commit -qam five'],
    side,
  );
  repo.sh("sed -i 's/line 10/mine/' a.txt; git commit -qam mine");
  repo.save();
  repo.sh('git merge -q --squash side; git commit -qm squashed; git worktree remove ../side; git branch -qD side');
  return { repo, start };
}

test('from a worktree that was squashed and removed, also after clean-up and in a new worktree', async () => {
  const { repo } = await squashed();
  expect(repo.authorsOf('a.txt')[4]).toBe('Five');
  repo.save();
  repo.configure({ retention: { checkpoints: 1, alwaysDays: 0 } });
  repo.ok('gc');
  repo.sh('git worktree add -q ../later');
  repo.save('-C', `${repo.home}/later`);
  for (const folder of [repo.project, `${repo.home}/later`])
    expect(repo.authorsOf('a.txt', folder).flatMap((by, at) => (by === 'Five' ? at : []))).toEqual([4]);
});

test('diff --only-agent has the lines that git brought from an agent, and not those that an agent pulled', async () => {
  const { repo, start } = await squashed();
  repo.addRemote();
  repo.upstream('echo theirs >>a.txt');
  await repo.runs(await repo.agentAt(), 'Update', ['git pull -q']);
  const lines = repo.ok('diff', start, '--only-agent', '--', 'a.txt').match(/^[-+]\w.*/gm);
  expect(lines).toEqual(['-line 5', '+five', '-line 18']);
});

test("a review's headings name the prompt for added and for removed lines", async () => {
  const repo = new Repository();
  const session = await repo.agentAt();
  await repo.runs(session, 'Five', [FIVE]);
  await repo.runs(session, 'Did it fail before?', ['git stash -q', 'git stash pop -q']);
  const screen = await openScreen(repo);
  expect((await screen.press('v')).match(/"[^"\n]+"/g)).toEqual(['"Five"', '"Five"']);
});

test('also in a step that changed more files than the journal lists', async () => {
  const repo = new Repository();
  const side = `${repo.home}/side`;
  repo.save();
  repo.sh('git worktree add -q ../side');
  const many = 'for n in $(seq 300); do echo "file $n" >z$n; done';
  await repo.runs(await repo.agentAt(side), 'Many', [many, 'git add -A; git commit -qm many'], side);
  repo.sh('git merge -q --squash side; git commit -qm squashed');
  expect(['z1', 'z99'].map((path) => repo.authorsOf(path))).toEqual([['Many'], ['Many']]);
});

test('through a stash that you carry to another worktree, which no checkpoint has seen', async () => {
  const repo = new Repository();
  const side = `${repo.home}/side`;
  repo.sh('git worktree add -q ../side');
  await repo.runs(await repo.agentAt(side), 'Five', [FIVE], side);
  repo.save();
  repo.sh('git -C ../side stash -q; git stash pop -q');
  expect(repo.authorsOf('a.txt')[4]).toBe('Five');
});
