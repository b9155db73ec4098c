// A turn's report in words, the same wherever it is shown.

import { SECOND } from '../../base/durations.ts';
import { count, headline, listPaths } from '../../base/text.ts';
import type { CheckOutcome, Flag, TurnReport } from '../../operations/index.ts';

export const isStale = ({ flags }: TurnReport): boolean => flags.some(({ kind }) => kind === 'tests-stale');

const isKnown = ({ result }: CheckOutcome): boolean => result === 'passed' || result === 'failed';

/** Such as `tests failed, then passed`. Undefined unless it is known how the last test or build went. */
export function describeChecks(report: TurnReport): string | undefined {
  const last = report.checks.at(-1);
  if (!last || !isKnown(last)) return undefined;
  const { kind, result } = last;
  const hadOther = report.checks.some((check) => check.kind === kind && isKnown(check) && check.result !== result);
  const earlier = result === 'passed' ? 'failed' : 'passed';
  const words = hadOther ? `${kind} ${earlier}, then ${result}` : `${kind} ${result}`;
  return kind === 'tests' && isStale(report) ? `${words} before the last change` : words;
}

/** Such as `12 commits`, `26 files` and `tests passed`. */
export function totalsOf(report: TurnReport): string[] {
  const { commits, files } = report;
  return [
    commits > 0 ? count(commits, 'commit') : [],
    files ? count(files, 'file') : [],
    describeChecks(report) ?? [],
  ].flat();
}

export function describeOutcome({ command, result, exit, duration, failures }: CheckOutcome): string {
  const cause = failures ? ` (${count(failures, 'test')})` : '';
  const verdicts = {
    passed: 'passed',
    failed: exit ? `failed with exit ${exit}` : `failed${cause}`,
    masked: 'not known, since what follows it hides its exit status',
    unknown: 'its end was not recorded',
  };
  const time = duration === null ? '' : ` (${(duration / SECOND).toFixed(1)} s)`;
  return `${headline(command, 100)}: ${verdicts[result]}${time}`;
}

const testsOf = (names: readonly string[]): string =>
  names.length === 1 && names[0] ? `the test "${headline(names[0], 50)}"` : count(names.length, 'test');

const UNDONE = {
  written: 'erased your lines in',
  stashed: 'stashed your lines in',
  kept: 'erased lines that you had kept in',
  rejected: 'brought back a hunk that you had rejected in',
};
const REWRITTEN = { forced: 'pushed by force', stash: 'dropped a stash', commits: 'dropped commits' };

/** `where` stands for its path. */
export function describeFlag(flag: Flag, where = flag.path): string {
  switch (flag.kind) {
    case 'tests-stale':
      return `changed ${where} after the last test run`;
    case 'test-skipped':
      return `skipped ${testsOf(flag.tests)} in ${where}`;
    case 'test-removed':
      return flag.isWholeFile ? `removed ${where}` : `removed ${testsOf(flag.tests)} from ${where}`;
    case 'work-undone':
      return `${UNDONE[flag.lines]} ${where}`;
    case 'collision':
      return `changed ${where}, which conversation ${flag.other} is working on`;
    case 'private-changed':
      return `${flag.isDeleted ? 'deleted' : 'changed'} ${where}`;
    case 'outside':
      return `wrote ${where}, outside the project`;
    case 'history-rewritten':
      return REWRITTEN[flag.how];
  }
}

/** In a few words, for beside its step. */
export function flagLabel(flag: Flag): string {
  switch (flag.kind) {
    case 'tests-stale':
      return 'untested';
    case 'test-skipped':
      return 'skipped a test';
    case 'test-removed':
      return 'removed a test';
    case 'work-undone':
      return 'undid your work';
    case 'collision':
      return `collides with ${flag.other}`;
    case 'private-changed':
      return describeFlag(flag, headline(flag.path?.split('/').at(-1) ?? '', 16));
    case 'outside':
      return 'wrote outside';
    case 'history-rewritten':
      return REWRITTEN[flag.how];
  }
}

/** Flags that differ only in their path are joined. */
export function describeFlags(flags: readonly Flag[]): string[] {
  const alike = new Map<string, Flag[]>();
  for (const flag of flags) {
    const key = describeFlag(flag, '');
    alike.set(key, [...(alike.get(key) ?? []), flag]);
  }
  return [...alike.values()].flatMap(([first, ...others]) => {
    const paths = [...new Set([first, ...others].flatMap((flag) => flag?.path ?? []))];
    return first ? describeFlag(first, listPaths(paths, 3)) : [];
  });
}
