// plan → confirm → stop the agent → lock → plan again → safety checkpoint → files → conversation → journal → resume

import { adapterFor } from '../agents/registry.ts';
import { transcriptFile } from '../agents/transcript.ts';
import type { Claim } from '../capture/authorship.ts';
import { asWriter } from '../capture/repair.ts';
import type { CheckpointId, SessionRef } from '../store/entries.ts';
import { isReversal } from '../store/entries.ts';
import { knownAgents, liveAgents } from '../store/live-agents.ts';
import { DamagedObject } from '../store/objects.ts';
import { readResumeNote, saveResumeNote } from '../store/resume-note.ts';
import { conversationOf, currentSession } from '../store/summary.ts';
import { sameItem } from '../store/trees.ts';
import { Refusal, toFailure } from '../system/errors.ts';
import { shellLine } from '../system/text.ts';
import { listPaths } from '../timeline/digest.ts';
import { checkpointsNewestFirst } from '../timeline/lineage.ts';
import { Transcripts } from '../timeline/transcripts.ts';
import type { Project } from '../workspace/project.ts';
import type { Progress } from '../workspace/scanner.ts';
import { commandFor, StoppedAgent } from './agent-control.ts';
import { type Applied, applyPlan } from './apply.ts';
import { Ownership } from './ownership.ts';
import { conflictsOf, halvesOf, type Outcome, type Plan, PlanChanged, type PlannedFile, type Request } from './plan.ts';
import { type Prepared, prepare } from './planner.ts';

const sameAction = (a: PlannedFile | undefined, b: PlannedFile | undefined): boolean =>
  !a === !b && sameItem(a?.before, b?.before) && sameItem(a?.after, b?.after);

function hasPromptSince({ store }: Project, since: CheckpointId | null, conversation: string): boolean {
  for (const checkpoint of checkpointsNewestFirst(store)) {
    if (checkpoint.id === since) break;
    if (checkpoint.prompt !== undefined && checkpoint.conversation === conversation) return true;
  }
  return false;
}

/** Refuses unless the plan is still the approved one, but for what its own agent has written since in the same turn. */
function checkStillApproved(project: Project, approved: Plan, { plan, present }: Prepared): void {
  if (plan.obstacle) throw new Refusal(plan.obstacle.message, plan.obstacle.hint);
  const [shown, fresh] = [approved, plan].map(({ files }) => new Map(files.map((file) => [file.path, file])));
  const differing = [...approved.files, ...plan.files]
    .map(({ path }) => path)
    .filter((path) => !sameAction(shown?.get(path), fresh?.get(path)));
  const stopsUnannounced =
    plan.agent?.action === 'restart' &&
    (approved.agent?.action !== 'restart' || approved.agent.process.pid !== plan.agent.process.pid);
  const dropsUnannounced = plan.conversation?.abandons.some((turn) => !approved.conversation?.abandons.includes(turn));
  if (stopsUnannounced || dropsUnannounced) throw new PlanChanged(plan);
  if (differing.length === 0) return;
  const author = approved.agent
    ? conversationOf(project.store.summary(), approved.agent.process.session)
    : approved.owner;
  const ownership = new Ownership(project, approved.basis.head, present, author);
  const now = project.store.snapshots.view(present.snapshot);
  const isAgentsDoing = (path: string): boolean => {
    const then = project.store.snapshots.view(approved.basis.snapshot).file(path);
    // A file that came and went within one step is in no checkpoint.
    return (
      !sameItem(then, now.file(path)) && (ownership.onlyOwnerSince(path, then) ?? approved.agent?.working === true)
    );
  };
  try {
    const isSameTurn = author !== undefined && !hasPromptSince(project, approved.basis.head, author);
    if (isSameTurn && differing.every(isAgentsDoing)) return;
  } catch (error) {
    // No checkpoint holds the preview's snapshot, so clean-up may have taken it.
    if (!(error instanceof DamagedObject)) throw error;
  }
  throw new PlanChanged(plan);
}

/** The halves are fixed as they were shown. An undo is refused if another operation has come in between. */
function pinnedRequest({ store }: Project, { request, code, conversation, owner }: Plan): Request {
  if (isReversal(request.kind) && store.summary()[request.kind].at(-1)?.safety !== request.target) {
    throw new Refusal(
      'Another rewind has happened since the plan was shown. Nothing was written.',
      `Run \`rewind-tui ${request.kind}\` again.`,
    );
  }
  return { ...request, owner, halves: halvesOf(code, conversation !== null) };
}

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
    waiting,
    strayed: false,
    ...(!hasMoved && { waiting: false }),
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
  const command = commandFor(session, argv, prompt);
  try {
    await stopped.restart(project.store, command.argv, session);
  } catch (error) {
    return result(
      false,
      `${session.agent} could not be restarted: ${toFailure(error).message}. To start it, ${byHand}.`,
    );
  }
  const note = readResumeNote(project.store);
  if (note?.waiting) saveResumeNote(project.store, { ...note, waiting: false });
  const running = `${session.agent} is running again in pane ${stopped.seat.label}`;
  if (!prompt) return result(true, `${running}.`);
  if (command.prefilled) return result(true, `${running}, with the prompt ready to edit.`);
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

async function finish(project: Project, plan: Plan, applied: Applied, stopped: StoppedAgent | null): Promise<Outcome> {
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
  const transcript = transcriptFile(adapterFor(session.agent).transcript, session);
  const conversation = applied.session && { agent: session.agent, session: session.session, transcript, ...resumption };
  return { ...outcome, conversation, notes: [...failures, ...notes] };
}

/** Carries out a plan that has been shown. If it stops an agent, call it through `executeDetached`. */
export async function execute(
  project: Project,
  approved: Plan,
  onProgress?: (progress: Progress) => void,
): Promise<Outcome> {
  const transcripts = new Transcripts(project.store);
  const planAgain = (claims: readonly Claim[]): Prepared => {
    const prepared = prepare(project, transcripts, pinnedRequest(project, approved), claims);
    checkStillApproved(project, approved, prepared);
    return prepared;
  };
  let stopped: StoppedAgent | null = null;
  let claims: readonly Claim[] = [];
  if (approved.agent?.action === 'restart') {
    // Checking first spares the agent a restart for nothing. It stops before the lock is taken: its last hook needs it.
    const { plan, present } = planAgain([]);
    if (plan.agent?.action === 'restart') {
      const conversation = conversationOf(project.store.summary(), plan.agent.process.session);
      claims = present.claims.filter((claim) => claim.conversation === conversation);
      stopped = await StoppedAgent.stop(project.host, plan.agent.process, plan.agent.seat);
    }
  }
  let done: { plan: Plan; applied: Applied };
  try {
    done = await asWriter(project, () => {
      const prepared = planAgain(claims);
      if (prepared.plan.agent?.action === 'restart') throw new PlanChanged(prepared.plan);
      return { plan: prepared.plan, applied: applyPlan(project, prepared, onProgress) };
    });
  } catch (error) {
    if (!stopped) throw error;
    await restartAsItWas(project, stopped);
    // The agent is a new process now, so the plan to show is a newer one still.
    throw error instanceof PlanChanged ? new PlanChanged(prepare(project, transcripts, approved.request).plan) : error;
  }
  return finish(project, done.plan, done.applied, stopped);
}

/** Needs nothing from the store, which may be what failed. */
async function restartAsItWas(project: Project, stopped: StoppedAgent): Promise<void> {
  try {
    await stopped.restart(project.store, commandFor(stopped.process, stopped.process.argv, null).argv, stopped.process);
  } catch {
    leaveResumeNote(project, stopped.process, null, stopped);
  }
}
