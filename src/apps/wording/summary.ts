// What a plan will do to the conversation and the agent, and what it did, in a sentence or two.

import { count, headline, listPaths } from '../../base/text.ts';
import {
  type AgentProcess,
  adapterFor,
  type ConversationPlan,
  changesNothing,
  type LostAgent,
  type Outcome,
  type Plan,
  type Resumption,
  startsFromNow,
} from '../../operations/index.ts';
import { describeLeft, mergesFiles, verbOf } from './files.ts';
import { gitFailures } from './git.ts';
import { describeLost, omittedName } from './private.ts';
import { describeManualResume, describeResumption, describeTerminal } from './resumption.ts';

function conversationWords({ method, abandons }: ConversationPlan, { kind, request, branch }: Plan): string {
  if (startsFromNow(request)) return 'Forks the conversation here';
  if (kind === 'switch') return `Leaves this conversation for that of ${branch}`;
  const dropped = abandons.length;
  const turns = count(dropped, 'turn');
  if (method === 'switch' || method === 'put-back')
    return `Returns to the conversation as it was${dropped > 0 ? `, leaving ${turns} behind` : ''}`;
  const drops = dropped > 0 ? `Drops ${turns}` : 'Cuts the conversation there';
  if (method === 'fresh') return `${drops}, which leaves a fresh session`;
  return method === 'in-place' ? `${drops} from the transcript itself, after a backup` : drops;
}

function filledIn({ conversation, digest }: Plan, { agent, session }: AgentProcess, isMoved: boolean): string {
  const prompt = conversation?.prompt ?? digest;
  if (!prompt) return '';
  const { startCommand } = adapterFor(agent).controller;
  const prefilled = isMoved || startCommand([], { session, isNew: false, prompt }).prefilled;
  if (conversation?.prompt) return ` with that prompt ready to ${prefilled ? 'edit' : 'paste'}`;
  return ` with a summary of that work ${prefilled ? 'filled in, unsent' : 'ready to paste'}`;
}

/** Such as "3 files: 2 to restore, 1 to delete." It is empty when the plan has no file. */
export function describeTotals(plan: Plan): string {
  const verbs = [...plan.files.map((file) => verbOf(file, plan)), ...plan.kept.map(() => 'leave')];
  if (verbs.length === 0) return '';
  const parts = ['restore', 'change', 'delete', 'conflict', 'leave'].flatMap((verb) => {
    const amount = verbs.filter((other) => other === verb).length;
    if (amount === 0) return [];
    return verb === 'conflict' ? `${amount} with conflicts` : `${amount} to ${verb}`;
  });
  return `${count(verbs.length, 'file')}: ${parts.join(', ')}.`;
}

export function summarise(plan: Plan): string {
  const { conversation, agent } = plan;
  if (changesNothing(plan)) return plan.kind === 'review' ? 'No file changes.' : 'Nothing would change.';
  const start = conversation ? conversationWords(conversation, plan) : 'Leaves the conversation as it is';
  const name = agent?.process.agent;
  if (agent?.action === 'restart') {
    const warning = agent.working ? ` That stops ${name} in mid-turn.` : '';
    const { kind, label } = agent.terminal;
    const action = kind === 'plugin' ? `takes ${name} there as it runs` : `restarts ${name} ${describeTerminal(label)}`;
    return `${start}, and ${action}${filledIn(plan, agent.process, kind === 'plugin')}.${warning}`;
  }
  if (!conversation) return plan.owner || agent ? `${start}.` : '';
  return `${start}. ${describeManualResume(agent)}`;
}

export function summariseOutcome({ written, deleted, conversation, conflicts, git }: Outcome, plan: Plan): string {
  const vanished = plan.vanished.map(omittedName);
  const inGit = plan.git?.heldUpBy ? 'took git back in part' : 'took git back';
  const parts = [
    plan.branch && `now on ${plan.branch}`,
    written.length > 0 && `${mergesFiles(plan) ? 'changed' : 'restored'} ${count(written.length, 'file')}`,
    deleted.length > 0 && `deleted ${count(deleted.length, 'file')}`,
    git?.done.length && (plan.git?.rebuilds ? 'rebuilt the repository' : inGit),
    conversation && 'moved the conversation',
    vanished.length > 0 && `could not bring back ${listPaths(vanished, 3)}`,
    conflicts.length > 0 && `${count(conflicts.length, 'conflict')} to resolve: ${headline(conflicts.join(', '), 200)}`,
  ].filter(Boolean);
  const text = parts.join(', ') || 'no file changed';
  return `${text[0]?.toUpperCase()}${text.slice(1)}.`;
}

const isLost = (resumption: Resumption | null): resumption is LostAgent =>
  resumption?.kind === 'restart-failed' || resumption?.kind === 'move-failed';

/** What has gone wrong so badly that it is said first, before what was done. */
export function outcomeAlarms({ resumption }: Outcome, plan: Plan): string[] {
  const alarms = isLost(resumption) ? [describeResumption(resumption)] : [];
  return plan.lost.length > 0 ? [...alarms, describeLost(plan.lost)] : alarms;
}

/** It has not done all that was asked, so a command exits 1. */
export function fallsShort(outcome: Outcome, plan: Plan): boolean {
  const { conflicts, kept, git } = outcome;
  const isLeftUndone = kept.some(({ reason }) => reason.kind === 'write-failed' || reason.kind === 'database-open');
  return isLeftUndone || outcomeAlarms(outcome, plan).length + conflicts.length + (git?.failed.length ?? 0) > 0;
}

/** What else the user should know, or do next. */
export function outcomeNotes({ kept, git, resumption, ownFilesLeft = [] }: Outcome): string[] {
  const unplanned = kept.filter(({ reason }) =>
    ['write-failed', 'keeps-changing', 'database-open'].includes(reason.kind),
  );
  const notes = unplanned.map(({ path, reason }) => `${path} was left as it is: ${describeLeft(reason)}.`);
  notes.push(...gitFailures(git));
  if (ownFilesLeft.length > 0)
    notes.push(`The agent's own ${listPaths(ownFilesLeft)} had other changes too, and stayed.`);
  return resumption && !isLost(resumption) ? [...notes, describeResumption(resumption)] : notes;
}
