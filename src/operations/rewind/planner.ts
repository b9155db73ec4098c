// Works out a plan from a request. It writes nothing but objects and the record of an agent's process, and takes no lock.

import { resolveLinks } from '../../base/files.ts';
import { checkpointById, requireCheckpoint } from '../../model/checkpoints.ts';
import type { Context } from '../context.ts';
import { partsOf } from '../worktrees/conversation-parts.ts';
import { shareAgents } from '../worktrees/moved-agents.ts';
import { checkWorktreeRemains, removedWorktreeNotes } from '../worktrees/removed-worktree.ts';
import { workElsewhereNotes } from '../worktrees/work-elsewhere.ts';
import type { PlanNote } from './codes.ts';
import { planFiles } from './files/goal.ts';
import { proposeBranch } from './kinds/branch.ts';
import { proposeFill } from './kinds/fill.ts';
import { proposeMerge } from './kinds/merge.ts';
import { proposePick } from './kinds/pick.ts';
import { proposeReopen } from './kinds/reopen.ts';
import { proposeRestore } from './kinds/restore.ts';
import { proposeReversal } from './kinds/reversal.ts';
import { proposeRevert } from './kinds/revert.ts';
import { proposeReview } from './kinds/review.ts';
import { proposeSwitch } from './kinds/switch.ts';
import type { Plan, Proposal } from './plan.ts';
import { changesNothing } from './plan.ts';
import { adoptOnlyLiveAgent, planAgentsAndObstacle } from './plan-agent.ts';
import { conversationAskedFrom } from './present-conversation.ts';
import type { ExecutionOptions, OperationRequest } from './request.ts';

function propose(project: Context, request: OperationRequest): Proposal {
  switch (request.kind) {
    case 'restore':
      return proposeRestore(project, request);
    case 'revert':
      return proposeRevert(project, request);
    case 'review':
      return proposeReview(project, request);
    case 'pick':
      return proposePick(project, request);
    case 'merge':
      return proposeMerge(project, request);
    case 'switch':
      return proposeSwitch(project, request);
    case 'branch':
      return proposeBranch(project, request);
    case 'undo':
    case 'redo':
      return proposeReversal(project, request);
    case 'reopen':
      return proposeReopen(project, request);
    case 'fill':
      return proposeFill(project, request);
  }
}

/** What the operation leaves in other projects. One of a series leaves nothing, since the others see to that. */
function otherProjectsNotes(project: Context, request: OperationRequest, proposal: Proposal): PlanNote[] {
  const { kind, goal, companions = [] } = proposal;
  if (request.kind === 'restore' && goal?.paths.length === 0)
    return workElsewhereNotes(project, requireCheckpoint(project.store, request.target));
  return companions.map(({ root }) => ({ kind: 'part-elsewhere', project: root, command: kind }));
}

export function planOperation(project: Context, request: OperationRequest, options: ExecutionOptions = {}): Plan {
  const { store } = project;
  // These are read first, so that whatever happens while the plan is made counts as having happened after it.
  const generation = store.generation();
  const head = store.summary().head?.id ?? null;
  const proposal = propose(project, request);
  if (proposal.conversation) {
    const target = checkpointById(store, proposal.target ?? undefined);
    // A fill takes the conversation to a new folder, which is the way out that the refusal gives.
    if (target && request.kind !== 'fill') checkWorktreeRemains(project, target);
    const here = { store, conversation: proposal.conversation.conversation };
    shareAgents(partsOf(project.host, here), here);
  }
  const { plan: files, notes: aboutFiles, present } = planFiles(project, proposal.goal, options);
  const draft = adoptOnlyLiveAgent(project, { ...proposal, ...files }, options);
  const { agent, obstacle, notes: aboutAgents } = planAgentsAndObstacle(project, draft, options);

  const isMerge = proposal.kind === 'merge';
  // If a merge had to leave files as they are, it is not recorded for its own sake, so that it can be tried again.
  const isRecorded = proposal.isAlwaysRecorded === true && !(isMerge && files.kept.length > 0);
  const onlyRecorded: PlanNote[] = isMerge && isRecorded && changesNothing(draft) ? [{ kind: 'merged-already' }] : [];
  return {
    ...draft,
    request,
    options,
    project: store.project,
    cwd: resolveLinks(project.host.cwd),
    askedIn: conversationAskedFrom(project.host, store),
    basis: { head, snapshot: present.snapshot, git: present.git, generation },
    agent,
    obstacle,
    // Running an operation is also what closes one that was cut short.
    isNeedless: changesNothing(draft) && !isRecorded && !store.summary().unfinished,
    notes: [
      ...proposal.notes,
      ...(options.series ? [] : otherProjectsNotes(project, request, proposal)),
      ...(files.files.length > 0 ? removedWorktreeNotes(project) : []),
      ...aboutFiles,
      ...onlyRecorded,
      ...(proposal.conversation?.notes ?? []),
      ...aboutAgents,
    ],
  };
}
