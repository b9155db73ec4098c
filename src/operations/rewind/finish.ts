// What follows an operation: the agent is restarted, or a note says how, and the user is told.

import { adapterFor } from '../../adapters/agents/registry.ts';
import { unlessUnreadable } from '../../adapters/agents/unreadable.ts';
import { toFailure } from '../../base/errors.ts';
import { shellLine } from '../../base/text.ts';
import { checkpointById } from '../../model/checkpoints.ts';
import type { SessionRef } from '../../store/entries.ts';
import { sessionRefOf } from '../../store/entries.ts';
import type { SessionId } from '../../store/ids.ts';
import { liveAgents } from '../../store/live-agents.ts';
import type { ResumeNote } from '../../store/resume-note.ts';
import { readResumeNote, saveResumeNote } from '../../store/resume-note.ts';
import { conversationOf, currentSession } from '../../store/summary.ts';
import type { Context } from '../context.ts';
import { listPaths } from '../inspect/digest.ts';
import type { Restarted, Resumable } from './agent-control.ts';
import { commandFor, type StoppedAgent } from './agent-control.ts';
import type { Applied } from './apply.ts';
import type { Resumption } from './codes.ts';
import { NOT_CARRIED_OUT, promptReminder, receiptFor } from './greetings.ts';
import { type HeldAgent, PausedAgent } from './paused-agent.ts';
import type { LeftFile } from './plan.ts';
import { conflictsOf, type Outcome, type Plan, writesFiles } from './plan.ts';
import { lastLaunch } from './resume.ts';
import { presentSetup, recordedSetup } from './setup.ts';
import { offerWayOn } from './way-on.ts';

/** The sessions of a conversation that hold what has been rewound, once it goes on in `session`. */
function sessionsLeftBehind(earlier: ResumeNote | null, session: SessionRef, plan: Plan | undefined): SessionId[] {
  const isRewind = plan?.kind === 'restore' || plan?.kind === 'undo' || plan?.kind === 'redo';
  const cut = isRewind && plan.conversation ? [plan.conversation.from, plan.conversation.anchor] : [];
  const all = new Set([...(earlier?.leftBehind ?? []), ...cut.map((each) => each.session)]);
  return [...all].filter((other) => other !== session.session);
}

/**
 * Records how to resume a session, which `plan` has moved the conversation to if it is given. Without a stopped agent,
 * the flags are those of the conversation's last process.
 */
function leaveResumeNote({ store }: Context, to: Resumable, stopped: HeldAgent | null, plan?: Plan): ResumeNote {
  const { session, prompt } = to;
  const conversation = conversationOf(store.summary(), session.session);
  const earlier = readResumeNote(store, conversation);
  const last = stopped?.process ?? lastLaunch(store, conversation);
  const note = {
    ...sessionRefOf(session),
    conversation,
    prompt,
    argv: last?.argv ?? [],
    hasLostFlags: last?.hasLostFlags,
    cwd: last?.cwd ?? store.project,
    // An agent that was never stopped may be on that very session still, when a rewind is undone.
    waiting:
      (plan !== undefined || stopped !== null) && !liveAgents(store).some((other) => other.session === session.session),
    oldSessionPrompted: false,
    leftBehind: sessionsLeftBehind(earlier, session, plan),
  };
  saveResumeNote(store, note);
  return note;
}

async function restart({ store }: Context, to: Resumable, stopped: StoppedAgent): Promise<Resumption> {
  const { prompt, session } = to;
  const { agent } = session;
  let restarted: Restarted;
  try {
    restarted = await stopped.restart(store, to);
  } catch (error) {
    return { kind: 'restart-failed', agent, cause: toFailure(error).message };
  }
  const pane = stopped.terminal.label;
  const needsBuffer = prompt && !restarted.prefilled;
  const copied = needsBuffer ? stopped.copy(prompt) : null;
  if (!restarted.isSeen) return { kind: 'started-unseen', agent, pane };
  const note = readResumeNote(store, conversationOf(store.summary(), session.session));
  if (note?.waiting) saveResumeNote(store, { ...note, waiting: false });
  if (needsBuffer) return { kind: 'restarted-with-buffer', agent, pane, prompt, copied };
  return { kind: 'restarted', agent, pane, prompt: prompt ? 'filled-in' : 'none' };
}

