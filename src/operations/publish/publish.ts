// Checkpoints as commits on a branch of the user's repository. Only objects and that one ref are written.

import { UserRepository, withScratch } from '../../adapters/git/user-repository.ts';
import { Refusal } from '../../base/errors.ts';
import { lineOf } from '../../model/ancestry.ts';
import { checkpointsNewestFirst, requireCheckpoint } from '../../model/checkpoints.ts';
import type { Checkpoint, Publication } from '../../store/entries.ts';
import { isLocal } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import type { Store } from '../../store/store.ts';
import { pinEntry } from '../capture/pins.ts';
import { takeSnapshot } from '../capture/take-snapshot.ts';
import type { Context } from '../context.ts';
import { IgnoredTexts } from '../inspect/secrets.ts';
import { appendEntries } from '../transaction.ts';
import type { DraftCommit } from './drafts.ts';
import { compacted, draftsAlong, messageOf, wholeDraft } from './drafts.ts';
import { Staging } from './staging.ts';

export interface PublishRequest {
  /** Without it, the work since git's HEAD last moved. */
  readonly from?: Checkpoint;
  readonly to: Checkpoint;
  readonly branch: string;
  readonly compact?: boolean;
  readonly template?: string;
  readonly pins: boolean;
}

export interface Published {
  readonly branch: string;
  readonly base: string | null;
  readonly commits: { readonly commit: string; readonly checkpoint: CheckpointId; readonly subject: string }[];
}

const BEFORE_RANGE = 'Work before this range';

function workToPublish(store: Store, { from, to }: PublishRequest): Checkpoint[] {
  if (from) return [from, ...lineOf(store, to.id, from.id)];
  const line = lineOf(store, to.id);
  return line.slice(line.findLastIndex(({ git }) => git?.commit !== to.git?.commit) + 1);
}

/** A commit holds every file, so what was uncommitted at the start goes in too, in a commit of its own. */
function draftsFrom(store: Store, request: PublishRequest, [start, ...line]: readonly Checkpoint[]): DraftCommit[] {
  if (!start) return [];
  return [wholeDraft(start, request.from && BEFORE_RANGE), ...draftsAlong(store, start, line)];
}

/** What is still to be published, and the commit to put it on. */
async function startingPoint(
  store: Store,
  repository: UserRepository,
  request: PublishRequest,
  tip: string | undefined,
) {
  const { branch, from, to } = request;
  const work = workToPublish(store, request);
  if (from && work.length === 1)
    throw new Refusal('invalid', 'That range is empty, or runs backwards.', 'Write the older checkpoint first.');
  if (!isLocal(to) && !to.git)
    throw new Refusal(
      'unsupported',
      'That checkpoint is from elsewhere, and the commit that its work began on is not known.',
      'Restore or merge it, and publish HEAD.',
    );
  const began = await repository.commitAt(work[0] ?? to);
  const last = [...store.journal.ofType('published')].find((entry) => entry.branch === branch && entry.commit === tip);
  if (last && began && !repository.contains(last.commit, began)) {
    if (repository.contains(began, last.commit))
      return { base: began, began, drafts: draftsFrom(store, request, work) };
    throw new Refusal(
      'diverged',
      `This work began on the commit ${began.slice(0, 7)}, and the branch ${branch} was published on another.`,
      'Choose another with -b, or delete that branch with git first.',
    );
  }
  if (last) {
    const fresh = lineOf(store, to.id, last.checkpoint);
    // A range that starts after the last published checkpoint has its own start.
    const isLater = from && fresh.some(({ id }) => id === from.id);
    if (isLater) return { base: tip, began, drafts: draftsFrom(store, request, work) };
    return { base: tip, began, drafts: draftsAlong(store, requireCheckpoint(store, last.checkpoint), fresh) };
  }
  if (tip && tip !== began)
    throw new Refusal(
      'diverged',
      `The branch ${branch} has commits that were not published from here.`,
      'Choose another with -b.',
    );
  return { base: began, began, drafts: draftsFrom(store, request, work) };
}

export async function publishCheckpoints(project: Context, request: PublishRequest): Promise<Published> {
  const { host, store } = project;
  const { branch } = request;
  const repository = new UserRepository(host, store.project);
  const { git } = repository;
  const ref = `refs/heads/${branch}`;
  if (/^-|^HEAD$/.test(branch) || !(await repository.client.isValidRefName(ref)))
    throw new Refusal('invalid', `"${branch}" cannot name a git branch.`, 'Choose another with -b.');
  if (await repository.isCheckedOut(branch))
    throw new Refusal(
      'in-use',
      `The branch ${branch} is checked out.`,
      'Choose another with -b, and merge that with git.',
    );
  const tip = await repository.client.commitOf(ref);
  const { base, began, drafts } = await startingPoint(store, repository, request, tip);
  const earlier = drafts.filter(({ checkpoint }) => checkpoint === request.from);
  const own = drafts.slice(earlier.length);
  // A prompt may have given the agent a key to put in an ignored file.
  const secrets = new IgnoredTexts(store).addAll(checkpointsNewestFirst(store), true);
  const worded = [
    ...earlier,
    ...(request.compact ? compacted(own) : own).map((draft) => ({
      ...draft,
      message: secrets.hide(messageOf(draft, request.template)),
    })),
  ];
  const [env, signs] = [repository.identity(), git.ask('config', '--bool', 'commit.gpgSign') === 'true'];
  const entries: Publication[] = [];
  const commits: Published['commits'] = [];
  await withScratch(store, (scratch) => {
    const staging = new Staging(project, repository, scratch, { base, began }, takeSnapshot(project));
    let [parent, tree] = [base, base ? git.run(['rev-parse', `${base}^{tree}`]) : git.run(['mktree'], { input: '' })];
    for (const draft of worded) {
      const { message } = draft;
      const staged = staging.stage(draft.snapshot);
      if (staged === tree) continue;
      parent = git.run(['commit-tree', ...(signs ? ['-S'] : []), ...(parent ? ['-p', parent] : []), staged], {
        input: `${message}\n`,
        env,
      });
      tree = staged;
      commits.push({ commit: parent, checkpoint: draft.checkpoint.id, subject: message.split('\n', 1)[0] ?? '' });
      entries.push({
        type: 'published',
        checkpoint: draft.checkpoint.id,
        turn: draft.turn?.id,
        branch,
        commit: parent,
      });
    }
  });
  const newest = commits.at(-1)?.commit;
  if (newest) {
    // The journal goes first. An entry whose commit never became the branch's tip means nothing.
    const pins = request.pins
      ? entries.map(({ checkpoint, commit }) => pinEntry(host, `published-${commit.slice(0, 7)}`, checkpoint))
      : [];
    await appendEntries(project, [...entries, ...pins]);
    await repository.client.moveRef(ref, { from: tip, to: newest, reason: 'rewind-tui publish', env });
    repository.tellJujutsu();
  }
  return { branch, base: base ?? null, commits };
}
