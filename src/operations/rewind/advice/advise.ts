// All that the user should know of a plan, besides its files, is worked out here in one pass, when the plan is finished.
// Nothing that makes or carries out a plan depends on it.

import { basename } from 'node:path';
import { commandIn } from '../../../base/commands.ts';
import { listPaths, shellLine } from '../../../base/text.ts';
import { Timeline } from '../../../model/timeline.ts';
import { isLocal, takenAt } from '../../../store/checkpoint-facts.ts';
import { isReversal } from '../../../store/entries.ts';
import { type CheckpointId, shortId } from '../../../store/ids.ts';
import { type Advice, type Caveats, changesNothing } from '../plan.ts';
import { aboutAgents, aboutConversation } from './agent.ts';
import { aboutAuthors, othersChangesLeft } from './authors.ts';
import { aboutFiles } from './files.ts';
import { aboutGit } from './git.ts';
import { aboutOutsideEdits, outOfReach } from './out-of-reach.ts';
import { alert, remark, type Subject, warning } from './subject.ts';

function* aboutOperation({ project, plan }: Subject): Iterable<Advice> {
  const { kind, request, goal } = plan;
  const timeline = Timeline.of(project.store);
  const target = timeline.find(plan.target);
  if (kind === 'restore' && goal && target && isLocal(target) && takenAt(target, 'prompt', 'pre-tool')?.partial)
    yield alert('Recording began in the middle of this turn. Whatever it had changed by then stays.');

  // The operation may have been another session's, or long ago.
  const original = target && isReversal(kind) && !plan.isPart && timeline.originalOperation(target.id);
  if (original) yield remark(`That was: ${original.description}.`);

  if (request.kind === 'switch' && request.conversationOnly && target && target.tree !== plan.basis.snapshot.tree)
    yield warning(`These files become those of ${request.branch}. Its own stay at checkpoint ${shortId(target.id)}.`);

  if (goal?.kind === 'merge' && !goal.base)
    yield warning('The two have no state in common, so every file counts as new on both sides, and none is deleted.');
  if (kind === 'merge' && plan.isAlwaysRecorded && plan.kept.length === 0 && changesNothing(plan))
    yield warning(
      'These files have that work already. The merge is only recorded, so that the next one starts from here.',
    );
}

function* aboutReview({ plan }: Subject): Iterable<Advice> {
  const { request } = plan;
  if (request.kind !== 'review') return;
  if (request.staged.length > 0)
    yield warning(`What is staged stays as it is. Stage ${listPaths(request.staged)} again before you commit.`);
  if (!plan.tellsAgent) yield warning('The agent is not told, because notes.enabled is off.');
}

/** With a path, a restore keeps to one place. */
function restoreAlone({ project, checkpoint }: { project: string; checkpoint: CheckpointId }): string {
  return shellLine(['rewind-tui', '-C', project, 'restore', shortId(checkpoint), '--', '.']);
}

function* aboutPlaces({ plan, uncovered }: Subject): Iterable<Advice> {
  for (const place of uncovered) {
    const { project } = place;
    const name = basename(project);
    if (place.cause === 'other-part')
      yield warning(`That had a part in ${name} too, which stays. For it, run \`${commandIn(project, plan.kind)}\`.`);
    else if (place.cause === 'entered-late')
      yield warning(`A command moved to ${project} as it ran. Whatever that command changed there stays.`);
    else if (place.cause === 'not-asked')
      yield warning(`The agent's changes in ${name} stay. To take those back too, run \`${restoreAlone(place)}\`.`);
    else
      yield warning(
        `The agent also worked in ${project}, which has been deleted since. To bring that back, run \`${restoreAlone(place)}\`.`,
      );
  }
  if (plan.keepsWorktree) yield warning('This worktree has been worked in since it came back, so it stays as it is.');
  if (plan.bringsBack) {
    const { branch, commit, branchWas, leftBranch } = plan.bringsBack;
    const head = branch ? `on the branch ${branch}` : 'with a detached HEAD';
    yield warning(`This worktree was removed. It comes back ${head}, with its files as they were last recorded.`);
    if (branchWas?.commit)
      yield remark(`git: move the branch ${branch} from ${branchWas.commit.slice(0, 7)} to ${commit.slice(0, 7)}.`);
    if (leftBranch)
      yield warning(`The branch ${leftBranch} stays as it is, with any commits that the agent has made on it.`);
  }
}

export function advise(subject: Subject): Caveats {
  const { goal } = subject.plan;
  const left = othersChangesLeft(subject);
  const spares = goal?.kind === 'return' && goal.scope === 'default' && left.length > 0;
  const advice = [
    ...aboutOperation(subject),
    ...aboutPlaces(subject),
    ...(spares ? [remark("Changes that are not this agent's stay.")] : []),
    ...aboutAuthors(subject, left),
    ...aboutReview(subject),
    ...aboutFiles(subject),
    ...aboutOutsideEdits(subject),
    ...aboutGit(subject),
    ...aboutConversation(subject),
    ...aboutAgents(subject),
  ];
  return { ...outOfReach(subject), spares, advice };
}
