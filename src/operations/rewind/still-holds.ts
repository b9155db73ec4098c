// Checks that a plan that was shown still describes what would happen.
//
// Usually nothing has moved, and one scan proves it. If files have changed, the code half alone is worked out again. It
// is accepted when it does the same, or differs only by what the plan's own agent has written since in the same turn:
// a user who rewinds an agent at work means that too. A file that keeps changing, as a server's log does, would hold up
// the rest for ever, so it is left as it is and named. So is one that the plan did not list, if it changes as the agent and
// its jobs end: they may delete a lock or a temporary file.

import { sameHead } from '../../adapters/git/repository.ts';
import { Refusal } from '../../base/errors.ts';
import { withActions } from '../../base/hint.ts';
import type { Claim } from '../../model/attribution.ts';
import { promptsSince } from '../../model/conversations.ts';
import { Timeline } from '../../model/timeline.ts';
import { intentOf } from '../../store/checkpoint-facts.ts';
import { isReversal } from '../../store/entries.ts';
import { INDEX } from '../../store/git-values.ts';
import { DamagedObject } from '../../store/objects.ts';
import { sameSnapshot } from '../../store/snapshot.ts';
import type { Store } from '../../store/store.ts';
import { conversationOf } from '../../store/summary.ts';
import { sameItem } from '../../store/trees.ts';
import { type HeldAgent, PausedAgent } from '../agents/paused-agent.ts';
import type { Context } from '../core/context.ts';
import { isAnyDatabaseOpen } from './files/databases.ts';
import { planFiles } from './files/goal.ts';
import { changesGit } from './git/plan-git.ts';
import type { FilesPlan, LeftFile, Plan, PlannedFile } from './plan.ts';
import { planAgentsAndObstacle } from './plan-agent.ts';
import { planForkAtEnd } from './plan-conversation.ts';
import type { Present } from './present.ts';
import { observe, ownershipSince } from './present.ts';
import { startsFromNow } from './request.ts';

export interface Checked {
  /** The plan, with anything that its own agent has added. */
  readonly plan: Plan;
  readonly present: Present;
}

const LOG_FILE = /\.log$|(^|\/)nohup\.out$/;

const sameAction = (a: PlannedFile | undefined, b: PlannedFile | undefined): boolean =>
  !a === !b && sameItem(a?.before, b?.before) && sameItem(a?.after, b?.after);

export function differingPaths(shown: FilesPlan, fresh: FilesPlan): string[] {
  const [a, b] = [shown, fresh].map(({ files }) => new Map(files.map((file) => [file.path, file])));
  return [...shown.files, ...fresh.files]
    .map(({ path }) => path)
    .filter((path) => !sameAction(a?.get(path), b?.get(path)));
}

function isOwnAgentsDoing(project: Context, plan: Plan, present: Present, paths: readonly string[]): boolean {
  const { store } = project;
  const { basis, agent } = plan;
  const author = agent ? conversationOf(store.summary(), agent.process.session) : plan.owner;
  if (author === undefined || promptsSince(store, basis.head).some(({ conversation }) => conversation === author))
    return false;
  try {
    const ownership = ownershipSince(project, basis.head, present, author, 'agent');
    const [then, now] = [store.snapshots.view(basis.snapshot), store.snapshots.view(present.snapshot)];
    return paths.every((path) => {
      if (sameItem(then.file(path), now.file(path))) return false;
      // A file that came and went within one step is in no checkpoint, so its author is unknown. It counts as the
      // agent's if the agent was at work.
      return ownership.onlyOwnerSince(path, then.file(path)) ?? agent?.working === true;
    });
  } catch (error) {
    // No checkpoint holds the preview's snapshot, so clean-up may have taken it.
    if (error instanceof DamagedObject) return false;
    throw error;
  }
}

/**
 * By default only the rewound steps' own moves go back. So while their agent is at work, and may go on committing, it is
 * enough that git ends in the same state.
 */
function gitWorkOf({ git }: FilesPlan, { agent, options }: Plan): string {
  if (!changesGit(git)) return '';
  if (!agent?.working || options.git || git.mayFetch) return JSON.stringify([git.moves, git.remotes]);
  const ends = git.moves.flatMap(({ name, to }) => (name === INDEX ? [] : [[name, to]]));
  return JSON.stringify([ends, git.result.staged]);
}

