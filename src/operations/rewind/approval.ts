// Holds an operation to the plan that was shown.

import { Refusal } from '../../base/errors.ts';
import { promptsSince } from '../../model/conversations.ts';
import { isReversal } from '../../store/entries.ts';
import { DamagedObject } from '../../store/objects.ts';
import { conversationOf } from '../../store/summary.ts';
import { sameItem } from '../../store/trees.ts';
import type { Project } from '../context.ts';
import { halvesOf, type Plan, PlanChanged, type PlannedFile, type Request } from './plan.ts';
import type { Prepared } from './planner.ts';
import { ownershipSince } from './present.ts';

const sameAction = (a: PlannedFile | undefined, b: PlannedFile | undefined): boolean =>
  !a === !b && sameItem(a?.before, b?.before) && sameItem(a?.after, b?.after);

/** Refuses unless the plan is still the approved one, but for what its own agent has written since in the same turn. */
export function checkStillApproved(project: Project, approved: Plan, { plan, present }: Prepared): void {
  if (plan.obstacle) throw new Refusal(plan.obstacle.message, plan.obstacle.hint);
  const [shown, fresh] = [approved, plan].map(({ files }) => new Map(files.map((file) => [file.path, file])));
  const differing = [...approved.files, ...plan.files]
    .map(({ path }) => path)
    .filter((path) => !sameAction(shown?.get(path), fresh?.get(path)));
  const stopsUnannounced =
    plan.agent?.action === 'restart' &&
    (approved.agent?.action !== 'restart' || approved.agent.process.pid !== plan.agent.process.pid);
  const dropsUnannounced = plan.conversation?.abandons.some((turn) => !approved.conversation?.abandons.includes(turn));
  if (stopsUnannounced || dropsUnannounced) throw new PlanChanged(plan);
  if (differing.length === 0) return;
  const author = approved.agent
    ? conversationOf(project.store.summary(), approved.agent.process.session)
    : approved.owner;
  const ownership = ownershipSince(project, approved.basis.head ?? '', present, author);
  const now = project.store.snapshots.view(present.snapshot);
  const isAgentsDoing = (path: string): boolean => {
    const then = project.store.snapshots.view(approved.basis.snapshot).file(path);
    // A file that came and went within one step is in no checkpoint.
    return (
      !sameItem(then, now.file(path)) && (ownership.onlyOwnerSince(path, then) ?? approved.agent?.working === true)
    );
  };
  try {
    const isSameTurn =
      author !== undefined &&
      !promptsSince(project.store, approved.basis.head).some(({ conversation }) => conversation === author);
    if (isSameTurn && differing.every(isAgentsDoing)) return;
  } catch (error) {
    // No checkpoint holds the preview's snapshot, so clean-up may have taken it.
    if (!(error instanceof DamagedObject)) throw error;
  }
  throw new PlanChanged(plan);
}

/** The halves are fixed as they were shown. An undo is refused if another operation has come in between. */
export function pinnedRequest({ store }: Project, { request, code, conversation, owner }: Plan): Request {
  if (isReversal(request.kind) && store.summary()[request.kind].at(-1)?.safety !== request.target) {
    throw new Refusal(
      'Another rewind has happened since the plan was shown. Nothing was written.',
      `Run \`rewind-tui ${request.kind}\` again.`,
    );
  }
  return { ...request, owner, halves: halvesOf(code, conversation !== null) };
}
