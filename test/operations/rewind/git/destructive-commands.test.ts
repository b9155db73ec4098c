// Each command is really run in a step, and then rewound with `--git`.
import { expect, test } from 'vitest';
import { gitState, richProject } from '../../../support/rich-project.ts';
import { agentRuns } from '../../../support/shell.ts';

const PRUNE = 'git reflog expire --expire=now --all; git gc -q --prune=now';

/** These can be undone too. */
const IN_THE_REPOSITORY = [
  'git clean -qfdx',
  'git clean -qfdX',
  'git reset -q --hard',
  'git reset -q --hard HEAD~2',
  'git reset -q --hard HEAD~3; git clean -qfdx',
  `git reset -q --hard origin/main; ${PRUNE}`,
  'git checkout -q -- .',
  'git restore --staged --worktree .',
  'git rm -rqf .',
  'git commit -qam mine',
  'git commit -qa --amend -m reworded',
  'git checkout -qf feature/x',
  'git checkout -qf --detach v1',
  'git checkout -q --orphan fresh; git rm -rqf .',
  'git switch -qc agent; git add -A; git commit -qm work',
  'git reset -q --hard; git rebase -q feature/x',
  'git branch -qD feature/x; git branch feature',
  `git branch -qD feature/x; git tag -d light; ${PRUNE}`,
  'git tag -d v1; git tag -f light',
  "git stash drop -q 'stash@{1}'",
  `git stash clear; ${PRUNE}`,
  'git stash -q --all',
  'rm .git/index',
  'rm -rf *',
  ': > .env; sed -i s/plan/gone/ notes/deep/plan.md; truncate -s 10 model.bin; chmod -R a+w notes src',
];

const OF_THE_REPOSITORY = [
  'git remote remove origin',
  'rm -rf .git',
  'rm -rf .git/objects',
  'rm -rf .git/refs',
  'find . -mindepth 1 -delete',
  'rm -rf .git; git init -q; git add a.txt; git commit -qm fresh',
];

test.each([...IN_THE_REPOSITORY, ...OF_THE_REPOSITORY])('%s', async (command) => {
  const sandbox = richProject();
  const everything = () => ({ files: sandbox.state(), git: gitState(sandbox) });
  const before = everything();
  await agentRuns(sandbox, await sandbox.session(), command);
  const after = IN_THE_REPOSITORY.includes(command) ? everything() : null;
  expect(after).not.toEqual(before);
  const outcome = sandbox.json('back', '--git', '--yes');
  expect(everything()).toEqual(before);
  expect([outcome.kept, outcome.vanished, outcome.git?.failed ?? [], outcome.git?.left ?? []]).toEqual([
    [],
    [],
    [],
    [],
  ]);
  if (!after) return;
  sandbox.ok('undo', '--yes');
  expect(everything()).toEqual(after);
});
