// What follows an operation: the agent is restarted, or a note says how, and the user is told.

import { adapterFor } from '../../adapters/agents/registry.ts';
import { toFailure } from '../../base/errors.ts';
import { shellLine } from '../../base/text.ts';
import { checkpointById } from '../../model/checkpoints.ts';
import type { SessionRef } from '../../store/entries.ts';
import { knownAgents, liveAgents } from '../../store/live-agents.ts';
import { readResumeNote, saveResumeNote } from '../../store/resume-note.ts';
import { conversationOf, currentSession } from '../../store/summary.ts';
import type { Context } from '../context.ts';
import { listPaths } from '../inspect/digest.ts';
import { commandFor, type StoppedAgent } from './agent-control.ts';
import type { Applied } from './apply.ts';
import type { Resumption } from './codes.ts';
import type { LeftFile } from './plan.ts';
import { conflictsOf, type Outcome, type Plan, writesFiles } from './plan.ts';

/** Records how to resume a session. Without a stopped agent, the flags are those of the conversation's last process. */
function leaveResumeNote(
  { store }: Context,
  session: SessionRef,
  prompt: string | null,
  stopped: StoppedAgent | null,
  hasMoved = true,
) {
  const summary = store.summary();
  const conversation = conversationOf(summary, session.session);
  const earlier = readResumeNote(store);
  const last =
    stopped?.process ??
    knownAgents(store).findLast((agent) => conversationOf(summary, agent.session) === conversation) ??
    (earlier?.conversation === conversation ? earlier : undefined);
  const { agent, transcript } = session;
  // An agent that was never stopped may be on that very session still, when a rewind is undone.
  const waiting = !liveAgents(store).some((other) => other.session === session.session);
  const note = {
    agent,
    session: session.session,
    transcript,
    conversation,
    prompt,
    waiting: waiting && hasMoved,
    oldSessionPrompted: false,
  };
  const launch = { argv: last?.argv ?? [], cwd: last?.cwd ?? store.project };
  saveResumeNote(store, { ...note, ...launch });
  return { ...launch, waiting };
}

async function restart(
  project: Context,
  session: SessionRef,
  prompt: string | null,
  stopped: StoppedAgent,
): Promise<Resumption> {
  const { agent } = session;
  let prefilled: boolean;
  try {
    ({ prefilled } = await stopped.restart(project.store, session, prompt));
  } catch (error) {
    return { kind: 'restart-failed', agent, cause: toFailure(error).message };
  }
  const note = readResumeNote(project.store);
  if (note?.waiting) saveResumeNote(project.store, { ...note, waiting: false });
  const pane = stopped.terminal.label;
  if (!prompt || prefilled) return { kind: 'restarted', agent, pane, prompt: prompt ? 'filled-in' : 'none' };
  stopped.copyToBuffer(prompt);
  return { kind: 'restarted-with-buffer', agent, pane, buffer: stopped.pasteHint };
}

/** Starts the stopped agent on a session, if there is one. Either way a note says how to do it by hand. */
async function resume(project: Context, session: SessionRef, prompt: string | null, stopped: StoppedAgent | null) {
  const { argv, waiting } = leaveResumeNote(project, session, prompt, stopped);
  const resumeCommand = shellLine(commandFor(session, argv, null).argv);
  if (waiting && stopped) return { resumeCommand, resumption: await restart(project, session, prompt, stopped) };
  const resumption: Resumption = { kind: waiting ? 'not-restarted' : 'still-running', agent: session.agent };
  return { resumeCommand, resumption };
}

/** With no agent to restart, the digest waits for `resume`. */
function leaveDigest(project: Context, { owner }: Plan, digest: string): Resumption | null {
  const session = owner === undefined ? undefined : currentSession(project.store.summary(), owner);
  if (!session) return null;
  leaveResumeNote(project, session, digest, null, false);
  return { kind: 'digest-waits', agent: session.agent };
}

/** The digest of a merge that has been undone would be untrue. */
function withdrawDigest({ store }: Context, { target }: Plan): void {
  const note = readResumeNote(store);
  const undone = note?.prompt && checkpointById(store, target)?.begins?.kind;
  if (note && (undone === 'merge' || undone === 'pick')) saveResumeNote(store, { ...note, prompt: null });
}

export async function finish(project: Context, applied: Applied, stopped: StoppedAgent | null): Promise<Outcome> {
  const { plan, safety, written, deleted } = applied;
  const failed = applied.kept.map(
    ({ path, reason }): LeftFile => ({ path, reason: { kind: 'write-failed', cause: reason } }),
  );
  const conflicts = conflictsOf(plan);
  const files = { safety, written, deleted, conflicts, kept: [...plan.kept, ...failed] };
  const unresolved = conflicts.length > 0 ? ` These have conflicts to resolve: ${listPaths(conflicts)}.` : '';
  const digest = plan.digest && writesFiles(plan) ? plan.digest + unresolved : null;
  if (plan.kind === 'undo' && !applied.session) withdrawDigest(project, plan);

  const session = applied.session ?? stopped?.process;
  if (!session) return { ...files, conversation: null, resumption: digest ? leaveDigest(project, plan, digest) : null };
  const { resumption, resumeCommand } = await resume(project, session, plan.conversation?.prompt ?? digest, stopped);
  if (!applied.session) return { ...files, conversation: null, resumption };
  const conversation = {
    agent: session.agent,
    session: session.session,
    transcript: adapterFor(session.agent).conversations.locate(session),
    resumeCommand,
    resumed: resumption.kind !== 'not-restarted' && resumption.kind !== 'restart-failed',
  };
  return { ...files, conversation, resumption };
}

/** Needs nothing from the store, which may be what failed. */
export async function restartAsItWas(project: Context, stopped: StoppedAgent): Promise<void> {
  try {
    await stopped.restart(project.store, stopped.process, null);
  } catch {
    leaveResumeNote(project, stopped.process, null, stopped);
  }
}
