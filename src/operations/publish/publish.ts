// Checkpoints as commits on a branch of the user's repository. Only objects and that one ref are written.

import { UserRepository, withScratch } from '../../adapters/git/user-repository.ts';
import { Refusal } from '../../base/errors.ts';
import { headline } from '../../base/text.ts';
import type { Publication } from '../../store/entries.ts';
import type { CheckpointId } from '../../store/ids.ts';
import { shortId } from '../../store/ids.ts';
import type { SnapshotView } from '../../store/snapshot.ts';
import { pinEntry } from '../capture/pins.ts';
import type { Context } from '../core/context.ts';
import { takeSnapshot } from '../core/take-snapshot.ts';
import { appendEntries } from '../core/transaction.ts';
import { Gate } from '../gate/gate.ts';
import { checkBaseCommits } from './base-commits.ts';
import { commitList, type Group, groupsIn } from './commit-list.ts';
import { compacted, type DraftCommit } from './drafts.ts';
import { messageOf, withTellingMessage } from './messages.ts';
import { Staging } from './staging.ts';
import { type PublishRange, startingPoint } from './starting-point.ts';

export interface PublishRequest extends PublishRange {
  readonly compact?: boolean;
  readonly template?: string;
  readonly pins: boolean;
  /** It writes nothing to the user's repository, not even objects. */
  readonly dryRun?: boolean;
  /** Has the user change a list of the commits, and returns what `read` makes of theirs. */
  readonly edit?: (list: string, read: (edited: string) => Group[]) => Group[];
}

export interface PublishedCommit {
  /** Null in a dry run. */
  readonly commit: string | null;
  readonly checkpoint: CheckpointId;
  readonly subject: string;
  readonly files: number;
}

export interface Published {
  readonly branch: string;
  readonly base: string | null;
  readonly commits: PublishedCommit[];
  /** The branch goes on from the commit that is checked out. */
  readonly followsHead: boolean;
  /** The files that are left out because they have been private. */
  readonly withheld: string[];
  /** Those that git takes to be new or changed, and that are left out for their size. */
  readonly tooLarge: string[];
}

interface Staged extends DraftCommit {
  /** In the user's repository. */
  readonly tree: string;
  readonly paths: readonly string[];
}

async function checkBranch(repository: UserRepository, branch: string): Promise<void> {
  if (/^-|^HEAD$/.test(branch) || !(await repository.client.isValidRefName(`refs/heads/${branch}`)))
    throw new Refusal('invalid', `"${branch}" cannot name a git branch.`, 'Choose another with -b.');
  if (await repository.isCheckedOut(branch))
    throw new Refusal(
      'in-use',
      `The branch ${branch} is checked out.`,
      'Choose another with -b, and merge that with git.',
    );
}

function worded(
  project: Context,
  { git }: UserRepository,
  request: PublishRequest,
  drafts: readonly DraftCommit[],
  { hide }: Gate,
): DraftCommit[] {
  const earlier = drafts.filter(({ checkpoint }) => checkpoint === request.from);
  const own = drafts.slice(earlier.length).map((draft) => withTellingMessage(project, git, draft));
  const withMessage = (draft: DraftCommit) => ({ ...draft, message: messageOf(draft, request.template, hide) });
  return [...earlier, ...(request.compact ? compacted(own, hide) : own).map(withMessage)];
}

function credentialRefusal({ turn, message, checkpoint }: DraftCommit, place: string): Refusal {
  const where = `${turn ? 'the turn ' : ''}"${headline(message, 60)}" (${shortId((turn ?? checkpoint).id)})`;
  return new Refusal(
    'unsupported',
    `${place} holds a credential after ${where}, so nothing was published.`,
    'Take it out of the file or ignore the file, run `rewind-tui save`, and publish with --compact, which leaves out the states in between. If it is no secret, commit that file yourself first.',
  );
}

