// The part of a rewind that runs with the lock held: safety checkpoint, files, conversation, journal.

import { FileWriter, type Written } from '../../adapters/workspace/write-files.ts';
import { hintOf, Refusal, toFailure } from '../../base/errors.ts';
import type { AgentSetup } from '../../model/agent-setup.ts';
import { Timeline } from '../../model/timeline.ts';
import type { Intent, SessionRef } from '../../store/entries.ts';
import {
  isReversal,
  type LocalCheckpoint,
  sessionRefOf,
  type Tip,
  type TipEntry,
  type TipMove,
} from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import { type ConversationId, conversationStartedBy } from '../../store/ids.ts';
import type { Store } from '../../store/store.ts';
import { currentSession } from '../../store/summary.ts';
import { homeOf } from '../../store/visits.ts';
import { presentSetup, setupAfterRewind } from '../agents/setup.ts';
import { appendCheckpoint, type Draft, newCheckpointId, settle } from '../capture/checkpoint.ts';
import type { Context } from '../core/context.ts';
import { takeSnapshot } from '../core/take-snapshot.ts';
import type { Transaction } from '../core/transaction.ts';
import { recordVirtual } from '../core/virtual-checkpoints.ts';
import { askRecorder } from '../recorder/ask.ts';
import { applyGit, type GitOutcome } from './git/apply-git.ts';
import type { Gathered } from './git/gather.ts';
import { changesGit } from './git/plan-git.ts';
import { describeReview, remarksThatHold } from './kinds/review.ts';
import { nounOf } from './names.ts';
import { conflictsOf, type OnProgress, type Plan } from './plan.ts';
import { type ConversationPlan, endOf } from './plan-conversation.ts';
import { snapshotAfter } from './snapshot-after.ts';
import type { Checked } from './still-holds.ts';
import { bringWorktreeBack, removeWorktreeIfEmpty } from './worktree-return.ts';
import type { ConversationWrite } from './write-conversation.ts';
import { backUpSession } from './write-conversation.ts';

/** One place's share of a plan, with that place locked. */
export interface LockedPart extends Checked {
  readonly project: Transaction;
  readonly gathered: Gathered | null;
}

export interface Applied extends Written {
  readonly plan: Plan;
  readonly safety: CheckpointId;
  readonly git: GitOutcome | undefined;
  /** The session that the conversation goes on in, if it has moved. */
  readonly session: SessionRef | null;
  readonly elsewhere: readonly Applied[];
  readonly ownFilesLeft?: readonly string[];
}

/** Where the plan's conversation is now, whether or not the plan moves it. */
function anchorBefore({ store }: Context, { owner, conversation }: Plan): AgentSetup & Pick<Draft, 'anchor' | 'tip'> {
  if (owner === undefined) return {};
  const home = homeOf(store, owner);
  const session = currentSession(home.summary(), owner) ?? conversation?.from;
  try {
    if (!session) return {};
    return { anchor: endOf(session), tip: Timeline.of(store).lineage.tipOf(owner), ...presentSetup(home, session) };
  } catch (error) {
    if (conversation) throw error;
    return {};
  }
}

/** The conversation that goes on in a new session. A new worktree's fork is one of its own. */
function conversationAfter(plan: ConversationPlan, { worktree }: Plan, { session }: SessionRef): ConversationId {
  return worktree ? conversationStartedBy(session) : plan.conversation;
}

const takesWholeProject = ({ goal }: Plan): boolean => goal?.kind === 'return' && goal.paths.length === 0;

function tipAfterRewind({ tip }: ConversationPlan, plan: Plan): Tip | null {
  const cutsWithFiles = tip?.before !== undefined && takesWholeProject(plan) && !isReversal(plan.kind);
  return cutsWithFiles ? { ...tip, withFiles: true } : tip;
}

/** Where the conversation is once the operation is done. `session` is given if it has moved. */
function positionAfter(store: Store, plan: Plan, safety: LocalCheckpoint, session: SessionRef | null) {
  const { anchor, settings, folder, tip } = safety;
  const { conversation: planned, owner, putsBack = [] } = plan;
  const entries = (moves: readonly TipMove[]) => moves.map((move): TipEntry => ({ type: 'tip', ...move }));
  if (!session || !planned)
    return {
      fields: { anchor, settings, folder, tip, conversation: owner },
      tips: entries(putsBack.filter((move) => move.conversation !== owner)),
    };

  const conversation = conversationAfter(planned, plan, session);
  const moved = { ...sessionRefOf(session), conversation, tip: tipAfterRewind(planned, plan) };
  const tips = entries([...putsBack.filter((move) => move.conversation !== conversation), moved]);
  const earlier = conversation === owner ? undefined : currentSession(store.summary(), conversation);
  const replaces = earlier && { ...earlier, conversation, tip: Timeline.of(store).lineage.tipOf(conversation) };
  const now = anchor?.agent === session.agent ? { settings } : {};
  const setup = setupAfterRewind(session.agent, planned, now);
  return { fields: { anchor: endOf(session), ...setup, tip: moved.tip, conversation }, tips, replaces };
}

