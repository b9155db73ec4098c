// Moves of git's HEAD, and whether a step can have made one.

import type { ToolEvent } from '../../adapters/agents/events.ts';
import { UserGit } from '../../adapters/git/user-git.ts';
import type { Host } from '../../base/host.ts';
import { decodePath } from '../../base/path-bytes.ts';
import type { GitHead } from '../../store/entries.ts';

const GIT_VERBS =
  'commit|checkout|switch|reset|merge|rebase|pull|cherry-pick|revert|am|stash|init|bisect|branch|symbolic-ref|update-ref';
const MOVES_HEAD = new RegExp(
  `\\bgit\\b[^;&|\\n]*\\s(${GIT_VERBS})\\b|\\bgh\\s+pr\\s+(checkout|merge)\\b|\\b(npm|pnpm|yarn)\\s+version\\b|\\bjj\\s|\\.git\\b`,
);

/**
 * Whether the command visibly can. A script that runs git is not recognised, so a move that it makes stays
 * unattributed.
 */
export function canMoveHead({ kind, name, command }: ToolEvent): boolean {
  if (kind !== 'shell') return false;
  return command === undefined ? /git/i.test(name) : MOVES_HEAD.test(command);
}

/**
 * Returns a test of whether a move of HEAD can have changed a file. Git is started only when the test is first used. If
 * git cannot say, every file passes.
 */
export function filesOfMove(
  host: Host,
  root: string,
  from: GitHead | undefined,
  to: GitHead,
): (path: string) => boolean {
  let paths: Set<string> | null | undefined;
  return (path) => {
    if (paths === undefined) paths = pathsBetween(host, root, from, to);
    return paths?.has(path) ?? true;
  };
}

function pathsBetween(host: Host, root: string, from: GitHead | undefined, to: GitHead): Set<string> | null {
  if (!from?.commit || !to.commit) return null;
  const args = ['diff-tree', '-r', '-z', '--name-only', from.commit, to.commit];
  const { ok, stdout } = new UserGit(host, root).attempt(args);
  return ok ? new Set(decodePath(stdout).split('\0')) : null;
}
