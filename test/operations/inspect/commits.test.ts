// Commits as the chapters of their turn.
import { expect, test } from 'vitest';
import { Repository } from '../../support/repository.ts';
import { openScreen } from '../../support/screen.tsx';

async function overnight() {
  const repo = new Repository();
  const session = await repo.agentAt();
  await repo.runs(session, 'Split it up', [
    'echo first helper >one; echo second helper >two',
    'git add one; git commit -qm "Extract one"',
    'git add two; git commit -qm "Extract two"',
    'echo left over >three',
  ]);
  return { repo, session, ids: repo.sh('git rev-list --reverse -2 HEAD').split('\n') };
}

test('log, show and export give each commit with its subject', async () => {
  const { repo, ids } = await overnight();
  const [turn] = repo.json('log');
  const steps = repo.checkpoints('pre-tool').map(({ id }) => id);
  expect(turn.commits).toEqual([
    { id: ids[0], subject: 'Extract one', step: steps[1] },
    { id: ids[1], subject: 'Extract two', step: steps[2] },
  ]);
  expect(repo.json('show', turn.id).commits).toEqual(turn.commits);
  expect(repo.ok('log')).toMatch(/Split it up.*\n +● \w{7} Extract one\n +● \w{7} Extract two\n/);
  expect(repo.ok('show', steps[2] as string)).toMatch(/Extract two[\s\S]*\+second helper/);
  const chapters = repo.ok('export').split(/^### /m).slice(1);
  expect(chapters.map((text) => [text.split('\n')[0]?.replace(/^\w{7} /, ''), text.match(/^\+\w.*/gm)])).toEqual([
    ['Extract one', ['+first helper']],
    ['Extract two', ['+second helper']],
    ['Not committed', ['+left over']],
  ]);
});

test('those that a rewind into the turn has taken back are no longer listed for it, nor exported', async () => {
  const { repo, ids } = await overnight();
  const step = repo.checkpoints('pre-tool')[2]?.id as string;
  const turn = repo.idOf('Split it up');
  repo.ok('restore', step, '--yes');
  const listed = repo.json('log').find(({ id }: { id: string }) => id === turn);
  for (const { commits } of [listed, repo.json('show', turn)]) expect(commits).toMatchObject([{ id: ids[0] }]);
  expect(repo.ok('export').match(/^### .*/gm)).toEqual([`### ${ids[0]?.slice(0, 7)} Extract one`, '### Not committed']);
  expect(repo.json('show', step).commits).toMatchObject([{ id: ids[1] }]);
  repo.ok('undo', '--yes');
  expect(repo.json('show', turn).commits).toHaveLength(2);
});

test('an earlier undo is not marked as rewound by a rewind into the turn that it brought back', async () => {
  const { repo } = await overnight();
  const step = repo.checkpoints('pre-tool')[2]?.id as string;
  repo.ok('back', '--yes');
  repo.ok('undo', '--yes');
  repo.ok('restore', step, '--yes');
  expect(repo.ok('log').match(/.*Undid.*/g)).toEqual([expect.not.stringContaining('(rewound)')]);
});

test("a worktree's export is the same once it has been removed", async () => {
  const repo = new Repository();
  const side = `${repo.home}/side`;
  repo.sh('git worktree add -q ../side');
  const session = await repo.agentAt(side);
  await repo.runs(session, 'Note it', ['echo note >>a.txt', 'git commit -qam Note'], side);
  const exported = () => repo.ok('export', '--session', session.id, '-C', side);
  const before = exported();
  repo.sh('git worktree remove ../side');
  expect([exported(), before]).toEqual([before, expect.stringMatching(/### \w{7} Note\n[\s\S]*\+note/)]);
});

test('they outlive clean-up, a rewind and the pruning of the commits', async () => {
  const { repo, ids } = await overnight();
  const step = repo.checkpoints('pre-tool')[1]?.id as string;
  repo.ok('back', '--yes');
  repo.sh('git reflog expire --expire=now --all; git gc -q --prune=now');
  expect(repo.ok('show', step)).toContain('+first helper');
  repo.configure({ retention: { checkpoints: 1, alwaysDays: 0 } });
  repo.ok('gc');
  expect(repo.json('show', repo.idOf('Split it up')).commits.map(({ id }: { id: string }) => id)).toEqual(ids);
});

test('the browser folds the steps under each commit, shows its diff, and rewinds to before it', async () => {
  const { repo, session } = await overnight();
  repo.sh('git commit -q --allow-empty -m Mine; git reset -q HEAD~');
  await session.hook('SessionEnd');
  const screen = await openScreen(repo);
  expect(screen.text).toMatch(
    /Split it up +2 commits.*\n.*● \w{7} Extract one +\+1.*\n.*● \w{7} Extract two.*\n.*echo left over/,
  );
  expect(screen.text).not.toMatch(/git moved|git add/);
  expect(await screen.press('jj\r')).toMatch(/Extract two[\s\S]*\+ second helper/);
  expect(screen.text).not.toContain('first helper');
  expect(await screen.press('ql')).toMatch(/Extract one.*\n.*echo first helper.*\n.*git add one/);
  expect(await screen.press('r')).toContain('before the work on "Extract two"');
  await screen.press('\r');
  expect([repo.sh('git log -1 --format=%s'), repo.sh('git status --short')]).toEqual(['Extract one', '?? two']);
});