function takeSafety({ project, plan, present }: LockedPart, conversation: ConversationWrite | null): LocalCheckpoint {
  recordVirtual(project, plan.virtual);
  const id = newCheckpointId(project);
  const { kind, goal, worktree } = plan;
  const replaced = conversation?.overwrites;
  const begins: Intent = {
    kind,
    target: plan.target ?? id,
    owner: plan.owner,
    code: goal !== null,
    conversation: conversation !== null,
    onlyAgent: (goal?.kind === 'return' && goal.scope === 'agent') || undefined,
    git: changesGit(plan.git) || undefined,
    noGit: plan.options.git === 'none' || undefined,
    branch: plan.branch,
    worktree,
    paths: goal?.paths.length ? goal.paths : undefined,
    except: plan.options.except?.length ? plan.options.except : undefined,
    include: plan.options.include?.length ? plan.options.include : undefined,
    everything: ('scope' in plan.request && plan.request.scope === 'everything') || undefined,
    number: plan.number,
    bringsBack: plan.bringsBack ? true : undefined,
    branchWas: plan.bringsBack?.branchWas,
    removes: plan.removesWorktree || undefined,
    askedIn: plan.askedIn,
    reason: plan.options.reason,
    backup: replaced ? backUpSession(project.store, replaced, id) : undefined,
  };
  const description = `Before the ${nounOf(kind)}`;
  const draft = { id, trigger: 'safety', major: true, description, conversation: plan.owner, begins } as const;
  return appendCheckpoint(project, present.snapshot, present.claims, {
    ...draft,
    ...anchorBefore(project, plan),
  });
}

/** `elsewhere` is how another place's part has moved the conversation. */
function recordCompletion(
  { project, plan, present }: LockedPart,
  safety: LocalCheckpoint,
  written: Written,
  session: SessionRef | null,
  elsewhere: ConversationPlan | null,
): void {
  const { kind, worktree, alsoCaptured: edited } = plan;
  const changed = new Set([...written.written, ...written.deleted]);
  const snapshot = snapshotAfter(project, plan, present, written);
  const remarks = plan.request.kind === 'review' ? remarksThatHold(plan.request.remarks, changed) : undefined;
  const others = present.claims.filter((claim) => claim.conversation !== plan.owner && !claim.deadSession);
  const { fields, tips, replaces } = positionAfter(project.store, plan, safety, session);
  // Steps that were open here have ended, although the move of their conversation may be recorded in another place.
  const sessions = project.store.summary().sessions.filter(({ conversation }) => conversation === plan.owner);
  const draft: Draft = {
    trigger: 'restore',
    major: true,
    description: remarks ? describeReview(remarks) : plan.done,
    // The ignored files that a worktree was given go on being captured there.
    edited: worktree && edited.length > 0 ? [...new Set(edited)] : undefined,
    branch: plan.branch,
    ...fields,
    tip: elsewhere ? elsewhere.tip : fields.tip,
    lapsed: elsewhere || plan.bringsBack ? sessions.map(({ anchor }) => anchor.session) : undefined,
    completes: {
      kind,
      target: plan.target ?? safety.id,
      safety: safety.id,
      abandons: plan.conversation?.abandons,
      leaps: takesWholeProject(plan) || undefined,
      replaces,
      conflicts: conflictsOf(plan).length || undefined,
      remarks,
    },
  };
  appendCheckpoint(
    project,
    snapshot,
    [...others, { by: 'rewind', conversation: plan.owner, paths: changed }],
    draft,
    tips,
  );
  settle(project);
}

/**
 * Removes the temporary files of an operation that was cut short, and has the writer secure the files that it will
 * replace.
 */
function prepare({ project, plan, present }: LockedPart): FileWriter {
  const { store, scanner } = project;
  const writer = new FileWriter(store, plan.files, plan.folders);
  if (store.summary().unfinished) {
    if (!present.isOwnScan) takeSnapshot(project, { edited: plan.alsoCaptured });
    for (const listing of [scanner.root, scanner.privateRoot]) writer.sweepAll(listing);
  }
  try {
    writer.secure();
  } catch (error) {
    // A file has changed in a way that the recorder missed, perhaps because it raised no event. It is told to scan, or
    // the next plan would be just as wrong.
    if (!present.isOwnScan) askRecorder(project, 'scan');
    throw error;
  }
  store.objects.flush();
  return writer;
}

async function writeFiles({ project, plan, gathered }: LockedPart, writer: FileWriter, onProgress?: OnProgress) {
  if (plan.bringsBack) bringWorktreeBack(project, plan.bringsBack);
  const written = await writer.write((done, total) => onProgress?.({ done, total }));
  const git = gathered && changesGit(plan.git) ? applyGit(project, plan.git, gathered, plan.done) : undefined;
  if (plan.removesWorktree) removeWorktreeIfEmpty(project, plan);
  return { ...written, git };
}

/** Every place has its safety checkpoint before any file is written. */
export async function applyPlan(
  main: LockedPart,
  others: readonly LockedPart[],
  conversation: ConversationWrite | null,
  onProgress?: OnProgress,
): Promise<Applied> {
  const { plan } = main;
  const prepared = [main, ...others].map((part) => ({ part, writer: prepare(part) }));
  const begun = prepared.map(({ part, writer }) => {
    const safety = takeSafety(part, part === main ? conversation : null);
    part.project.store.flush();
    return { part, writer, safety };
  });
  try {
    const results = [];
    for (const each of begun) results.push({ ...each, written: await writeFiles(each.part, each.writer, onProgress) });
    const moved = (await conversation?.write()) ?? null;
    const [first, ...elsewhere] = results.map(({ part, safety, written }): Applied => {
      const session = part === main ? moved : null;
      recordCompletion(part, safety, written, session, part === main ? null : plan.conversation);
      return { ...written, plan: part.plan, safety: safety.id, session, elsewhere: [] };
    });
    return { ...(first as Applied), elsewhere };
  } catch (error) {
    const { message } = toFailure(error);
    const cure = hintOf(error);
    const finish = `${cure ? `${cure} ` : ''}Run it again to finish`;
    throw new Refusal(
      'cut-short',
      `The ${plan.kind} stopped part-way, and nothing is lost: ${message}`,
      isReversal(plan.kind) ? `${finish}.` : [`${finish}, or `, { action: 'undo' }, ' to go back.'],
    );
  }
}
