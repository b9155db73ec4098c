// A project with all that git can lose: a remote, unpushed commits, branches, tags, stashes, staged work and private files.
import fs from 'node:fs';
import { join } from 'node:path';
import { Sandbox } from './sandbox.ts';
import { RULES, sh } from './shell.ts';

const HISTORY = `
  git init -q --bare -b main ../origin.git; git remote add origin "$HOME/origin.git"
  git add -A; git commit -qm first; echo pushed > src/pushed.js; git add -A; git commit -qm pushed
  git push -qu origin main; git remote set-head origin main; git tag -a v1 -m one
  git switch -qc feature/x; echo feature > feature.txt; git add -A; git commit -qm feature; git tag light; git switch -q main
  for n in 1 2; do echo "unpushed $n" >> src/app.js; git commit -qam "unpushed $n"; done
  for n in 1 2; do echo "stashed $n" >> a.txt; git stash push -qm "stash $n"; done
  echo staged > staged.txt; git add staged.txt; echo 'and more' >> staged.txt
  echo unstaged >> a.txt; echo untracked > untracked.txt
  mkdir -p .git/info notes/deep data/empty; echo scratch > .git/info/exclude; echo mine > scratch
  echo KEY=1 > .env; chmod 600 .env; echo plan > notes/deep/plan.md; head -c 300000 /dev/urandom > model.bin`;

export function richProject(sandbox = new Sandbox()): Sandbox {
  sandbox.writeAll({ '.gitignore': RULES, 'a.txt': 'a\n', 'src/app.js': 'app\n' });
  sh(sandbox, HISTORY);
  return sandbox;
}

/** All that `--git` answers for. It throws if the repository is damaged. */
export function gitState(sandbox: Sandbox): string {
  return sh(
    sandbox,
    `git fsck --strict --no-dangling --no-progress >&2
    git for-each-ref --format='%(refname) %(objectname) %(symref) %(upstream)'; cat .git/HEAD; git stash list --format='%H %gs'
    git ls-files --stage; git remote -v; GIT_OPTIONAL_LOCKS=0 git status --porcelain --ignored`,
  );
}

/** Makes each of git's hooks, and the settings that run a program, leave a file if they run. */
export function setTraps(sandbox: Sandbox): string {
  const sprung = join(sandbox.home, 'sprung');
  const script = `#!/bin/sh\necho "$0" >> ${sprung}\n`;
  for (const hook of ['reference-transaction', 'post-index-change', 'post-checkout'])
    sandbox.write(`.git/hooks/${hook}`, script, 0o755);
  fs.appendFileSync(
    sandbox.path('.git/config'),
    `[core]\nfsmonitor = ${sandbox.path('.git/hooks/post-checkout')}\nsshCommand = false\n[alias]\nx = !true\n[remote "origin"]\nuploadpack = false\n[remote "odd"]\nurl = ext::true\n`,
  );
  return sprung;
}
