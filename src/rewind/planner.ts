// Works out a plan from a request. It writes nothing but objects, and takes no lock.
import { type Claim, openClaims } from '../capture/authorship.ts';
import { takeSnapshot } from '../capture/checkpoint.ts';
import { type Checkpoint, type GitHead, shortId } from '../store/entries.ts';
import { DamagedObject } from '../store/objects.ts';
import { snapshotOf } from '../store/snapshot.ts';
import { type Failure, Refusal } from '../system/errors.ts';
import { count, headline } from '../system/text.ts';
import type { Transcripts } from '../timeline/transcripts.ts';
import type { Project } from '../workspace/project.ts';
import {
  commitsBetween,
  describeHead,
  operationInProgress,
  readHead,
  repositoryAt,
  sameHead,
} from '../workspace/repository.ts';
import { Ownership, type Present } from './ownership.ts';
import type { Plan, Request } from './plan.ts';
import { planAgent } from './plan-agent.ts';
import { type PreparedConversation, prepareConversation } from './plan-conversation.ts';
import { type FilesPlan, FilesPlanner, snapshotForRestore } from './plan-files.ts';

/** A plan, with what its executor needs that cannot be sent to another process. */
export interface Prepared {
  readonly plan: Plan;
  readonly target: Checkpoint;
  readonly present: Present;
  readonly edited: readonly string[];
  readonly conversation: PreparedConversation | null;
}

const NO_FILES: FilesPlan = { files: [], folders: [], kept: [], notes: [] };
const COMMITS_SHOWN = 5;

/** A checkpoint as the end of the sentence "Rewind to …". */
export function describeTarget({ id, trigger, description }: Checkpoint): string {
  if (trigger === 'prompt') return `before "${headline(description, 70)}"`;
  if (trigger === 'pre-tool') return `before ${headline(description, 70)}`;
  return `${shortId(id)} (${headline(description, 60)})`;
}

function titleOf(request: Request, target: Checkpoint): string {
  if (request.kind === 'restore') return `Rewind to ${describeTarget(target)}`;
  return request.kind === 'undo' ? 'Undo the last rewind' : 'Redo the rewind that was undone';
}

function gitNotes({ host, store }: Project, then: GitHead | undefined, now: GitHead | undefined): string[] {
  if (then && !now)
    return ["The project's .git folder is gone. Checkpoints do not cover it: get it back from a remote or a backup."];
  const repository = repositoryAt(store.project);
  if (!then || !now || !repository || sameHead(then, now)) return [];
  const place = (head: GitHead) =>
    head.branch && head.commit ? `${head.branch} at ${head.commit.slice(0, 7)}` : describeHead(head);
  const commits = now.commit ? commitsBetween(host, repository, then.commit, now.commit, COMMITS_SHOWN + 1) : [];
  const listed = commits
    .slice(0, COMMITS_SHOWN)
    .map((line) => headline(line, 60))
    .join('; ');
  const staying =
    commits.length > COMMITS_SHOWN
      ? `These commits stay: ${listed}; and more.`
      : `${count(commits.length, 'commit')} will stay: ${listed}.`;
  return [
    `git's HEAD has moved since then, from ${place(then)} to ${place(now)}, and is not moved back.`,
    ...(listed ? [staying] : []),
  ];
}

function gitObstacle({ store }: Project, request: Request): Failure | null {
  const repository = repositoryAt(store.project);
  const operation = repository && !request.force && operationInProgress(repository);
  return operation
    ? { message: `git is in the middle of a ${operation}.`, hint: `Finish or abort the ${operation}, or add --force.` }
    : null;
}

function conversationHalf(
  project: Project,
  transcripts: Transcripts,
  target: Checkpoint,
  request: Request,
): PreparedConversation | null {
  if (request.halves === 'code' || (request.halves === undefined && (!target.anchor || request.paths?.length)))
    return null;
  try {
    const prepared = prepareConversation(project.host, project.store, transcripts, target, request);
    return prepared.isUnchanged && request.halves === undefined ? null : prepared;
  } catch (error) {
    // Whoever saves by hand means the files. The place in the conversation is a bonus, while it lasts.
    if (error instanceof Refusal && request.halves === undefined && target.trigger === 'manual') return null;
    throw error;
  }
}

function prepareOnce(
  project: Project,
  transcripts: Transcripts,
  request: Request,
  knownClaims: readonly Claim[],
): Prepared {
  const { host, store } = project;
  const target = store.journal.find(request.target)?.entry;
  const head = store.summary().head?.id;
  if (!target || !head) throw new Refusal(`Checkpoint ${shortId(request.target)} is no longer in the store.`);
  const owner = target.conversation;
  if (request.scope === 'agent' && !owner && request.kind === 'restore') {
    throw new Refusal(
      "That checkpoint belongs to no conversation, so no changes are its agent's.",
      'Leave out --only-agent.',
    );
  }
  const conversation = conversationHalf(project, transcripts, target, request);

  const code = request.halves !== 'conversation';
  const { snapshot, edited } = code
    ? snapshotForRestore(project, target)
    : { snapshot: takeSnapshot(project), edited: [] };
  const repository = repositoryAt(store.project);
  const isKnown = ({ conversation: other }: Claim) => knownClaims.some((claim) => claim.conversation === other);
  const claims = [...openClaims(store, host.now()).filter((claim) => !isKnown(claim)), ...knownClaims];
  const present = { snapshot, claims, git: repository ? readHead(host, repository) : undefined };
  const ownership = new Ownership(project, target.id, present, owner);
  const headMoved = target.git !== undefined && present.git !== undefined && !sameHead(target.git, present.git);
  const narrows =
    (owner !== undefined || request.kind !== 'restore') &&
    !request.paths?.length &&
    (ownership.othersWorked || headMoved);
  const onlyAgent = code && (request.scope ? request.scope === 'agent' : narrows);
  const views = { now: snapshot, target: snapshotOf(target) };
  const { notes, ...files } = code ? new FilesPlanner(project, request, views, ownership, onlyAgent).plan() : NO_FILES;
  if (onlyAgent && !request.scope) {
    const cause = ownership.othersWorked ? 'Another session has changed files since' : "git's HEAD has moved";
    notes.unshift(`${cause}, so only ${owner ? "this agent's" : "the rewind's"} changes go back.`);
  }

  const writesFiles = files.files.length + files.folders.length > 0;
  const needs = {
    owner,
    writesFiles,
    movesConversation: conversation !== null,
    overwritesTranscript: !!conversation?.overwrites,
  };
  const decision = planAgent(host, store, needs, request);
  const plan: Plan = {
    request,
    project: store.project,
    title: titleOf(request, target),
    owner,
    basis: { head, snapshot },
    code,
    onlyAgent,
    ...files,
    conversation: conversation?.plan ?? null,
    agent: decision.agent,
    notes: [
      ...notes,
      ...(code ? gitNotes(project, target.git, present.git) : []),
      ...(conversation?.notes ?? []),
      ...decision.notes,
    ],
    obstacle: (writesFiles ? gitObstacle(project, request) : null) ?? decision.obstacle,
  };
  return { plan, target, present, edited, conversation };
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
