// What follows an operation: the agent is restarted, or a note says how, and the user is told.

import { adapterFor } from '../../adapters/agents/registry.ts';
import { toFailure } from '../../base/errors.ts';
import { shellLine } from '../../base/text.ts';
import type { SessionRef } from '../../store/entries.ts';
import { knownAgents, liveAgents } from '../../store/live-agents.ts';
import { readResumeNote, saveResumeNote } from '../../store/resume-note.ts';
import { conversationOf, currentSession } from '../../store/summary.ts';
import type { Project } from '../context.ts';
import { listPaths } from '../inspect/digest.ts';
import { commandFor, type StoppedAgent } from './agent-control.ts';
import type { Applied } from './apply.ts';
import { conflictsOf, type Outcome, type Plan } from './plan.ts';

/** Records how to resume a session. Without a stopped agent, the flags are those of the conversation's last process. */
function leaveResumeNote(
  { store }: Project,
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

/** Starts the stopped agent on a session if there is one, and says what the user has to know. */
async function resume(project: Project, session: SessionRef, prompt: string | null, stopped: StoppedAgent | null) {
  const { argv, waiting } = leaveResumeNote(project, session, prompt, stopped);
  const byHand = 'run `rewind-tui resume`';
  const resumeCommand = shellLine(commandFor(session, argv, null).argv);
  const result = (resumed: boolean, ...notes: string[]) => ({ resumeCommand, resumed, notes });
  if (!waiting) return result(true, `${session.agent} is still running on that session.`);
  if (!stopped) return result(false, `Quit ${session.agent} if it is running, and ${byHand}.`);
  let prefilled: boolean;
  try {
    ({ prefilled } = await stopped.restart(project.store, session, prompt));
  } catch (error) {
    return result(
      false,
      `${session.agent} could not be restarted: ${toFailure(error).message}. To start it, ${byHand}.`,
    );
  }
  const note = readResumeNote(project.store);
  if (note?.waiting) saveResumeNote(project.store, { ...note, waiting: false });
  const running = `${session.agent} is running again in pane ${stopped.terminal.label}`;
  if (!prompt) return result(true, `${running}.`);
  if (prefilled) return result(true, `${running}, with the prompt ready to edit.`);
  stopped.copyToBuffer(prompt);
  return result(true, `${running}. The prompt is in the ${stopped.pasteHint}.`);
}

/** With no agent to restart, the digest waits for `resume`. */
function leaveDigest(project: Project, { owner }: Plan, digest: string): string[] {
  const session = owner === undefined ? undefined : currentSession(project.store.summary(), owner);
  if (!session) return [];
  leaveResumeNote(project, session, digest, null, false);
  return [`\`rewind-tui resume\` starts ${session.agent} with a digest of that work filled in.`];
}

/** The digest of a merge that has been undone would be untrue. */
function withdrawDigest({ store }: Project, { request }: Plan): void {
  const note = readResumeNote(store);
  const undone = note?.prompt && store.journal.find(request.target)?.entry.begins?.kind;
  if (note && (undone === 'merge' || undone === 'pick')) saveResumeNote(store, { ...note, prompt: null });
}

export async function finish(
  project: Project,
  plan: Plan,
  applied: Applied,
  stopped: StoppedAgent | null,
): Promise<Outcome> {
  const { safety, written, deleted } = applied;
  const outcome = { safety, written, deleted, conflicts: conflictsOf(plan), kept: [...plan.kept, ...applied.kept] };
  const failures = applied.kept.map(({ path, reason }) => `${path} was left as it is: ${reason}.`);
  const session = applied.session ?? stopped?.process;
  const unresolved =
    outcome.conflicts.length > 0 ? ` These have conflicts to resolve: ${listPaths(outcome.conflicts)}.` : '';
  const digest = plan.request.digest && plan.request.digest + unresolved;
  if (plan.request.kind === 'undo' && !applied.session) withdrawDigest(project, plan);
  if (!session)
    return {
      ...outcome,
      conversation: null,
      notes: [...failures, ...(digest ? leaveDigest(project, plan, digest) : [])],
    };
  const { notes, ...resumption } = await resume(project, session, plan.conversation?.prompt ?? digest ?? null, stopped);
  const transcript = adapterFor(session.agent).conversations.locate(session);
  const conversation = applied.session && { agent: session.agent, session: session.session, transcript, ...resumption };
  return { ...outcome, conversation, notes: [...failures, ...notes] };
}

/** Needs nothing from the store, which may be what failed. */
export async function restartAsItWas(project: Project, stopped: StoppedAgent): Promise<void> {
  try {
    await stopped.restart(project.store, stopped.process, null);
  } catch {
    leaveResumeNote(project, stopped.process, null, stopped);
  }
}
