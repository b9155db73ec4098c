// Brings an agent back after an operation, or after a failed attempt at one. A stopped agent is restarted and a paused
// one is moved. A note records the session, so that `rewind-tui resume` can open it if that fails.

import { unlessUnreadable } from '../../adapters/agents/unreadable.ts';
import { shellLine } from '../../base/text.ts';
import type { SessionRef } from '../../store/entries.ts';
import { sessionRefOf } from '../../store/entries.ts';
import type { SessionId } from '../../store/ids.ts';
import { agentsAround } from '../../store/live-agents.ts';
import type { ResumeNote } from '../../store/resume-note.ts';
import { readResumeNote, saveResumeNote } from '../../store/resume-note.ts';
import { conversationOf } from '../../store/summary.ts';
import { homeOf } from '../../store/visits.ts';
import { type LostAgent, lostAgent, tellInTerminal } from '../agents/lost-agent.ts';
import { type HeldAgent, PausedAgent, stopInstead } from '../agents/paused-agent.ts';
import type { Resumable } from '../agents/resumable.ts';
import { commandFor } from '../agents/resumable.ts';
import { lastLaunch } from '../agents/resume.ts';
import { presentSetup } from '../agents/setup.ts';
import { type Restarted, StoppedAgent } from '../agents/stopped-agent.ts';
import type { Context } from '../core/context.ts';
import type { Resumption } from './codes.ts';
import { NOT_CARRIED_OUT } from './greetings.ts';
import { offerManualResume } from './manual-resume.ts';
import type { Plan } from './plan.ts';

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
export function leaveResumeNote({ store }: Context, to: Resumable, stopped: HeldAgent | null, plan?: Plan): ResumeNote {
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
    // If a rewind did not stop the agent and is then undone, the agent is already on this session, and nothing waits.
    waiting:
      (plan !== undefined || stopped !== null) &&
      !agentsAround(store).some(({ process }) => process.session === session.session),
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
    return lostAgent('restart-failed', store.project, to.session, error);
  }
  const pane = stopped.terminal.label;
  const needsBuffer = prompt && !restarted.prefilled;
  const copied = needsBuffer ? stopped.copy(prompt) : null;
  if (!restarted.isSeen) return { kind: 'started-unseen', agent, pane };
  const note = readResumeNote(store, conversationOf(store.summary(), session.session));
  if (note?.waiting) saveResumeNote(store, { ...note, waiting: false });
  if (needsBuffer) return { kind: 'restarted-with-buffer', agent, pane, prompt, copied };
  return { kind: 'restarted', agent, pane, prompt: prompt ? 'filled-in' : 'none', whyNotMoved: stopped.whyNotMoved };
}

async function move(project: Context, to: Resumable, paused: PausedAgent, { options }: Plan): Promise<Resumption> {
  const { store } = project;
  const { agent } = to.session;
  try {
    await paused.moveTo(store, options.isSlashCommand ? { ...to, greeting: undefined } : to);
  } catch (error) {
    const stopped = await stopInstead(project, paused.process, error).catch(() => null);
    return stopped ? restart(project, to, stopped) : lostAgent('move-failed', store.project, to.session, error);
  }
  return { kind: 'moved', agent, prompt: to.prompt ? 'filled-in' : 'none' };
}

/** Starts the stopped agent on a session, if there is one. Either way a note says how to do it by hand. */
export async function bringBackAgent(project: Context, to: Resumable, stopped: HeldAgent | null, plan: Plan) {
  const note = leaveResumeNote(project, to, stopped, plan);
  const resumeCommand = shellLine(commandFor({ ...to, prompt: null }, note.argv).argv);
  if (stopped instanceof PausedAgent) return { resumeCommand, resumption: await move(project, to, stopped, plan) };
  if (note.waiting && stopped) return { resumeCommand, resumption: await restart(project, to, stopped) };
  stopped?.release();
  const resumption: Resumption = note.waiting
    ? offerManualResume(project, plan.agent, to)
    : { kind: 'still-running', agent: to.session.agent };
  if (resumption.kind === 'switch-inside')
    saveResumeNote(project.store, { ...note, switchCommand: resumption.command });
  return { resumeCommand, resumption };
}

export const isFromInside = ({ agent }: Plan): boolean => agent !== null && agent.caller !== 'outside';

export function tellIfUnheard(approved: Plan, stopped: HeldAgent | null, lost: LostAgent): void {
  if (stopped instanceof StoppedAgent && isFromInside(approved)) tellInTerminal(stopped.device, lost);
}

/**
 * Brings the agent back on its old session after a failed operation. The store may be what failed, so the agent's
 * settings are left out if they cannot be read. Returns null if the agent is back.
 */
export async function restartAsItWas(project: Context, stopped: HeldAgent, approved: Plan): Promise<LostAgent | null> {
  const session = stopped.process;
  const isHeard = approved.options.isSlashCommand && stopped instanceof PausedAgent;
  const greeting = isFromInside(approved) && !isHeard ? NOT_CARRIED_OUT : undefined;
  const to = {
    session,
    prompt: null,
    greeting,
    ...unlessUnreadable(() => presentSetup(homeOf(project.store, session.session), session)),
  };
  try {
    if (stopped instanceof PausedAgent) await stopped.moveTo(project.store, to);
    else await stopped.restart(project.store, to);
    return null;
  } catch (error) {
    const kind = stopped instanceof PausedAgent ? 'move-failed' : 'restart-failed';
    const lost = lostAgent(kind, project.store.project, session, error);
    tellIfUnheard(approved, stopped, lost);
    leaveResumeNote(project, to, stopped);
    return lost;
  }
}
