// The last step of an operation: chooses the session, prompt and greeting that the agent comes back with, has
// `bring-back.ts` bring it back, and builds the outcome.

import { adapterFor } from '../../adapters/agents/registry.ts';
import { listPaths } from '../../base/text.ts';
import { Timeline } from '../../model/timeline.ts';
import { intentOf } from '../../store/checkpoint-facts.ts';
import { sessionRefOf } from '../../store/entries.ts';
import { readResumeNote, saveResumeNote } from '../../store/resume-note.ts';
import { currentSession } from '../../store/summary.ts';
import { homeOf } from '../../store/visits.ts';
import { type HeldAgent, PausedAgent } from '../agents/paused-agent.ts';
import type { Resumable } from '../agents/resumable.ts';
import { commandFor } from '../agents/resumable.ts';
import { presentSetup, recordedSetup } from '../agents/setup.ts';
import type { Context } from '../core/context.ts';
import type { Applied } from './apply.ts';
import { bringBackAgent, isFromInside, leaveResumeNote, tellIfUnheard } from './bring-back.ts';
import type { Resumption } from './codes.ts';
import { outcomeGreeting, promptReminder } from './greetings.ts';
import type { LeftFile } from './plan.ts';
import { conflictsOf, type Outcome, type Plan, writesFiles } from './plan.ts';

/** With no agent to restart, the digest waits for `resume`. */
function leaveDigest(project: Context, { owner }: Plan, digest: string): Resumption | null {
  const session = owner === undefined ? undefined : currentSession(project.store.summary(), owner);
  if (!session) return null;
  leaveResumeNote(project, { session, prompt: digest }, null);
  return { kind: 'digest-waits', agent: session.agent };
}

/** A digest may be waiting to tell the agent about a merge or a pick. Once that is undone, it must not be sent. */
function withdrawDigest({ store }: Context, { target, owner }: Plan): void {
  const note = readResumeNote(store, owner);
  const undone = note?.prompt && intentOf(Timeline.of(store).find(target))?.kind;
  if (note && (undone === 'merge' || undone === 'pick')) saveResumeNote(store, { ...note, prompt: null });
}

function withGreeting(to: Resumable, outcome: string, stopped: HeldAgent | null): Resumable {
  const isFilledIn = stopped instanceof PausedAgent || commandFor(to, []).prefilled;
  const reminder = to.prompt && !isFilledIn ? [promptReminder(to.prompt)] : [];
  return { ...to, greeting: [outcome, ...reminder].join('\n') };
}

/** What became of the files. */
function outcomeOf({ plan, safety, written, deleted, git, kept, elsewhere, ownFilesLeft }: Applied): Outcome {
  const failed = kept.map(({ path, reason }): LeftFile => ({ path, reason: { kind: 'write-failed', cause: reason } }));
  return {
    project: plan.project,
    safety,
    written,
    deleted,
    conflicts: conflictsOf(plan),
    kept: [...plan.kept, ...failed],
    git,
    ownFilesLeft,
    conversation: null,
    resumption: null,
    elsewhere: elsewhere.map(outcomeOf),
  };
}

/**
 * Only `approved` says where the command was typed, because `applied.plan` has no agent once that has been stopped.
 * `answerEarly` lets the user's command end, where the agent cannot be moved until it has.
 */
export async function finish(
  project: Context,
  approved: Plan,
  applied: Applied,
  stopped: HeldAgent | null,
  answerEarly?: (outcome: Outcome) => void,
): Promise<Outcome> {
  const { plan } = applied;
  const files = outcomeOf(applied);
  const { conflicts } = files;
  const unresolved = conflicts.length > 0 ? ` These have conflicts to resolve: ${listPaths(conflicts)}.` : '';
  const digest = plan.digest && writesFiles(plan) ? plan.digest + unresolved : null;
  if (plan.kind === 'undo' && !applied.session) withdrawDigest(project, plan);

  const session = applied.session ?? (stopped && sessionRefOf(stopped.process));
  if (!session) return { ...files, resumption: digest ? leaveDigest(project, plan, digest) : null };
  const setup = applied.session
    ? recordedSetup(project.store, session)
    : presentSetup(homeOf(project.store, session.session), session);
  const earlierPrompt = plan.conversation
    ? (readResumeNote(project.store, plan.owner)?.prompt ?? undefined)
    : undefined;
  const isRewritten = plan.conversation?.overwritesSession;
  const endTypedCommand =
    approved.agent?.caller === 'user-inside'
      ? () => answerEarly?.({ ...files, resumption: { kind: 'about-to-move', agent: session.agent } })
      : undefined;
  const prompt = plan.conversation?.prompt ?? digest;
  const plain = { session, prompt, earlierPrompt, isRewritten, endTypedCommand, ...setup };
  const to = isFromInside(approved) ? withGreeting(plain, outcomeGreeting(plan, files), stopped) : plain;
  const { resumption, resumeCommand } = await bringBackAgent(project, to, stopped, plan);
  if (resumption.kind === 'restart-failed') tellIfUnheard(approved, stopped, resumption);
  if (!applied.session) return { ...files, resumption };
  const conversation = {
    agent: session.agent,
    session: session.session,
    transcript: adapterFor(session.agent).conversations.locate(session),
    resumeCommand,
    resumed: ['still-running', 'restarted', 'restarted-with-buffer', 'moved'].includes(resumption.kind),
  };
  return { ...files, conversation, resumption };
}