async function move({ store }: Context, to: Resumable, paused: PausedAgent): Promise<Resumption> {
  const { agent } = to.session;
  try {
    await paused.moveTo(store, to);
  } catch (error) {
    return { kind: 'move-failed', agent, cause: toFailure(error).message };
  }
  return { kind: 'moved', agent, prompt: to.prompt ? 'filled-in' : 'none' };
}

/** Starts the stopped agent on a session, if there is one. Either way a note says how to do it by hand. */
async function resume(project: Context, to: Resumable, stopped: HeldAgent | null, plan: Plan) {
  const note = leaveResumeNote(project, to, stopped, plan);
  const resumeCommand = shellLine(commandFor({ ...to, prompt: null }, note.argv).argv);
  if (stopped instanceof PausedAgent) return { resumeCommand, resumption: await move(project, to, stopped) };
  if (note.waiting && stopped) return { resumeCommand, resumption: await restart(project, to, stopped) };
  stopped?.release();
  const resumption: Resumption = note.waiting
    ? offerWayOn(project, plan.agent, to)
    : { kind: 'still-running', agent: to.session.agent };
  if (resumption.kind === 'switch-inside')
    saveResumeNote(project.store, { ...note, switchCommand: resumption.command });
  return { resumeCommand, resumption };
}

/** With no agent to restart, the digest waits for `resume`. */
function leaveDigest(project: Context, { owner }: Plan, digest: string): Resumption | null {
  const session = owner === undefined ? undefined : currentSession(project.store.summary(), owner);
  if (!session) return null;
  leaveResumeNote(project, { session, prompt: digest }, null);
  return { kind: 'digest-waits', agent: session.agent };
}

/** The digest of a merge that has been undone would be untrue. */
function withdrawDigest({ store }: Context, { target, owner }: Plan): void {
  const note = readResumeNote(store, owner);
  const undone = note?.prompt && checkpointById(store, target)?.begins?.kind;
  if (note && (undone === 'merge' || undone === 'pick')) saveResumeNote(store, { ...note, prompt: null });
}

const isFromInside = ({ agent }: Plan): boolean => agent !== null && agent.caller !== 'outside';

function withReceipt(to: Resumable, receipt: string, stopped: HeldAgent | null): Resumable {
  const isFilledIn = stopped instanceof PausedAgent || commandFor(to, []).prefilled;
  const reminder = to.prompt && !isFilledIn ? [promptReminder(to.prompt)] : [];
  return { ...to, greeting: [receipt, ...reminder].join('\n') };
}

/** `approved` is the plan as its caller made it, which alone knows who that was. */
export async function finish(
  project: Context,
  applied: Applied,
  stopped: HeldAgent | null,
  approved: Plan,
): Promise<Outcome> {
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
  const setup = applied.session ? recordedSetup(project.store, session) : presentSetup(project.store, session);
  const plain = { session, prompt: plan.conversation?.prompt ?? digest, ...setup };
  const to = isFromInside(approved) ? withReceipt(plain, receiptFor(plan, files), stopped) : plain;
  const { resumption, resumeCommand } = await resume(project, to, stopped, plan);
  if (!applied.session) return { ...files, conversation: null, resumption };
  const conversation = {
    agent: session.agent,
    session: session.session,
    transcript: adapterFor(session.agent).conversations.locate(session),
    resumeCommand,
    resumed: ['still-running', 'restarted', 'restarted-with-buffer', 'moved'].includes(resumption.kind),
  };
  return { ...files, conversation, resumption };
}

/** The store may be what failed, so it does without the agent's settings if it must. */
export async function restartAsItWas(project: Context, stopped: HeldAgent, approved: Plan): Promise<void> {
  const session = stopped.process;
  const greeting = isFromInside(approved) ? NOT_CARRIED_OUT : undefined;
  const to = { session, prompt: null, greeting, ...unlessUnreadable(() => presentSetup(project.store, session)) };
  try {
    if (stopped instanceof PausedAgent) await stopped.moveTo(project.store, to);
    else await stopped.restart(project.store, to);
  } catch {
    leaveResumeNote(project, to, stopped);
  }
}
