// The part of a rewind that runs with the lock held: safety checkpoint, files, conversation, journal.

import { FileWriter, type Written } from '../../adapters/workspace/write-files.ts';
import { Refusal, toFailure } from '../../base/errors.ts';
import { ancestors } from '../../base/project-paths.ts';
import type { AgentSetup } from '../../model/agent-setup.ts';
import type { Anchor, Checkpoint, Intent, SessionRef } from '../../store/entries.ts';
import { isReversal } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import { askRecorder } from '../capture/ask-recorder.ts';
import { appendCheckpoint, newCheckpointId, settle } from '../capture/checkpoint.ts';
import { presentFiles } from '../capture/present-files.ts';
import { takeSnapshot } from '../capture/take-snapshot.ts';
import type { Context } from '../context.ts';
import type { Transaction } from '../transaction.ts';
import { sessionNow } from '../worktrees/moved-agents.ts';
import { applyGit, type GitOutcome } from './git/apply-git.ts';
import type { Gathered } from './git/gather.ts';
import { changesGit } from './git/plan-git.ts';
import { describeReview, remarksThatHold } from './kinds/review.ts';
import { nounOf } from './names.ts';
import { conflictsOf, type OnProgress, type Plan } from './plan.ts';
import { endOf } from './plan-conversation.ts';
import { presentSetup, setupAfterRewind } from './setup.ts';
import type { Checked } from './still-holds.ts';
import type { ConversationWrite } from './write-conversation.ts';
import { backUpSession } from './write-conversation.ts';

export interface Applied extends Written {
  readonly plan: Plan;
  readonly safety: CheckpointId;
  readonly git: GitOutcome | undefined;
  /** The session that the conversation goes on in, if it has moved. */
  readonly session: SessionRef | null;
}

/** Where the plan's conversation is now, whether or not the plan moves it. */
function anchorBefore(
  { host, store }: Context,
  { owner, conversation }: Plan,
): AgentSetup & { readonly anchor?: Anchor } {
  if (owner === undefined) return {};
  const now = sessionNow(host, { store, conversation: owner });
  const session = now?.session ?? conversation?.from;
  try {
    return session ? { anchor: endOf(session), ...presentSetup(now?.store ?? store, session) } : {};
  } catch (error) {
    if (conversation) throw error;
    return {};
  }
}

/** Where the conversation is once the operation is done. `session` is given if it has moved. */
function anchorAfter({ conversation }: Plan, safety: Checkpoint, session: SessionRef | null) {
  const { anchor, settings, folder } = safety;
  if (!session || !conversation) return { anchor, settings, folder };
  const now = anchor?.agent === session.agent ? { settings } : {};
  return { anchor: endOf(session), ...setupAfterRewind(session.agent, conversation.setup, now) };
}

function takeSafety(
  project: Transaction,
  { plan, present }: Checked,
  conversation: ConversationWrite | null,
): Checkpoint {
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
    branch: plan.branch,
    worktree,
    paths: goal?.paths.length ? goal.paths : undefined,
    except: plan.options.except?.length ? plan.options.except : undefined,
    include: plan.options.include?.length ? plan.options.include : undefined,
    everything: ('scope' in plan.request && plan.request.scope === 'everything') || undefined,
    series: plan.series ?? plan.options.series?.name,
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

function recordCompletion(
  project: Transaction,
  { plan, present }: Checked,
  safety: Checkpoint,
  written: Written,
  session: SessionRef | null,
): void {
  const { kind, goal, worktree, alsoCaptured: edited } = plan;
  const changed = new Set([...written.written, ...written.deleted]);
  // Only the folders that were written to are scanned again. Whatever else has changed, the next checkpoint will see.
  const dirty = new Set([...changed, ...plan.folders.map(({ path }) => `${path}/`)].flatMap(ancestors));
  const hints = {
    isTouched: (folder: string) => dirty.has(folder),
    isDirty: (folder: string) => dirty.has(folder),
    enter() {},
  };
  const snapshot = present.isOwnScan
    ? takeSnapshot(project, { edited, hints })
    : presentFiles(project, 'reading', { edited }).snapshot;
  const remarks = plan.request.kind === 'review' ? remarksThatHold(plan.request.remarks, changed) : undefined;
  const others = present.claims.filter((claim) => claim.conversation !== plan.owner && !claim.deadSession);
  appendCheckpoint(project, snapshot, [...others, { by: 'rewind', conversation: plan.owner, paths: changed }], {
    trigger: 'restore',
    major: true,
    description: remarks ? describeReview(remarks) : plan.done,
    // The ignored files that a worktree was given go on being captured there.
    edited: worktree && edited.length > 0 ? [...new Set(edited)] : undefined,
    branch: plan.branch,
    ...anchorAfter(plan, safety, session),
    conversation: session ? plan.conversation?.conversation : plan.owner,
    completes: {
      kind,
      target: plan.target ?? safety.id,
      safety: safety.id,
      abandons: plan.conversation?.abandons,
      leaps: (goal?.kind === 'return' && goal.paths.length === 0) || undefined,
      conflicts: conflictsOf(plan).length || undefined,
      remarks,
    },
  });
  settle(project);
}

/**
 * Removes the temporary files of an operation that was cut short, and has the writer secure the files that it will
 * replace.
 */
function prepare(project: Transaction, { plan, present }: Checked, writer: FileWriter): void {
  const { store, scanner } = project;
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
}

export async function applyPlan(
  project: Transaction,
  checked: Checked,
  conversation: ConversationWrite | null,
  gathered: Gathered | null,
  onProgress?: OnProgress,
): Promise<Applied> {
  const { plan } = checked;
  const writer = new FileWriter(project.store, plan.files, plan.folders);
  prepare(project, checked, writer);
  project.store.objects.flush();
  const safety = takeSafety(project, checked, conversation);
  project.store.flush();
  try {
    const written = await writer.write((done, total) => onProgress?.({ done, total }));
    const git = gathered && changesGit(plan.git) ? applyGit(project, plan.git, gathered, plan.done) : undefined;
    const session = (await conversation?.write()) ?? null;
    recordCompletion(project, checked, safety, written, session);
    return { ...written, plan, safety: safety.id, git, session };
  } catch (error) {
    const { message, hint = '' } = toFailure(error);
    const next = isReversal(plan.kind)
      ? 'Run it again to finish.'
      : 'Run it again to finish, or `rewind-tui undo` to go back.';
    throw new Refusal(
      'cut-short',
      `The ${plan.kind} stopped part-way, and nothing is lost: ${message}`,
      `${hint} ${next}`.trim(),
    );
  }
}