function checkFiles(project: Context, plan: Plan, stopped: readonly Claim[], isHeld: boolean): Checked | null {
  const { basis } = plan;
  const present = observe(project, plan.alsoCaptured, stopped);
  const isSame = sameSnapshot(present.snapshot, basis.snapshot) && sameHead(present.git, basis.git);
  if (!plan.goal || (isSame && project.store.generation() === basis.generation)) return { plan, present };
  const { except = [], changedBefore = [] } = plan.options;
  let fresh = planFiles(project, plan.goal, plan.options, stopped);
  if (gitWorkOf(plan, plan) !== gitWorkOf(fresh.plan, plan)) return null;
  const shown = new Set(plan.files.map(({ path }) => path));
  const isCleanedUp = (path: string) => isHeld && !project.store.snapshots.view(fresh.present.snapshot).file(path);
  const holdsWithout = (paths: readonly string[]) => {
    const isSettled = (path: string) => paths.includes(path) || (shown.has(path) && isCleanedUp(path));
    const differing = differingPaths(plan, fresh.plan).filter((path) => !isSettled(path));
    return differing.length === 0 || isOwnAgentsDoing(project, plan, fresh.present, differing);
  };
  if (holdsWithout([])) return { plan: { ...plan, ...fresh.plan }, present: fresh.present };

  const changing = differingPaths(plan, fresh.plan).filter(
    (path) => LOG_FILE.test(path) || changedBefore.includes(path) || (isHeld && !shown.has(path)),
  );
  if (changing.length === 0) return null;
  fresh = planFiles(project, plan.goal, { ...plan.options, except: [...except, ...changing] }, stopped);
  if (!holdsWithout(changing)) return null;
  const kept = fresh.plan.kept.map(
    (file): LeftFile => (changing.includes(file.path) ? { ...file, reason: { kind: 'keeps-changing' } } : file),
  );
  return { plan: { ...plan, ...fresh.plan, kept }, present: fresh.present };
}

/** No other operation has come in between, and no turn would be dropped that the plan did not name. */
function isJournalAsPlanned(
  store: Store,
  { basis, kind, conversation, request }: Plan,
  held?: HeldAgent | null,
): boolean {
  const since = Timeline.of(store).since(basis.head);
  if (isReversal(kind) && since.some((checkpoint) => intentOf(checkpoint))) {
    throw new Refusal(
      'plan-changed',
      'Another rewind has happened since the plan was shown. Nothing was written.',
      withActions`${kind} again.`,
    );
  }
  if (since.some((checkpoint) => intentOf(checkpoint))) return false;
  if (!conversation || startsFromNow(request)) return true;
  const latest = Timeline.of(store).lineage.tipOf(conversation.conversation)?.turn;
  return latest === conversation.latestTurn || (held instanceof PausedAgent && latest === held.latestTurn);
}

/**
 * Null when the plan no longer holds. `stopped` has the claims of an agent that we have just stopped, since it was at
 * work until then.
 */
export function stillHolds(
  project: Context,
  approved: Plan,
  stopped: readonly Claim[],
  held?: HeldAgent | null,
): Checked | null {
  if (!isJournalAsPlanned(project.store, approved, held)) return null;
  const checked = checkFiles(project, approved, stopped, Boolean(held));
  if (!checked || isAnyDatabaseOpen(project.store.project, checked.plan.files)) return null;
  const { agent, obstacle } = planAgentsAndObstacle(project, checked.plan, approved.options);
  const announced = approved.agent?.action === 'restart' ? approved.agent.process.pid : undefined;
  if (obstacle || (agent?.action === 'restart' && agent.process.pid !== announced)) return null;
  // A new branch forks the conversation at its end, which may have moved since the plan was made.
  const { request, conversation, owner } = approved;
  const fork = conversation && startsFromNow(request) ? planForkAtEnd(project, owner) : conversation;
  return { plan: { ...checked.plan, agent, conversation: fork }, present: checked.present };
}
