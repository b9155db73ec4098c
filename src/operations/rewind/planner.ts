// Works out a plan from a request. It writes nothing but objects, and takes no lock.

import { join, relative, resolve } from 'node:path';
import { resolveLinks } from '../../base/files.ts';
import { isWithin } from '../../base/project-paths.ts';
import { tipsLostSince } from '../../model/lineage.ts';
import { conversationAskedFrom } from '../agents/present-conversation.ts';
import type { Context } from '../core/context.ts';
import { contextAt } from '../core/context.ts';
import { virtualUpTo } from '../core/virtual-checkpoints.ts';
import { advise } from './advice/advise.ts';
import type { Subject } from './advice/subject.ts';
import type { Obstacle } from './codes.ts';
import { planFiles } from './files/goal.ts';
import { changesGit, type GitMove } from './git/plan-git.ts';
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
import { changesNothing, hasCaveats } from './plan.ts';
import { adoptOnlyLiveAgent, planAgentsAndObstacle } from './plan-agent.ts';
import type { ExecutionOptions, OperationRequest } from './request.ts';
import type { Share } from './spread.ts';
import { nextNumber, spread } from './spread.ts';
import { isUsedSinceReturn, planWorktreeReturn } from './worktree-return.ts';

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

/** What one place's plan takes from the whole. */
type Whole = Pick<Plan, 'asked' | 'isInAskedStore' | 'cwd' | 'elsewhere' | 'isPart'>;

type Places = Pick<Subject, 'covered' | 'uncovered'>;

function proposeWithFiles(project: Context, request: OperationRequest, options: ExecutionOptions) {
  const proposal = propose(project, request);
  const planned = planFiles(project, proposal.goal, options);
  if (!proposal.removesWorktree || !isUsedSinceReturn(project, proposal, planned.plan)) return { proposal, planned };
  const withoutFiles = { ...proposal, goal: null, removesWorktree: false, keepsWorktree: true };
  return { proposal: withoutFiles, planned: planFiles(project, null) };
}

function planIn(
  project: Context,
  request: OperationRequest,
  options: ExecutionOptions,
  whole: Whole,
  places: Places,
): Plan {
  const { host, store } = project;
  // These are read first, so that whatever happens while the plan is made counts as having happened after it.
  const generation = store.generation();
  const head = store.summary().head?.id ?? null;
  const { proposal, planned } = proposeWithFiles(project, request, options);
  const bringsBack = planWorktreeReturn(project, proposal, options.git !== 'none');
  const { plan: files, ...findings } = planned;
  const { present } = findings;
  const draft = adoptOnlyLiveAgent(project, { ...whole, ...proposal, ...files }, options);
  const { agent, obstacle } = planAgentsAndObstacle(project, draft, options);
  const isMerge = proposal.kind === 'merge';
  // If a merge had to leave files as they are, it is not recorded for its own sake, so that it can be tried again.
  const isRecorded = proposal.isAlwaysRecorded === true && !(isMerge && files.kept.length > 0);
  const plan = {
    ...whole,
    ...draft,
    putsBack: [
      ...(proposal.branch && proposal.target ? tipsLostSince(store, proposal.target) : []),
      ...(proposal.putsBack ?? []),
    ],
    request,
    options,
    project: store.project,
    askedIn: whole.isPart ? undefined : conversationAskedFrom(host, store),
    number: nextNumber(store, proposal.conversation?.conversation ?? draft.owner),
    bringsBack,
    virtual: virtualUpTo(store, proposal.target),
    basis: { head, snapshot: present.snapshot, git: present.git, generation },
    agent,
    obstacle: obstacle ?? obstacleElsewhere(whole.elsewhere),
    // Running an operation is also what closes one that was cut short.
    isNeedless: changesNothing(draft) && !isRecorded && !store.summary().unfinished,
  };
  return { ...plan, ...advise({ ...findings, ...places, project, plan }) };
}

function obstacleElsewhere(parts: readonly Plan[]): Obstacle | null {
  const { obstacle = null, project = '' } = parts.find((part) => part.obstacle) ?? {};
  if (obstacle?.kind !== 'same-lines') return obstacle;
  return { ...obstacle, paths: obstacle.paths.map((path) => join(project, path)) };
}

/** The options with only the paths that are in one of some places. A worktree may lie inside another. */
export function optionsFor(
  root: string,
  roots: readonly string[],
  { project, options }: Plan['asked'],
): ExecutionOptions {
  const inner = roots.filter((other) => other !== root && isWithin(other, root));
  const own = (paths: readonly string[] | undefined) =>
    paths?.flatMap((path) => {
      const full = resolve(project, path);
      return isWithin(full, root) && !inner.some((other) => isWithin(full, other)) ? relative(root, full) : [];
    });
  return {
    ...options,
    except: own(options.except),
    include: own(options.include),
    changedBefore: own(options.changedBefore),
  };
}

/** Worktrees share their refs, so one that a part has to leave may be another part's to move. */
function withoutRefsMovedIn(parts: readonly Plan[], plan: Plan): Plan {
  if (!plan.git) return plan;
  const moves = parts.flatMap(({ git }) => (changesGit(git) ? git.moves : []));
  // A worktree that comes back or goes again sees to its own branch.
  const heads = parts.map(({ bringsBack, removesWorktree, basis }) => (removesWorktree ? basis.git : bringsBack));
  const branches = heads.flatMap((head) => (head?.branch ? `refs/heads/${head.branch}` : []));
  const isSeenTo = ({ name, from }: GitMove) =>
    branches.includes(name) || moves.some((move) => move.name === name && move.from === from);
  const left = plan.git.left.filter((move) => !isSeenTo(move));
  return { ...plan, git: { ...plan.git, left } };
}

export function planOperation(here: Context, request: OperationRequest, options: ExecutionOptions = {}): Plan {
  const asked = { project: here.store.project, request, options };
  const { main, others, uncovered } = spread(here, request);
  const covered = [main, ...others].map(({ store }) => store.project);
  const cwd = resolveLinks(here.host.cwd);
  const plan = (share: Share, elsewhere: readonly Plan[]): Plan => {
    const { store } = share;
    const isPart = share !== main;
    const whole = { asked, cwd, elsewhere, isPart, isInAskedStore: store.folder === here.store.folder };
    const context = store.project === asked.project ? here : contextAt(here, store);
    const project = { ...context, named: options.conversation };
    const places = { covered, uncovered: isPart ? [] : uncovered };
    return planIn(project, share.request, optionsFor(store.project, covered, asked), whole, places);
  };
  const elsewhere = others
    .map((share) => plan(share, []))
    .filter((part) => !part.isNeedless || part.kept.length > 0 || hasCaveats(part));
  const whole = plan(main, elsewhere);
  const { number, askedIn } = whole;
  const parts = [whole, ...elsewhere];
  return {
    ...withoutRefsMovedIn(parts, whole),
    elsewhere: elsewhere.map((part) => ({ ...withoutRefsMovedIn(parts, part), number, askedIn })),
  };
}