/** Makes a git tree of each draft, and leaves out the drafts that change nothing in it. */
function stageAll(staging: Staging, drafts: readonly DraftCommit[]): Staged[] {
  let previous = staging.baseTree;
  return drafts.flatMap((draft) => {
    const tree = staging.stage(draft, (place) => credentialRefusal(draft, place));
    const paths = staging.pathsBetween(previous, tree);
    previous = tree;
    return paths.length > 0 ? { ...draft, tree, paths } : [];
  });
}

function grouped(staged: readonly Staged[], edit: PublishRequest['edit']): { message: string; members: Staged[] }[] {
  if (!edit || staged.length === 0) return staged.map((one) => ({ message: one.message, members: [one] }));
  const list = commitList(staged.map(({ message, paths }) => ({ message, files: paths.length })));
  const left = [...staged];
  return edit(list, (edited) => groupsIn(edited, staged.length)).map(({ message, size }) => ({
    message,
    members: left.splice(0, size),
  }));
}

function changedLargeFiles(now: SnapshotView, repository: UserRepository): string[] {
  const large = now.private.list().files.filter((path) => now.file(path)?.ignored === 'large');
  return large.length > 0 ? repository.status().flatMap(({ path }) => (large.includes(path) ? path : [])) : [];
}

export async function publishCheckpoints(project: Context, request: PublishRequest): Promise<Published> {
  const { host, store } = project;
  const { branch, dryRun = false } = request;
  const repository = new UserRepository(host, store.project);
  const { git, client } = repository;
  await checkBranch(repository, branch);
  const ref = `refs/heads/${branch}`;
  const tip = await client.commitOf(ref);
  const { base, began, drafts } = await startingPoint(store, repository, request, tip);
  const present = takeSnapshot(project);
  const gate = new Gate(project, present);
  if (began) checkBaseCommits(git, gate, began);
  const { staged, withheld } = await withScratch(store, (scratch) => {
    const staging = new Staging(project, repository, scratch, { base, began, dryRun }, { present, gate });
    const all = stageAll(staging, worded(project, repository, request, drafts, gate));
    return { staged: all, withheld: [...staging.withheld] };
  });

  const env = repository.identity();
  const signs = git.ask('config', '--bool', 'commit.gpgSign') === 'true';
  const entries: Publication[] = [];
  const commits: PublishedCommit[] = [];
  for (const { message: typed, members } of grouped(staged, request.edit)) {
    const message = gate.hide(typed);
    const last = members.at(-1);
    const parent = commits.at(-1)?.commit ?? base;
    if (!last) continue;
    const flags = [...(signs ? ['-S'] : []), ...(parent ? ['-p', parent] : [])];
    const commit = dryRun ? null : git.run(['commit-tree', ...flags, last.tree], { input: `${message}\n`, env });
    const files = new Set(members.flatMap(({ paths }) => paths)).size;
    commits.push({ commit, checkpoint: last.checkpoint.id, subject: message.split('\n', 1)[0] ?? '', files });
    for (const { checkpoint, turn } of members)
      if (commit) entries.push({ type: 'published', checkpoint: checkpoint.id, turn: turn?.id, branch, commit });
  }
  const newest = commits.at(-1)?.commit;
  if (newest) {
    // The journal is written before the branch moves. After a crash in between, the entries name a commit that is not
    // the branch's tip, and the next publish ignores them.
    const pins = commits.map(({ checkpoint, commit }) =>
      pinEntry(host, `published-${commit?.slice(0, 7)}`, checkpoint),
    );
    await appendEntries(project, [...entries, ...(request.pins ? pins : [])]);
    await client.moveRef(ref, { from: tip, to: newest, reason: 'rewind-tui publish', env });
    repository.tellJujutsu();
  }
  const head = await client.commitOf('HEAD');
  const followsHead = !head || (base !== undefined && repository.contains(base, head));
  return {
    branch,
    base: base ?? null,
    commits,
    followsHead,
    withheld,
    tooLarge: changedLargeFiles(store.snapshots.view(present), repository),
  };
}
