// A `--git` restore takes many runs of git. Here it is killed before each one that writes, in turn.

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PATIENCE } from '../support/effort.ts';
import { gitState, richProject } from '../support/rich-project.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { agentRuns, sh } from '../support/shell.ts';

/** The environment in which git kills its caller instead of making the write of that number. */
function killingAt(sandbox: Sandbox, write: number): Record<string, string> {
  const folder = join(sandbox.folder, 'killing');
  const script = `#!/bin/sh
case "$GIT_WORK_TREE $*" in *"${sandbox.project} -c core.hooksPath"*)
  echo >> "${folder}/writes"
  if [ $(wc -l < "${folder}/writes") -eq ${write} ] && [ $PPID -gt 1 ]; then kill -9 $PPID; exit 1; fi
esac
exec "${sh(sandbox, 'command -v git').trim()}" "$@"
`;
  sandbox.write(join(folder, 'git'), script, 0o755);
  sandbox.write(join(folder, 'writes'), '');
  return { PATH: `${folder}:${sandbox.env.PATH}` };
}

const settings = (sandbox: Sandbox) => sh(sandbox, "git config --local --get-regexp '^(remote|branch|user)' | sort");

test.each([
  'rm -rf .git',
  'git remote remove origin',
  'git commit -qam mine; git stash clear; git branch -qD feature/x',
])('after `%s`, a restore that is killed at any write is finished by the next', { timeout: PATIENCE }, async (harm) => {
  const sandbox = richProject();
  sh(
    sandbox,
    `git config --add remote.origin.fetch '+refs/pull/*:refs/remotes/origin/pull/*'
    git config user.name 'A "B" \\ C'; git config branch.main.description "$(printf ' one; #\\n\\ttwo')"`,
  );
  const before = [sandbox.files(), gitState(sandbox), settings(sandbox)];
  const session = await sandbox.session();
  let kills = 0;
  for (let isKilled = true; isKilled; kills += Number(isKilled)) {
    await agentRuns(sandbox, session, harm);
    const restore = ['restore', sandbox.checkpoints('prompt').at(-1)?.id as string, '--code', '--git', '--yes'];
    isKilled = sandbox.exec('rewind-tui', restore, { env: killingAt(sandbox, kills + 1) }).status === null;
    if (isKilled) expect(sandbox.ok('status')).toMatch(/rewind-tui\s+restore\s+\w+\s+--code\s+--git`/);
    sandbox.ok(...restore);
    expect([sandbox.files(), gitState(sandbox), settings(sandbox)], `killed at write ${kills + 1}`).toEqual(before);
  }
  expect(kills).toBeGreaterThan(1);
});
