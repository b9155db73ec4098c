// The git half of a plan, and its outcome, in words.

import { count, listPaths } from '../../base/text.ts';
import {
  describeRef,
  type GitLeft,
  type GitMove,
  type GitOutcome,
  type GitPlan,
  HEAD,
  INDEX,
  MERGE,
  STASH,
} from '../../operations/index.ts';

const MOVES_LISTED = 12;

const short = (value: string): string =>
  value.startsWith('refs/') ? value.slice('refs/heads/'.length) : value.slice(0, 7);

function describeMove(move: GitMove): string {
  const { name, from, to } = move;
  if (name === INDEX) return 'restore what was staged';
  if (name === MERGE) return to === null ? 'end the merge in progress' : 'bring back the merge in progress';
  if (to === null) return `${name.startsWith(STASH) ? 'drop' : 'delete'} ${describeRef(move)}`;
  if (name === HEAD) return `put HEAD on ${short(to)}`;
  if (from === null) return `bring back ${describeRef(move)}`;
  return `move ${describeRef(move)} from ${short(from)} to ${short(to)}`;
}

/** What the plan does, each as a phrase that begins with a verb. */
export function gitActions({ moves, rebuilds, remotes, commits, otherCommits }: GitPlan): string[] {
  const fetching = remotes.map((name) => `set up the remote ${name}, and fetch its commits again`);
  if (rebuilds) {
    const kinds = [
      ['refs/heads/', 'branch', 'branches'],
      ['refs/tags/', 'tag', 'tags'],
      [STASH, 'stash', 'stashes'],
    ] as const;
    const counts = kinds.flatMap(([prefix, one, many]) => {
      const amount = moves.filter(({ name }) => name.startsWith(prefix)).length;
      return amount > 0 ? `${amount} ${amount === 1 ? one : many}` : [];
    });
    return [
      `rebuild the deleted .git with ${[...counts, 'the index'].join(', ')}, but no hooks or reflogs`,
      ...fetching,
    ];
  }
  const rest = moves.length - MOVES_LISTED;
  return [
    ...(commits > 0 ? [`take back ${count(commits, 'commit')}`] : []),
    ...(otherCommits > 0
      ? [`leave ${count(otherCommits, commits > 0 ? 'other commit' : 'commit')}, which may be yours, on no branch`]
      : []),
    ...moves.slice(0, MOVES_LISTED).map(describeMove),
    ...(rest > 0 ? [`move ${count(rest, 'more ref')}`] : []),
    ...fetching,
  ];
}

const LEFT_WORDS: Readonly<Record<GitLeft['cause'], string>> = {
  'not-the-agents': 'not changed by the rewound steps alone',
  pushed: 'it would go back over pushed commits',
  'checked-out': 'another worktree is on that branch',
  'needs-its-branch': 'HEAD would be left without a branch',
  'holds-left-file': 'it has changes to a file that does not go back',
};

export function describeGitLeft({ left }: GitPlan): string[] {
  return [...new Set(left.map(({ cause }) => cause))].map((cause) => {
    const names = left.filter((move) => move.cause === cause).map(describeRef);
    return `git: left as it is (${LEFT_WORDS[cause]}): ${listPaths(names, 6)}.`;
  });
}

export function gitFailures(outcome: GitOutcome | undefined): string[] {
  return (outcome?.failed ?? []).map(
    (move) =>
      `git: ${describeRef(move)} could not go back: ${move.words ?? 'neither the store nor a remote has all that it needs'}.`,
  );
}
