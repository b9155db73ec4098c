// A published branch takes along the commits that it goes on from. An agent may have made those, so they pass the gate too.

import { GITLINK, rawChanges } from '../../adapters/git/plumbing.ts';
import type { UserGit } from '../../adapters/git/user-git.ts';
import { Refusal } from '../../base/errors.ts';
import { decodePath } from '../../base/path-bytes.ts';
import { headline } from '../../base/text.ts';
import type { ObjectId } from '../../store/object-id.ts';
import type { Gate } from '../gate/gate.ts';

/** What of a commit may not leave, in words. */
function secretIn(git: UserGit, gate: Gate, commit: string, message: string): string | undefined {
  if (gate.hide(message) !== message) return 'a credential in its message';
  const flags = ['-r', '-m', '--root', '--raw', '-z', '--no-renames', '--no-commit-id', '--diff-filter=d'];
  for (const { path, after } of rawChanges(decodePath(git.bytes(['diff-tree', ...flags, commit])))) {
    const [mode, id] = after.split(' ') as [string, ObjectId];
    if (mode === GITLINK || gate.paths.ownCommit().holdsBlob(id)) continue;
    if (gate.paths.isPrivate(path) && !gate.paths.ownCommit().holdsPath(path)) return `the private file ${path}`;
    if (gate.hasCredentialInName(path)) return `a credential in the name ${path}`;
    const line = gate.lineWithCredential(path, { id }, () => git.bytes(['cat-file', 'blob', id]));
    if (line !== undefined) return `a credential on line ${line} of ${path}`;
  }
  return undefined;
}

/** It passes over what a remote has already, and the user's own commits. */
export function checkBaseCommits(git: UserGit, gate: Gate, base: string): void {
  const { id: own, agentsBelow } = gate.paths.ownCommit();
  const unpushed = [base, '--not', '--remotes'];
  const aboveOwn = git.run(['rev-list', ...unpushed, ...(own ? [own] : []), '--']).split('\n');
  const checked = new Set([...agentsBelow, ...aboveOwn]);
  const listed = git.run(['log', '-z', '--no-show-signature', '--reverse', '--format=%H %B', ...unpushed, '--']);
  for (const [, commit = '', message = ''] of listed.matchAll(/(\w+) ([^\0]*)\0/g)) {
    if (!checked.has(commit)) continue;
    const secret = secretIn(git, gate, commit, message);
    if (!secret) continue;
    throw new Refusal(
      'unsupported',
      `The branch would go on from the commit ${commit.slice(0, 7)} "${headline(gate.hide(message).split('\n', 1).join(), 60)}", which holds ${secret}. So nothing was published.`,
      'Rewind the turn that made that commit, or rewrite it with git. If it is no secret, push that commit yourself.',
    );
  }
}
