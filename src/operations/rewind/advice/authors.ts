// Whose changes go back, and whose stay.

import { comparePaths } from '../../../base/project-paths.ts';
import { listPaths } from '../../../base/text.ts';
import type { Party } from '../../../model/ownership.ts';
import type { Advice } from '../plan.ts';
import { alert, remark, type Subject, warning } from './subject.ts';

/** The paths in which a change stays because it is not the rewound agent's. */
export function othersChangesLeft({ plan, ownership }: Subject): string[] {
  const { goal, files, kept } = plan;
  if (!ownership || goal?.kind !== 'return' || goal.scope === 'everything') return [];
  const merged = files.filter(({ parties }) => !parties.some(({ by }) => by === 'user' || by === 'uncertain'));
  const untouched = kept.filter(({ reason }) => reason.kind === 'changed-by' || reason.kind === 'private');
  return [...merged, ...untouched].map(({ path }) => path).filter((path) => ownership.lastStaying(path));
}

export function* aboutAuthors({ plan, ownership }: Subject, left: readonly string[]): Iterable<Advice> {
  const { request, goal, files } = plan;
  if (request.kind === 'review' && request.withOwnEdits.length > 0)
    yield warning(`Your own edits go back too, in ${listPaths(request.withOwnEdits)}.`);
  if (!ownership && request.kind === 'restore' && goal?.paths.length === 0 && files.some(({ before }) => before))
    yield warning('That checkpoint is from elsewhere. These files take its state, whoever has changed them here.');
  if (!ownership || goal?.kind !== 'return') return;

  const doubtful = left.filter((path) => ownership.isInDoubt(path)).sort(comparePaths);
  if (doubtful.length > 0)
    yield alert(`These changes may be the agent's or your own, and stay: ${listPaths(doubtful)}.`);

  const ofJobs = left.filter((path) => ownership.stayingIn(path).some((span) => ownership.isOfJob(span)));
  if (ofJobs.length > 0) yield remark(`What a background job of an earlier turn has done stays: ${listPaths(ofJobs)}.`);

  const pathsBy = (test: (party: Party) => boolean) =>
    files.filter(({ parties }) => parties.some(test)).map(({ path }) => path);
  const mayBeUsers = pathsBy(({ by }) => by === 'user' || by === 'git' || by === 'uncertain');
  // Whatever a removed worktree gets back is a gain, whoever had written it.
  if (goal.scope === 'everything' && mayBeUsers.length > 0 && !plan.bringsBack) {
    const isCertain = pathsBy(({ by }) => by === 'user' || by === 'git').length > 0;
    const whose = isCertain ? 'Your own edits' : 'Changes that may be your own';
    yield warning(`${whose} go back too, in ${listPaths(mayBeUsers)}.`);
  }
  const ofSessions = pathsBy((party) => party.by === 'agent' && party.isAnother);
  if (ofSessions.length > 0) yield warning(`The work of other sessions goes back too, in ${listPaths(ofSessions)}.`);

  if (goal.isReversal && ownership.hasWorkIn(files.map(({ path }) => path)))
    yield warning('This also takes back work that has been done since.');
}
