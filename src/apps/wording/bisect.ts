import { Refusal } from '../../base/errors.ts';
import { count, headline, listPaths } from '../../base/text.ts';
import { type Authorship, type Finding, type Run, type Suspect, shortId } from '../../operations/index.ts';

export const CHANGES_BY: Readonly<Record<Authorship['by'], string>> = {
  agent: "the agent's step",
  user: 'your own edits',
  git: "a move of git's HEAD",
  uncertain: 'changes of uncertain origin',
  rewind: 'a rewind, revert or merge',
};

export function describeRun({ verdict, status, hasTimedOut }: Run): string {
  if (verdict !== 'fail') return verdict === 'pass' ? 'passes' : 'is skipped (exit 125)';
  if (hasTimedOut) return 'fails (timed out)';
  return status === null ? 'fails (killed)' : `fails (exit ${status})`;
}

export function describeSuspect({ step, by: [by = 'uncertain'] }: Suspect): string {
  return by === 'agent' || by === 'rewind' ? step.description : CHANGES_BY[by];
}

export const describeLockfiles = (paths: readonly string[]): string =>
  `${listPaths(paths)} differed in some of the states. All ran with the dependencies that are installed now.`;

/** `bad` says where the search was to start: `now`, or `at` and a reference. */
export function whyNotFound(finding: Exclude<Finding, { kind: 'found' }>, bad: string): Refusal {
  switch (finding.kind) {
    case 'bad-does-not-fail':
      if (finding.run?.verdict === 'skip')
        return new Refusal(
          'invalid',
          `The command exits 125 ${bad}, which means "skip".`,
          'Name a failing state with --bad.',
        );
      return new Refusal(
        'passes',
        `The command passes ${bad}, so there is nothing to find.`,
        'If it fails in the project itself, the cause may be in what the copy lacks: build output, caches and .git.',
      );
    case 'good-does-not-pass':
      return new Refusal(
        'never-passed',
        'The command does not pass at the good checkpoint either.',
        'Name an earlier one, or leave out --good.',
      );
    case 'never-passed': {
      const { states, untried } = finding;
      const tried =
        untried > 0 ? `the ${states - untried} states that were tried, of ${states}` : `all ${count(states, 'state')}`;
      return new Refusal(
        'never-passed',
        `The command never passed, in ${tried}.`,
        'Name a state that passes with --good. The copy has no build output and no .git, so the command must build what it needs. Its private files are always those of today, so a fault in one of them fails every state.',
      );
    }
    case 'inconsistent':
      return new Refusal(
        'inconsistent',
        `The command gave two answers for the same files, at ${shortId(finding.checkpoint.id)}, so no step can be blamed.`,
        'It is flaky, or depends on something outside the project. Have it repeat the test until the answer is sure.',
      );
    case 'one-of': {
      const rows = finding.suspects.map(
        (suspect) => `\n  ${shortId(suspect.step.id)}  ${headline(describeSuspect(suspect), 70)}`,
      );
      return new Refusal('ambiguous', `States were skipped, so it may be any of these:${rows.join('')}`);
    }
  }
}
