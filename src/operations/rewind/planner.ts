// Works out a plan from a request. It writes nothing but objects, and takes no lock.

import { projectHead, sameHead } from '../../adapters/git/repository.ts';
import { Refusal } from '../../base/errors.ts';
import type { Claim } from '../../model/attribution.ts';
import { subjectOf } from '../../model/story.ts';
import { type Checkpoint, isLocal, isReversal, shortId } from '../../store/entries.ts';
import { DamagedObject } from '../../store/objects.ts';
import type { Snapshot } from '../../store/snapshot.ts';
import { currentBranch, currentSession } from '../../store/summary.ts';
import { openClaims } from '../capture/claims.ts';
import { takeSnapshot } from '../capture/take-snapshot.ts';
import type { Project } from '../context.ts';
import type { Transcripts } from '../inspect/transcripts.ts';
import { gitNotes, gitObstacle } from './git-notes.ts';
import { mergeWishes, patchFor } from './merge-wishes.ts';
import type { Plan, Request } from './plan.ts';
import { isMerging } from './plan.ts';
import { planAgent } from './plan-agent.ts';
import type { ConversationPlan } from './plan-conversation.ts';
import { endOf, planConversation } from './plan-conversation.ts';
import { type FilesPlan, FilesPlanner, snapshotForRestore } from './plan-files.ts';
import { describeConversationNote, nameOperation, whatIsUndone } from './plan-words.ts';
import type { Present } from './present.ts';
import { ownershipSince } from './present.ts';
import { presentConversation } from './requests.ts';
import { restoreWishes } from './wishes.ts';

/** A plan, with what its executor needs that cannot be sent to another process. */
export interface Prepared {
  readonly plan: Plan;
  readonly target: Checkpoint;
  /** What the timeline will call it. */
  readonly done: string;
  readonly present: Present;
  readonly edited: readonly string[];
}

const NO_FILES: FilesPlan = { files: [], folders: [], kept: [], notes: [] };

function conversationHalf(
  project: Project,
  transcripts: Transcripts,
  target: Checkpoint,
  request: Request,
): ConversationPlan | null {
  const isDefault = request.halves === undefined;
  if (
    isMerging(request.kind) ||
    request.halves === 'code' ||
    request.halves === 'neither' ||
    (isDefault && (!target.anchor || request.paths?.length))
  )
    return null;
  try {
    const { inPlace, fromNow } = request;
    const plan = planConversation(project, transcripts, target, {
      inPlace,
      fromNow,
      isReversal: isReversal(request.kind),
    });
    return plan.isUnchanged && isDefault && request.kind !== 'switch' ? null : plan;
  } catch (error) {
    // Whoever saves by hand means the files. The place in the conversation is a bonus, while it lasts.
    if (error instanceof Refusal && isDefault && (target.trigger === 'manual' || !isLocal(target))) return null;
    if (error instanceof Refusal && request.kind === 'switch' && !isDefault)
      throw new Refusal(error.message, 'Leave out --conversation.');
    throw error;
  }
}

/** The target, and the conversation whose agent the operation concerns. */
function findTarget({ host, store }: Project, request: Request): { target: Checkpoint; owner: string | undefined } {
  const target = request.unrecorded ?? store.journal.find(request.target)?.entry;
  if (!target) throw new Refusal(`Checkpoint ${shortId(request.target)} is no longer in the store.`);
  if (request.unrecorded && request.halves !== 'conversation')
    throw new Refusal('That conversation is from before any recording, so it has no code to restore.');
  // Going back within one conversation concerns that one. All else concerns whichever is at work now.
  const isWithin = isLocal(target) && !isMerging(request.kind) && request.branch === undefined;
  const owner = request.owner ?? (isWithin ? target.conversation : presentConversation(host, store));
  if (!request.fromNow) return { target, owner };
  const session = owner === undefined ? undefined : currentSession(store.summary(), owner);
  return {
    target: { ...target, trigger: 'manual', prompt: undefined, anchor: session && endOf(session), conversation: owner },
    owner,
  };
}

function observe(
  project: Project,
  towards: Snapshot | null,
  knownClaims: readonly Claim[],
): { present: Present; edited: string[] } {
  const { host, store } = project;
  const { snapshot, edited } = towards
    ? snapshotForRestore(project, towards)
    : { snapshot: takeSnapshot(project), edited: [] };
  const isKnown = ({ conversation }: Claim) => knownClaims.some((claim) => claim.conversation === conversation);
  const claims = [...openClaims(store, host.now()).filter((claim) => !isKnown(claim)), ...knownClaims];
  return { present: { snapshot, claims, git: projectHead(host, store.project) }, edited };
}

