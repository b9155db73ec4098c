// A plan and its outcome in words, the same on the command line and in the browser.

import { adapterFor } from '../../adapters/agents/registry.ts';
import { count, headline } from '../../base/text.ts';
import { checkpointsNewestFirst } from '../../model/checkpoints.ts';
import type { Checkpoint, OperationKind } from '../../store/entries.ts';
import { shortId } from '../../store/entries.ts';
import type { Store } from '../../store/store.ts';
import type { Summary } from '../../store/summary.ts';
import { currentBranch } from '../../store/summary.ts';
import type { Request } from './plan.ts';
import { type AgentPlan, changesNothing, isMerging, type Outcome, type Plan, type PlannedFile } from './plan.ts';
import type { ConversationNote, ConversationPlan } from './plan-conversation.ts';
import { describeRestartObstacle } from './restart-words.ts';

export function verbOf({ after, conflict }: PlannedFile, { request }: Plan): string {
  if (conflict) return 'conflict';
  return after ? (isMerging(request.kind) ? 'change' : 'restore') : 'delete';
}

export const nounOf = (kind: OperationKind): string => (kind === 'restore' ? 'rewind' : kind);

/** A checkpoint as the end of the sentence "Rewind to …". */
function describeTarget({ id, trigger, description }: Checkpoint): string {
  if (trigger === 'prompt') return `before "${headline(description, 70)}"`;
  if (trigger === 'pre-tool') return `before ${headline(description, 70)}`;
  return `${shortId(id)} (${headline(description, 60)})`;
}

export const reversalTitle = ({ undo }: Summary, kind: 'undo' | 'redo'): string =>
  kind === 'undo' ? `Undo the last ${nounOf(undo.at(-1)?.kind ?? 'restore')}` : 'Redo what was undone';

/** The last operation may have been another session's, or long ago. */
export function whatIsUndone(store: Store, safety: Checkpoint): string[] {
  for (const { id, completes, description } of checkpointsNewestFirst(store)) {
    if (completes?.safety === safety.id) return [`That was: ${description}.`];
    if (id === safety.id) break;
  }
  return [];
}

/** What an operation is called before it is done, and after. */
export function nameOperation(
  summary: Summary,
  request: Request,
  target: Checkpoint,
  half: string,
): { title: string; done: string } {
  const { kind, branch, fromNow, worktree } = request;
  const [place, work] = [describeTarget(target), `"${headline(target.description, 70)}"`];
  const last = nounOf(summary.undo.at(-1)?.kind ?? 'restore');
  const isNew = !summary.branches.some(({ name }) => name === branch);
  const from = fromNow ? '' : ` from ${place}`;
  const [title = '', done = ''] = {
    restore: [`Rewind to ${place}`, worktree ? `Started the worktree ${worktree}` : `Rewound ${half}to ${place}`],
    revert: [`Revert ${work}, and keep later work`, `Reverted ${work}`],
    pick: [`Pick ${work}`, `Picked ${work}`],
    merge: [`Merge ${branch} into ${currentBranch(summary)}`, `Merged ${branch}`],
    switch: isNew
      ? [`Start the branch ${branch}${from}`, `Started the branch ${branch}${from}`]
      : [`Switch to ${branch}`, `Switched to ${branch}`],
    undo: [reversalTitle(summary, 'undo'), `Undid the ${last}`],
    redo: [reversalTitle(summary, 'redo'), 'Redid what was undone'],
  }[kind];
  return { title, done };
}

/** The folder changes that no file's row already implies. */
export function looseFolders({ files, folders }: Plan): { verb: string; path: string }[] {
  return folders
    .filter(
      ({ path, before, after }) =>
        (before !== null && after !== null) || !files.some((file) => `${file.path}/`.startsWith(`${path}/`)),
    )
    .map(({ path, after }) => ({ verb: after === null ? 'delete' : 'restore', path: `${path}/` }));
}

function conversationWords({ method, abandons }: ConversationPlan, { request, branch }: Plan): string {
  if (request.fromNow) return 'Forks the conversation here';
  if (request.kind === 'switch') return `Leaves this conversation for that of ${branch}`;
  const turns = count(abandons.length, 'turn');
  if (method === 'switch' || method === 'put-back') {
    return `Returns to the conversation as it was${abandons.length > 0 ? `, leaving ${turns} behind` : ''}`;
  }
  const drops = abandons.length > 0 ? `Drops ${turns}` : 'Cuts the conversation there';
  if (method === 'fresh') return `${drops}, which leaves a fresh session`;
  return method === 'in-place' ? `${drops} from the transcript itself, after a backup` : drops;
}

export function describeConversationNote(note: ConversationNote): string {
  switch (note.kind) {
    case 'subagent':
      return 'A subagent cannot be resumed part-way. The main conversation goes back to where it was at that moment.';
    case 'whole-turn':
      return `${adapterFor(note.agent).title} can only be cut between turns, so its conversation goes back to before this turn's prompt.`;
    case 'remote-copy':
      return `${adapterFor(note.agent).title} syncs sessions to ${note.service}, whose copy may still hold what is cut. A new session is safer.`;
  }
}

function restartWords(agent: AgentPlan & { action: 'restart' }, { conversation, request }: Plan): string {
  const ready = conversation?.prompt
    ? ' with that prompt ready to edit'
    : request.digest
      ? ' with a digest of that work filled in, unsent'
      : '';
  return `restarts ${agent.process.agent} in pane ${agent.terminal.label}${ready}.${agent.working ? ` That stops ${agent.process.agent} in mid-turn.` : ''}`;
}

/** What becomes of the conversation and the agent. */
export function summarise(plan: Plan): string {
  const { conversation, agent } = plan;
  if (changesNothing(plan)) return 'Nothing would change.';
  const start = conversation ? conversationWords(conversation, plan) : 'Leaves the conversation as it is';
  if (agent?.action === 'restart') return `${start}, and ${restartWords(agent, plan)}`;
  if (!conversation) return plan.owner || agent ? `${start}.` : '';
  const why = agent?.reason
    ? ` ${agent.process.agent} is not restarted, because ${describeRestartObstacle(agent.reason)}. Afterwards quit it and`
    : ' Afterwards';
  return `${start}.${why} run \`rewind-tui resume\`.`;
}

export function summariseOutcome(
  { written, deleted, conversation, conflicts }: Outcome,
  { request, branch }: Plan,
): string {
  const parts = [
    branch && `now on ${branch}`,
    written.length > 0 && `${isMerging(request.kind) ? 'changed' : 'restored'} ${count(written.length, 'file')}`,
    deleted.length > 0 && `deleted ${count(deleted.length, 'file')}`,
    conversation && 'moved the conversation',
    conflicts.length > 0 && `${count(conflicts.length, 'conflict')} to resolve: ${headline(conflicts.join(', '), 200)}`,
  ].filter(Boolean);
  const text = parts.join(', ') || 'no file changed';
  return `${text[0]?.toUpperCase()}${text.slice(1)}.`;
}
