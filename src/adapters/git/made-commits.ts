// Which commits were made in one worktree between two states of its repository.
//
// A new commit may also have been fetched, or made in another worktree. Only HEAD's reflog, which is the worktree's own,
// tells those apart.

import { repositoryAt } from '../../base/git-folders.ts';
import type { Host } from '../../base/host.ts';
import { headline } from '../../base/text.ts';
import type { MadeCommit } from '../../store/entries.ts';
import { type GitState, headCommit, remoteTips } from '../../store/git-state.ts';
import { readWithGit } from './repository.ts';

const MOST = 500;
const MAKES_COMMIT = /^(commit|cherry-pick|revert|am|merge|pull|rebase)\b/;
const ONLY_MOVES = /^[^:]*(\((start|finish|abort|reset)\):|: fast-forward$)/i;

function copyBy(action: string): MadeCommit['copy'] {
  if (/^(rebase|pull[^:]*\()/.test(action)) return 'rebase';
  return /^(cherry-pick|commit \(cherry-pick\))/.test(action) ? 'cherry-pick' : undefined;
}

export interface NewCommit extends MadeCommit {
  /** It was made by `git commit`, and not by a merge or the like. */
  readonly isPlain: boolean;
}

function tipsOf(state: GitState | null): string[] {
  if (!state) return [];
  return [...state.refs.branches.map(([, id]) => id), ...[headCommit(state) ?? []].flat()];
}

/** Oldest first. */
export function commitsMade(host: Host, workTree: string, before: GitState | null, after: GitState): NewCommit[] {
  const known = new Set([...tipsOf(before), ...(before ? remoteTips(before) : [])]);
  const tips = tipsOf(after).filter((id) => !known.has(id));
  const repository = tips.length > 0 ? repositoryAt(workTree) : null;
  if (!repository) return [];
  const log = (format: string, args: readonly string[], input = '') => {
    const flags = ['log', '--no-show-signature', '--encoding=UTF-8', `--format=%H ${format}`];
    const { stdout } = readWithGit(host, repository, [...flags, ...args, '--'], input);
    return Array.from(stdout.toString().matchAll(/^(\w+) (.*)$/gm), ([, id = '', text = '']) => ({ id, text }));
  };
  const newIn = (wanted: readonly string[], excluded: readonly string[]) => {
    const input = [...wanted, ...excluded.map((id) => `^${id}`), ''].join('\n');
    const found = log('%s', [`-${MOST}`, '--topo-order', '--ignore-missing', '--stdin'], input);
    return found.reverse().map(({ id, text }) => ({ id, subject: headline(text, 120), isPlain: true }));
  };

  const reflog = log('%gs', ['--walk-reflogs', `-${2 * MOST}`, 'HEAD']);
  const head = headCommit(after);
  if (reflog.length === 0) return head ? newIn([head], [...known, ...remoteTips(after)]) : [];
  const makings = reflog.filter(({ text }) => MAKES_COMMIT.test(text) && !ONLY_MOVES.test(text));
  const actions = new Map(makings.map(({ id, text }) => [id, text]));
  return newIn(tips, [...known]).flatMap((commit) => {
    const action = actions.get(commit.id);
    return action === undefined ? [] : { ...commit, copy: copyBy(action), isPlain: action.startsWith('commit') };
  });
}