/** Everything goes back, unless that was not asked for and would take others' work with it. */
function planRestore(
  project: Project,
  request: Request,
  target: Checkpoint,
  owner: string | undefined,
  present: Present,
) {
  if (request.scope === 'agent' && request.kind === 'restore' && (!owner || !isLocal(target))) {
    throw new Refusal(
      "That checkpoint belongs to no conversation here, so no changes are its agent's.",
      'Leave out --only-agent.',
    );
  }
  const ownership = ownershipSince(
    project,
    isLocal(target) ? target.id : (project.store.summary().head?.id ?? ''),
    present,
    owner,
  );
  const headMoved = target.git !== undefined && present.git !== undefined && !sameHead(target.git, present.git);
  const canNarrow =
    isLocal(target) &&
    request.branch === undefined &&
    (owner !== undefined || isReversal(request.kind)) &&
    !request.paths?.length;
  const onlyAgent = request.scope ? request.scope === 'agent' : canNarrow && (ownership.othersWorked || headMoved);
  const files = new FilesPlanner(
    project,
    request,
    present.snapshot,
    restoreWishes(project, target, present.snapshot, ownership, onlyAgent),
  ).plan();
  const cause = ownership.othersWorked ? 'Another session has changed files since' : "git's HEAD has moved";
  const why =
    onlyAgent && !request.scope
      ? [`${cause}, so only ${owner ? "this agent's" : "the rewind's"} changes go back.`]
      : [];
  if (isReversal(request.kind) && ownership.hasWorkIn(files.files.map(({ path }) => path)))
    why.push('This also takes back work that has been done since.');
  const aboutGit = isLocal(target) ? gitNotes(project, target.git, present.git) : [];
  return { ...files, onlyAgent, notes: [...why, ...files.notes, ...aboutGit] };
}

function prepareOnce(
  project: Project,
  transcripts: Transcripts,
  request: Request,
  knownClaims: readonly Claim[],
): Prepared {
  const { host, store } = project;
  const { target, owner } = findTarget(project, request);
  const conversation = conversationHalf(project, transcripts, target, request);
  const code = request.halves !== 'conversation' && request.halves !== 'neither' && !request.fromNow;
  const merging = isMerging(request.kind) ? patchFor(project, request, target) : null;
  const { present, edited } = observe(project, code ? (merging?.towards ?? target) : null, knownClaims);
  const wishes = merging && mergeWishes(project, request, merging, present.snapshot);
  const { notes, ...files } = wishes
    ? { ...new FilesPlanner(project, request, present.snapshot, wishes).plan(), onlyAgent: false }
    : code
      ? planRestore(project, request, target, owner, present)
      : { ...NO_FILES, onlyAgent: false };
  const writesFiles = files.files.length + files.folders.length > 0;
  const needs = {
    owner,
    writesFiles,
    movesConversation: conversation !== null,
    overwritesTranscript: conversation?.overwritesSession === true,
    fillsIn: writesFiles && request.digest !== undefined,
  };
  const decision = planAgent(host, store, needs, request);
  const summary = store.summary();
  const half =
    code && conversation
      ? ''
      : `${(request.paths?.length === 1 && request.paths[0]) || (code ? 'code' : 'conversation')} `;
  const { title, done } = nameOperation(summary, request, merging ? subjectOf(store, target) : target, half);
  const leavesCode = request.kind === 'switch' && !code && !request.fromNow && target.tree !== present.snapshot.tree;
  const plan: Plan = {
    request,
    project: store.project,
    title,
    owner,
    basis: { head: summary.head?.id ?? null, snapshot: present.snapshot },
    branch: merging || request.branch === currentBranch(summary) ? null : (request.branch ?? null),
    code,
    ...files,
    conversation,
    agent: decision.agent,
    notes: [
      ...(request.kind === 'undo' ? whatIsUndone(store, target) : []),
      ...notes,
      ...(leavesCode
        ? [`These files become those of ${request.branch}. Its own stay at checkpoint ${shortId(target.id)}.`]
        : []),
      ...(conversation?.notes.map(describeConversationNote) ?? []),
      ...decision.notes,
    ],
    obstacle: (writesFiles ? gitObstacle(project, request) : null) ?? decision.obstacle,
  };
  return { plan, target, done, present, edited };
}

/** `knownClaims` are those of an agent that we have just stopped: it was at work until then. */
export function prepare(
  project: Project,
  transcripts: Transcripts,
  request: Request,
  knownClaims: readonly Claim[] = [],
): Prepared {
  try {
    return prepareOnce(project, transcripts, request, knownClaims);
  } catch (error) {
    if (!(error instanceof DamagedObject)) throw error;
    // If the project still has what the store has lost, reading every file again mends it.
    project.scanner.distrust();
    takeSnapshot(project);
    return prepareOnce(project, transcripts, request, knownClaims);
  }
}

export const planRewind = (project: Project, transcripts: Transcripts, request: Request): Plan =>
  prepare(project, transcripts, request).plan;
